// A protein's scores as bars, each against its threshold.

function scoresFigure(run, protein) {
  const bar = (name, column, called) => ({
    name: run.label(name),
    score: protein.number(column) ?? 0,
    threshold: run.thresholds.get(name),
    called,
  });
  const places = run.classes.map((name) => bar(name, name, protein.locations.includes(name)));
  const flags = run.flags.map((name) => bar(name, `${name}_score`, protein.text(name) === "true"));
  const below = places.some(({ called, score, threshold }) => called && score < threshold);
  const resident = run.flags.includes("er_resident") && protein.text("er_resident") === "true";
  const rule = run.thresholds.size
    ? "A location is called when it reaches its own threshold. A protein can have several."
    : "The location with the highest score is called.";
  const guess = "No location reaches its threshold, so the nearest is called. Treat it as a guess.";
  const caption = !below
    ? rule
    : resident
      ? `${rule} The ER is called because this is an ER resident.`
      : html("strong.note", {}, guess);
  places.sort((a, b) => b.score - a.score);
  return figure({
    title: "Scores",
    subject: protein.id,
    caption,
    width: 520,
    draw: (width) => drawScores(width, places, flags),
  });
}

function drawScores(width, places, flags) {
  const bars = [...places, ...flags];
  const left = Math.min(largest(bars.map(({ name }) => textWidth(name, 14))) + 12, 0.48 * width);
  const x = scale(0, 1, left, width - 38);
  const pitch = width < 400 ? 25 : 31;
  const top = (row) => 6 + pitch * row + (row < places.length ? 0 : 14);
  const bottom = top(bars.length - 1) + pitch;
  const rows = bars.map(({ name, score, threshold, called }, row) => {
    const [y, look] = [
      top(row),
      { ...END, "font-size": 13, "font-weight": called ? "bold" : null },
    ];
    return [
      text(left - 8, y + 13, fitted(name, left - 10, 14), look),
      box(left, y, x(1) - left, 17, PALE),
      box(left, y, x(score) - left, 17, called ? BLUE : GREY),
      threshold !== undefined && [
        box(x(threshold) - 2, y, 4, 17, "#fff"),
        box(
          x(threshold) - 1,
          y - 3,
          2,
          23,
          INK,
          {},
          svg("title", {}, `Threshold ${threshold.toFixed(2)}`),
        ),
      ],
      text(width - 2, y + 13, score.toFixed(2), look),
    ];
  });
  const keys = Math.min(left, width - 240);
  return canvas(
    width,
    bottom + 62,
    rows,
    bottomAxis(x, bottom, "Probability", ticks(x, 35)),
    legend(keys, bottom + 55, [
      [BLUE, "called"],
      [GREY, "not called"],
    ]),
    bars.some(({ threshold }) => threshold !== undefined) && [
      box(keys + 144, bottom + 44, 2, 14, INK),
      text(keys + 152, bottom + 55, "threshold", { fill: MUTED }),
    ],
  );
}
