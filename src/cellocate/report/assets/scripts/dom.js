// Building elements. Text only ever becomes a text node or an attribute, never markup.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value != null && value !== false) element.setAttribute(name, legible(value));
  }
  for (const child of children.flat(Infinity)) {
    if (child instanceof Node) element.append(child);
    else if (child != null && child !== false) element.append(legible(child));
  }
  return element;
}

/** An HTML element: `html("p.muted", { title: "…" }, children…)`. Empty children are dropped. */
function html(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(" ");
  return fill(element, attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function replace(element, ...children) {
  element.replaceChildren();
  return fill(element, {}, children);
}

function button(text, onclick, selector = "button") {
  return html(selector, { type: "button", onclick }, text);
}

/** A drop-down list of [value, text] pairs. */
function choice(name, options, onchange) {
  const items = options.map(([value, text]) => html("option", { value }, text));
  return html("select", { "aria-label": name, onchange }, items);
}

/** Text without the characters that XML forbids, which would spoil a saved file. */
function legible(text) {
  return String(text).replace(/[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]/gu, "\ufffd");
}

function thousands(number) {
  return number.toLocaleString("en-US");
}

function counted(number, noun) {
  return `${thousands(number)} ${noun}${number === 1 ? "" : "s"}`;
}

/** Hand a file to the browser, under a name that is safe on any system and in a shell. */
function saveFile(stem, suffix, content) {
  const safe = stem.replace(/[^\p{L}\p{N}._-]+/gu, "_").replace(/^[._-]+/, "");
  const href = URL.createObjectURL(new Blob([content]));
  html("a", { href, download: `${safe.slice(-100)}.${suffix}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
