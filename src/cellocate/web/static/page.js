// From the form, through a job's progress, to its results.

import { acceptFiles, body, fill } from "./form.js";

const $ = (selector) => document.querySelector(selector);
const POLL_SECONDS = 0.5;
const LOST = "the server cannot be reached: check that it is still running, and reload this page";

/** The job on show: its `id` once the server has given one, and whether the visitor has `left` it. */
let current = {};

function show(view, problem = "") {
  for (const id of ["#form", "#working", "#finished"]) $(id).hidden = id !== view;
  $("#problem").textContent = problem;
  $("#problem").hidden = !problem;
  $(problem ? "#problem" : view === "#form" ? "#sequences" : view).focus();
}

function showProgress(stage, count = "", share = null) {
  if ($("#stage").textContent !== stage) $("#stage").textContent = stage; // read aloud once
  $("#count").textContent = count;
  if (share === null) $("progress").removeAttribute("value");
  else $("progress").value = share;
}

async function request(path, options) {
  const response = await fetch(path, options).catch(() => null);
  if (!response) throw new Error(LOST);
  if (response.ok) return response;
  const refusal = await response.json().catch(() => ({}));
  const message = refusal.detail ?? `the server answered ${response.status} ${response.statusText}`;
  throw Object.assign(new Error(message), { status: response.status });
}

const json = async (path, options) => (await request(path, options)).json();
const pathOf = (job) => `api/jobs/${encodeURIComponent(job.id)}`;

function timeLeft(seconds) {
  if (!Number.isFinite(seconds)) return "";
  if (seconds < 55) return `, about ${Math.max(5, 5 * Math.round(seconds / 5))} seconds left`;
  return seconds < 90 ? ", about a minute left" : `, about ${Math.round(seconds / 60)} minutes left`;
}

async function follow(job) {
  let first;
  while (!job.left) {
    const { state, done, total, model, error } = await json(`${pathOf(job)}?wait=${POLL_SECONDS}`);
    if (job.left || state === "done") return;
    if (state === "loading") {
      showProgress(`Loading the model ${model}`, "At its first use, its weights are downloaded.");
    } else if (state === "running") {
      const now = performance.now() / 1000;
      first ??= { now, done };
      const left = timeLeft(((total - done) * (now - first.now)) / (done - first.done));
      const count = `${done.toLocaleString("en")} of ${total.toLocaleString("en")} proteins${left}`;
      showProgress("Predicting", count, done / total);
    } else throw new Error(error ?? "the job was cancelled");
  }
}

let viewer;
function loadViewer() {
  viewer ??= new Promise((onload, fail) => {
    const onerror = () => fail(new Error(LOST));
    const src = "view/3Dmol.js";
    document.head.append(Object.assign(document.createElement("script"), { src, onload, onerror }));
  });
  return viewer;
}

async function present(job) {
  const data = await json(`${pathOf(job)}/view`);
  if (data.structures.count) await loadViewer();
  if (job.left) return;
  for (const link of document.querySelectorAll("a[data-path]")) {
    link.href = `${pathOf(job)}/${link.dataset.path}`;
  }
  show("#finished");
  await cellocate.show($("#results"), data);
}

function turnTo(job) {
  current.left = true;
  $("#results").replaceChildren();
  return (current = job);
}

/** Sends `upload`, or takes up the job with this `id`. */
async function run({ upload, id }) {
  const job = turnTo({ id });
  showProgress(upload ? "Reading your proteins" : "Finding your job");
  show("#working");
  try {
    if (upload) {
      // Not aborted by Cancel: without the answer, the job could not be deleted.
      job.id = (await json("api/jobs", { method: "POST", body: upload })).id;
      if (job.left) return await request(pathOf(job), { method: "DELETE" });
      history.pushState(null, "", `?job=${job.id}`);
    }
    await follow(job);
    if (!job.left) await present(job);
  } catch (error) {
    if (job.left) return;
    show("#form", error.message);
  }
}

/** A job's id is in the address, so that Back, a reload or a bookmark finds it again. */
function showAddress() {
  const id = new URLSearchParams(location.search).get("job") ?? undefined;
  if (id === current.id) return; // the result view has steps of its own
  if (id) return run({ id });
  turnTo({});
  show("#form");
}

function startOver(step) {
  history[step](null, "", location.pathname);
  turnTo({});
  show("#form");
}

async function discard() {
  const job = current;
  startOver("replaceState");
  try {
    if (job.id) await request(pathOf(job), { method: "DELETE" });
  } catch (error) {
    if (error.status !== 404) throw error;
  }
}

/** A handler whose failure is shown above the form. */
const reporting = (action) => async (event) => {
  event.preventDefault();
  try {
    await action();
  } catch (error) {
    show("#form", error.message);
  }
};

async function loadExample() {
  const name = "4cup.cif.gz";
  const [text, structure] = await Promise.all(
    ["proteins.fasta", name].map((file) => request(`static/examples/${file}`)),
  );
  fill(await text.text(), new File([await structure.blob()], name));
  $("#problem").hidden = true;
}

acceptFiles((message) => show("#form", message));
$("#form").onsubmit = reporting(() => run({ upload: body() }));
$("#example").onclick = reporting(loadExample);
$("#cancel").onclick = $("#delete").onclick = reporting(discard);
$("#again").onclick = () => startOver("pushState");
addEventListener("popstate", showAddress);
showAddress();
