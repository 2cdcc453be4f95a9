// What the visitor has typed, chosen and dropped.

const form = document.querySelector("#form");
const sequences = form.querySelector("#sequences");
const picker = form.querySelector("#picker");
let files = [];

const sizeOf = (bytes) =>
  bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${Number((bytes / 1e6).toFixed(1))} MB`;

const element = (tag, className, textContent) =>
  Object.assign(document.createElement(tag), { className, textContent });

function list(chosen) {
  files = chosen;
  const items = files.map((file) => {
    const remove = element("button", "quiet", "Remove");
    remove.type = "button";
    remove.ariaLabel = `Remove ${file.name}`;
    remove.onclick = () => {
      list(files.filter((other) => other !== file));
      form.querySelector("#browse").focus();
    };
    const item = element("li", "", "");
    const size = element("span", "muted small", sizeOf(file.size));
    item.append(element("span", "name", file.name), size, remove);
    return item;
  });
  form.querySelector("#files").replaceChildren(...items);
}

/** A file that is chosen again replaces its earlier copy. */
function add(added) {
  const names = new Set(added.map((file) => file.name));
  list([...files.filter((file) => !names.has(file.name)), ...added]);
}

/** The request's body. A browser shows a refusal in mid-upload as a lost connection, so limits are checked here too. */
export function body() {
  const { maxBytes, maxFiles } = form.dataset;
  const bytes = files.reduce((sum, file) => sum + file.size, sequences.value.length);
  const advice = "split the input, or use the command line";
  if (!sequences.value.trim() && !files.length) throw new Error("paste a sequence or choose a file first");
  if (bytes > maxBytes) throw new Error(`this server takes at most ${sizeOf(maxBytes)} a job: ${advice}`);
  if (files.length > maxFiles) throw new Error(`this server takes at most ${maxFiles} files a job: ${advice}`);
  const data = new FormData(form);
  data.append("sequences", sequences.value);
  for (const file of files) data.append("files", file);
  return data;
}

export function fill(text, file) {
  sequences.value = text;
  list([file]);
}

/** Calls `complain` with a message when something dropped cannot be sent. */
export function acceptFiles(complain) {
  form.querySelector("#browse").onclick = () => picker.click();
  form.onreset = () => list([]);
  picker.onchange = () => {
    add([...picker.files]);
    picker.value = "";
  };
  // On the whole page, since a browser leaves it for a file that is dropped beside the box.
  for (const type of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(type, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      form.classList.toggle("dragging", type === "dragover");
      if (type !== "drop" || form.hidden) return;
      if ([...event.dataTransfer.items].some((item) => item.webkitGetAsEntry()?.isDirectory)) {
        complain("a folder cannot be sent: drop the files in it, or a tar archive of it");
      } else add([...event.dataTransfer.files]);
    });
  }
}
