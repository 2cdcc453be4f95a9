// What the structure descriptors see in a chain.

const PANEL_HEIGHT = 250;

function descriptorPanels(protein, chain) {
  const { panels } = chain;
  const heading = html("h2", {}, "Structure descriptors");
  if (panels.problem) return [heading, html("p.muted", {}, `None are drawn: ${panels.problem}.`)];
  const kept = summed(panels.kept);
  const left = chain.ca.length - kept.length;
  // Residues are numbered as in the sequence; one that is not in it has no number.
  const numbers = kept.map((i) => chain.positions[i] + 1 || null);
  const letters = kept.map((i) => chain.residues[i]);
  const { length, cutoff } = panels.windows;
  const panel = (title, caption, draw, width = 350) =>
    figure({ title, subject: protein.id, caption, width, draw });
  return [
    heading,
    html(
      "p.muted.small",
      {},
      "They describe the shape, and do not explain the prediction.",
      left > 0 && ` They leave out ${counted(left, "residue")} of low confidence.`,
    ),
    html(
      "div.panels",
      {},
      panel(
        "Distances",
        "Between the Cα atoms of all residues, of hydrophobic ones (AFILMV) and of charged ones (DEKR).",
        (width) => drawDistances(panels.distances, width),
      ),
      panel(
        "Windows",
        `Pairs of ${length}-residue fragments under ${cutoff} Å apart, from which sub-structures are counted.`,
        (width) => drawWindows(panels.windows, numbers, width),
      ),
      panel(
        "Barcodes",
        "The scales at which the pieces, loops and voids of the shape last.",
        (width) => drawBarcodes(panels.barcodes, width),
      ),
    ),
    html(
      "div.columns",
      {},
      panel(
        "Backbone angles",
        "In a helix φ is near −60° and ψ near −45°; in a strand, near −120° and 135°.",
        (width) => drawAngles(panels.angles, numbers, width),
        540,
      ),
      panel(
        "Surface",
        "The amino acids of the surface and of the core, from charged to nonpolar.",
        (width) => drawSurface(panels.surface, letters, width),
        540,
      ),
    ),
  ];
}

function panelScales(width, [left, right], [low, high]) {
  return [scale(left, right, 52, width - 14), scale(low, high, PANEL_HEIGHT - 40, 28)];
}

function residueRange(numbers) {
  const known = numbers.filter(Boolean);
  return [(known[0] ?? 1) - 0.5, (known.at(-1) ?? 1) + 0.5];
}

/** Groups of bars at 0.5, 1.5 and so on, as percentages of each series [colour, name, counts]. */
function drawShares(width, series, title, axis) {
  const shares = series.map(([, , counts]) =>
    counts.map((count) => (100 * count) / (total(counts) || 1)),
  );
  const [x, y] = panelScales(width, [0, shares[0].length], [0, 1.05 * largest(shares.flat()) || 1]);
  const step = 0.8 / series.length;
  const bars = series.map(([colour], k) =>
    shares[k].map((share, i) =>
      box(x(i + 0.1 + k * step), y(share), x(step) - x(0), y(0) - y(share), colour),
    ),
  );
  return canvas(
    width,
    PANEL_HEIGHT,
    leftAxis(x, y, title),
    bars,
    axis(x, y.from),
    legend(x.from, 14, series),
  );
}

function drawDistances({ width: bin, counts }, width) {
  const series = Object.entries(counts).map((entry, k) => [[GREY, BLUE, ORANGE][k], ...entry]);
  const edges = [...series[0][2].keys(), series[0][2].length];
  const name = (edge) => (edge === edges.at(-1) ? "∞" : edge * bin);
  return drawShares(width, series, "Pairs, %", (x, y) =>
    bottomAxis(x, y, "Distance, Å", edges, name),
  );
}

