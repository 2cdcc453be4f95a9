// A eukaryotic cell, with each compartment shaded by its probability.

// For each compartment: its label's lines, its column (0 to 4 above the cell, 5 to 9 below), the
// point that the label leads to, and the other names that a user's model may have for it.
const COMPARTMENTS = {
  extracellular: [["Extracellular"], 0, [62, 113], /^secreted$/],
  mitochondrion: [["Mitochondrion"], 1, [150, 131], /^mitochondri(a|al)$/],
  cytoplasm: [["Cytoplasm"], 2, [260, 122], /^cyto(sol|solic|plasmic)$/],
  golgi_apparatus: [["Golgi", "apparatus"], 3, [333, 172], /^golgi$/],
  lysosome_vacuole: [["Lysosome/", "Vacuole"], 4, [436, 196], /^(lysosome|vacuole)$/],
  cell_membrane: [["Cell", "membrane"], 5, [74, 328], /^plasma_membrane$/],
  nucleus: [["Nucleus"], 6, [158, 280], /^nuclear$/],
  endoplasmic_reticulum: [["Endoplasmic", "reticulum"], 7, [235, 287], /^er$/],
  peroxisome: [["Peroxisome"], 8, [326, 334], /^peroxisomal$/],
  plastid: [["Plastid"], 9, [420, 311], /^chloroplast$/],
};

/** Null unless the model's classes are compartments, each a different one. */
function cellFigure(run, protein) {
  const scored = new Map();
  for (const name of run.classes) {
    const plain = name.toLowerCase().replace(/[^a-z]+/g, "_");
    const [key] =
      Object.entries(COMPARTMENTS).find(
        ([own, [, , , other]]) => own === plain || other.test(plain),
      ) ?? [];
    if (!key || scored.has(key)) return null;
    scored.set(key, { score: protein.number(name) ?? 0, called: protein.locations.includes(name) });
  }
  const caption =
    scored.size < 10 && "The model does not know the compartments that have no label.";
  return figure({
    title: "In the cell",
    subject: protein.id,
    caption,
    width: 520,
    draw: (width) => drawCell(scored, width),
  });
}

function drawCell(scored, width) {
  const parts = Object.entries(cellShapes()).map(([key, draw]) => {
    const score = scored.get(key)?.score;
    const edge = score === undefined ? GREY : "#33414f";
    const detail = score > 0.55 ? "#fff" : score === undefined ? GREY : "#5d7285";
    return svg(
      "g",
      { id: key, fill: scoreColour(score ?? 0), stroke: edge },
      draw({ fill: scoreColour(score ?? 0), edge, detail }),
    );
  });
  const size = width < 420 ? 15 : 13; // the drawing shrinks as a whole
  return fill(
    canvas(
      520,
      490,
      svg(
        "g",
        { "stroke-width": 1.2, "stroke-linecap": "round", "stroke-linejoin": "round" },
        parts,
      ),
      [...scored].map(([key, value]) => cellLabel(COMPARTMENTS[key], value, size)),
      svg(
        "g",
        { transform: `translate(260 483) scale(${tidy(size / 12)})` },
        colourBar(-95, 0, "Probability: 0", "1", scoreColour),
      ),
    ),
    { width, height: tidy((width * 490) / 520) },
    [],
  );
}

function cellLabel([lines, column, [x, y]], { score, called }, size) {
  const [middle, above] = [54 + 103 * (column % 5), column < 5];
  const look = {
    ...MIDDLE,
    "font-size": size,
    "font-weight": called ? "bold" : null,
    fill: called ? INK : MUTED,
  };
  const badge = above ? 36 : 404;
  const leader = through([
    [middle, above ? badge + 19 : badge],
    [middle, above ? 66 : 394],
    [x, y],
  ]);
  const baseline = (i) => (above ? 30 - (size + 1) * (lines.length - 1 - i) : 438 + (size + 1) * i);
  return [
    stroke(leader, "#fff", 2.6, { opacity: 0.7 }),
    stroke(leader, called ? INK : MUTED, called ? 1.3 : 0.8),
    svg("circle", { cx: x, cy: y, r: 2.8, fill: INK, stroke: "#fff" }),
    lines.map((words, i) => text(middle, baseline(i), words, look)),
    called && box(middle - 22, badge, 44, 19, INK, { rx: 9.5 }),
    text(middle, badge + 9.5 + 0.36 * size, score.toFixed(2), {
      ...look,
      fill: called ? "#fff" : MUTED,
    }),
  ];
}
