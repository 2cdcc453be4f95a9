// A figure that fits its place and saves as SVG, and the marks that figures share.
// Style is set by attributes alone, so that a saved file needs no style sheet.

const FONT = "Helvetica, Arial, sans-serif";
const ruler = document.createElement("canvas").getContext("2d");

/**
 * `draw(width)` gives a `canvas`. The page draws it as wide as there is room, so that text keeps
 * its size; a saved file is always `width` wide, and is named after `subject` and `title`.
 */
function figure({ title, subject, caption, width, draw }) {
  const titled = (room) => fill(draw(room), { role: "img", "aria-label": title }, []);
  const [gauge, holder] = [html("div"), html("div", {}, titled(width))];
  let drawn = width;
  new ResizeObserver(() =>
    requestAnimationFrame(() => {
      const room = Math.min(gauge.clientWidth, Math.round(1.25 * width));
      if (room && room !== drawn) holder.replaceChildren(titled((drawn = room)));
    }),
  ).observe(gauge);
  const save = saveButton("SVG", title, () => saveSvg(subject, title, draw(width)));
  const heading = html("div.toolbar.heading", {}, html("h3", {}, title), save);
  return html("figure", {}, heading, gauge, holder, caption && html("figcaption", {}, caption));
}

function saveButton(format, title, onclick) {
  const attributes = { type: "button", onclick, "aria-label": `Save ${format}: ${title}` };
  return html("button.quiet.save", attributes, `Save ${format}`);
}

function saveSvg(subject, title, drawing) {
  drawing.prepend(svg("title", {}, `${subject}: ${title}`));
  const xml = new XMLSerializer().serializeToString(drawing);
  saveFile(
    `${subject}-${title.toLowerCase()}`,
    "svg",
    `<?xml version="1.0" encoding="UTF-8"?>\n${xml}\n`,
  );
}

function canvas(width, height, ...marks) {
  const look = { "font-family": FONT, "font-size": 12, fill: INK };
  return svg("svg", { width, height, viewBox: `0 0 ${width} ${height}`, ...look }, marks);
}

function tidy(number) {
  return Math.round(number * 100) / 100;
}

function text(x, y, content, attributes = {}) {
  return svg("text", { x: tidy(x), y: tidy(y), ...attributes }, content);
}

const END = { "text-anchor": "end" },
  MIDDLE = { "text-anchor": "middle" };

function box(x, y, width, height, colour, attributes = {}, ...children) {
  const place = { x: tidy(x), y: tidy(y), width: tidy(width), height: tidy(height) };
  return svg("rect", { ...place, fill: colour, ...attributes }, children);
}

/** A path's `d`, from a list of [x, y]. */
function through(points) {
  return `M${points.map((point) => `${tidy(point[0])} ${tidy(point[1])}`).join("L")}`;
}

function stroke(d, colour, width = 1, attributes = {}) {
  return svg("path", { d, fill: "none", stroke: colour, "stroke-width": width, ...attributes });
}

function line(x1, y1, x2, y2, colour, width, attributes) {
  return stroke(
    through([
      [x1, y1],
      [x2, y2],
    ]),
    colour,
    width,
    attributes,
  );
}

function textWidth(content, size = 12) {
  ruler.font = `${size}px ${FONT}`;
  return ruler.measureText(content).width;
}

/** The text, cut with an ellipsis if it is wider than `room`. */
function fitted(content, room, size) {
  if (textWidth(content, size) <= room) return content;
  const letters = [...content].slice(0, 100);
  while (letters.length && textWidth(`${letters.join("")}…`, size) > room) letters.pop();
  return `${letters.join("")}…`;
}

/** A row of keys, each [colour, name]. */
function legend(x, y, keys) {
  return keys.map(([colour, name]) => {
    const marks = [
      box(x, y - 9, 10, 10, colour, { rx: 2 }),
      text(x + 14, y, name, { fill: MUTED }),
    ];
    x += textWidth(name) + 27;
    return marks;
  });
}

/** A colour scale 90 wide, between the names of its ends. `colour` takes 0 to 1. */
function colourBar(x, y, low, high, colour) {
  const left = x + textWidth(low) + 6;
  const steps = Array.from({ length: 30 }, (_, i) =>
    box(left + 3 * i, y - 9, i < 29 ? 4 : 3, 10, colour(i / 29)),
  );
  const frame = box(left, y - 9, 90, 10, "none", { stroke: GREY, "stroke-width": 0.75 });
  return [
    text(x, y, low, { fill: MUTED }),
    steps,
    frame,
    text(left + 96, y, high, { fill: MUTED }),
  ];
}
