// From the form, through a job's progress, to its results.

import { acceptFiles, body, fill } from "./form.js";

const $ = (selector) => document.querySelector(selector);
const POLL_SECONDS = 0.5;
const LOST = "the server cannot be reached: check that it is still running, and reload this page";

/** The job on show: its `id` once the server has given one, and whether it was `cancelled`. */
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

/** In the address, so that a reload or a bookmark finds the job again. */
function remember(id) {
  history.replaceState(null, "", id ? `?job=${id}` : location.pathname);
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
  while (!job.cancelled) {
    const { state, done, total, model, error } = await json(`${pathOf(job)}?wait=${POLL_SECONDS}`);
    if (job.cancelled || state === "done") return;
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
  if (job.cancelled) return;
  for (const link of document.querySelectorAll("a[data-path]")) {
    link.href = `${pathOf(job)}/${link.dataset.path}`;
  }
  show("#finished");
  await cellocate.show($("#results"), data);
}

/** Sends `upload`, or takes up the job with this `id`. */
async function run({ upload, id }) {
  const job = (current = { id });
  showProgress(upload ? "Reading your proteins" : "Finding your job");
  show("#working");
  try {
    if (upload) {
      // Not aborted by Cancel: without the answer, the job could not be deleted.
      job.id = (await json("api/jobs", { method: "POST", body: upload })).id;
      if (job.cancelled) return await request(pathOf(job), { method: "DELETE" });
      remember(job.id);
    }
    await follow(job);
    if (!job.cancelled) await present(job);
  } catch (error) {
    if (job.cancelled) return;
    if (error.status === 404) remember(null);
    show("#form", error.message);
  }
}

function startOver() {
  remember(null);
  show("#form");
  $("#results").replaceChildren();
}

async function discard() {
  const job = current;
  job.cancelled = true;
  startOver();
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
$("#again").onclick = startOver;

const id = new URLSearchParams(location.search).get("job");
if (id) run({ id });
