// The 3D view, and the ways to colour it.

/** Each has a `name`, a residue's `colour`, and a `key` that is drawn from a point. */
function colourings({ importance, peak, ranges }, chain) {
  const { positions, confidence, panels } = chain;
  const exposed = new Map(
    panels.kept && summed(panels.kept).map((residue, i) => [residue, panels.surface.exposed[i]]),
  );
  const isRead = (position) => importance[position] >= 0;
  const inSignal = (i) =>
    ranges.some(([, start, end]) => start <= positions[i] + 1 && positions[i] < end);
  return [
    importance && {
      name: "Importance",
      colour: (i) => (isRead(positions[i]) ? importanceColour(importance[positions[i]]) : GREY),
      key: (x, y) => [
        importanceBar(x, y, peak),
        !positions.every(isRead) && legend(x + 226, y, [[GREY, "not read"]]),
      ],
    },
    confidence && {
      name: "Confidence",
      colour: (i) => confidenceColour(confidence[i]),
      key: (x, y) => [
        text(x, y, "pLDDT", { fill: MUTED }),
        legend(
          x + 48,
          y,
          CONFIDENCE_BANDS.map(([, ...key]) => key),
        ),
      ],
    },
    {
      name: "Position",
      colour: (i) => positionColour(i / (positions.length - 1 || 1)),
      key: (x, y) => colourBar(x, y, "N-terminus", "C-terminus", positionColour),
    },
    positions.some((_, i) => inSignal(i)) && {
      name: "Signals",
      colour: (i) => (inSignal(i) ? PURPLE : GREY),
      key: (x, y) => legend(x, y, [[PURPLE, "sorting signal"]]),
    },
    exposed.size > 0 && {
      name: "Surface",
      colour: (i) => [ORANGE, BLUE][exposed.get(i)] ?? GREY,
      key: (x, y) =>
        legend(x, y, [
          [BLUE, "surface"],
          [ORANGE, "core"],
          ...(exposed.size < positions.length ? [[GREY, "low confidence"]] : []),
        ]),
    },
  ].filter(Boolean);
}

function structureFigure(protein, detail, chain) {
  const title = "Structure";
  const options = colourings(detail, chain);
  const menu = choice(
    "Colour by",
    options.map(({ name }, i) => [i, name]),
    paint,
  );
  const [stage, key] = [html("div"), html("div")];
  const viewer = openViewer(chain);
  const trace = () => drawTrace(chain, options[menu.value], viewer?.rotation() ?? [0, 0, 0, 1]);

  function paint() {
    const chosen = options[menu.value];
    viewer?.paint(chosen.colour);
    replace(stage, viewer?.element ?? trace());
    replace(key, viewer && canvas(300, 22, chosen.key(2, 15)));
  }

  paint();
  const matched = chain.positions.filter((position) => position >= 0).length;
  const others = chain.positions.length - matched;
  const kind =
    { experimental: "An experimental structure", predicted: "A predicted model" }[chain.origin] ??
    "A structure";
  return html(
    "figure",
    {},
    html(
      "div.toolbar.heading",
      {},
      html("h3", {}, title),
      html("label.small", {}, "Colour by ", menu),
      html(
        "span.push",
        {},
        viewer &&
          saveButton("PNG", title, () => saveFile(`${protein.id}-structure`, "png", viewer.png())),
        saveButton("SVG", title, () => saveSvg(protein.id, title, trace())),
      ),
    ),
    stage,
    key,
    html(
      "figcaption",
      {},
      `${kind} of ${thousands(matched)} of the ${counted(detail.sequence.length, "residue")}`,
      others > 0 ? `, and of ${thousands(others)} that are not in the sequence. ` : ". ",
      viewer
        ? "Drag or use the arrow keys to turn it; scroll or use + and − to zoom. The SVG is the Cα trace as it is turned."
        : "This browser has no WebGL, so the view does not turn.",
    ),
  );
}