function drawSurface({ order, exposed }, letters, width) {
  const counts = (side) =>
    [...order].map(
      (letter) => letters.filter((other, i) => other === letter && exposed[i] === side).length,
    );
  const series = [
    [BLUE, `surface (${total(counts(1))})`, counts(1)],
    [ORANGE, `core (${total(counts(0))})`, counts(0)],
  ];
  const middles = [...order].map((_, i) => i + 0.5);
  return drawShares(width, series, "Residues, %", (x, y) =>
    bottomAxis(x, y, "Amino acid", middles, (middle) => order[middle - 0.5]),
  );
}

function drawAngles(angles, numbers, width) {
  const [x, y] = panelScales(width, residueRange(numbers), [-180, 180]);
  const keys = [
    [BLUE, "φ"],
    [ORANGE, "ψ"],
  ];
  const curves = angles.map((values, k) => {
    const isDrawn = (i) => values[i] !== null && numbers[i];
    const steps = values.map((value, i) => {
      if (!isDrawn(i)) return "";
      // No line across a gap, or where the angle wraps round.
      const isJoined =
        isDrawn(i - 1) &&
        numbers[i - 1] + 1 === numbers[i] &&
        Math.abs(value - values[i - 1]) < 180;
      return `${isJoined ? "L" : "M"}${tidy(x(numbers[i]))} ${tidy(y(value))}h0`;
    });
    const [d, round] = [steps.join(""), { "stroke-linecap": "round", "stroke-linejoin": "round" }];
    const dots = d.replaceAll("L", "M");
    return [
      stroke(d, keys[k][0], 0.8, { ...round, opacity: values.length > 400 ? 0.25 : 0.55 }),
      stroke(dots, keys[k][0], values.length > 400 ? 2 : 3.2, round),
    ];
  });
  return canvas(
    width,
    PANEL_HEIGHT,
    leftAxis(x, y, "Degrees", [-180, -90, 0, 90, 180]),
    curves,
    bottomAxis(x, y.from, "Residue", ticks(x, 45, 1)),
    legend(x.from, 14, keys),
  );
}

function drawWindows({ length, stride, starts }, numbers, width) {
  const range = residueRange(numbers);
  const side = PANEL_HEIGHT - 48;
  const left = (width - side + 38) / 2;
  const [x, y] = [scale(...range, left, left + side), scale(...range, 8 + side, 8)];
  const size = tidy(Math.max(x(stride) - x(0), 1));
  const [firsts, seconds] = starts.map((steps) =>
    summed(steps).map((start) => numbers[start + length / 2]),
  );
  const square = (a, b) =>
    `M${tidy(x(a - 0.5) - size / 2)} ${tidy(y(b - 0.5) - size / 2)}h${size}v${size}h${-size}z`;
  const squares = firsts.map((a, i) =>
    a && seconds[i] ? square(a, seconds[i]) + square(seconds[i], a) : "",
  );
  const values = ticks(x, 36, 1);
  return canvas(
    width,
    PANEL_HEIGHT,
    box(left, 8, side, side, "none", { stroke: RULE }),
    leftAxis(x, y, "Residue", values),
    svg("path", { d: squares.join(""), fill: BLUE }),
    bottomAxis(x, y.from, "Residue", values),
  );
}

function drawBarcodes({ limit, bars }, width) {
  const keys = [
    [BLUE, "pieces"],
    [ORANGE, "loops"],
    [GREEN, "voids"],
  ];
  const gap = 3;
  const x = scale(0, limit, 14, width - 14);
  const y = scale(0, bars.flat().length + gap * bars.length, 28, PANEL_HEIGHT - 40);
  let row = -gap;
  const marks = bars.map((group, k) => {
    row += gap;
    return group.map(([birth, death]) =>
      box(
        x(birth),
        y(row++),
        Math.max(x(death) - x(birth), 1),
        Math.min(0.72 * (y(1) - y(0)), 4),
        keys[k][0],
      ),
    );
  });
  const counts = keys.map(([colour, name], k) => [colour, `${name} (${bars[k].length})`]);
  return canvas(
    width,
    PANEL_HEIGHT,
    marks,
    bottomAxis(x, y.to, "Scale, Å", ticks(x, 30)),
    legend(x.from, 14, counts),
  );
}
