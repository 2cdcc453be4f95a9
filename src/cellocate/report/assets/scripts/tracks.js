// What lies where along the sequence: signals, importance, hydropathy and the structure's extent.

function sequenceFigures(run, protein, detail, chain) {
  const caption = [
    detail.importance &&
      "Importance is each residue's share of the model's attention: where it looked, not what a mutation would do. ",
    detail.ranges.length > 0 && "The ends of a signal are approximate. ",
    `Hydropathy is Kyte and Doolittle's, averaged over ${run.window} residues.`,
  ];
  const letters = html(
    "details.letters",
    { open: detail.sequence.length <= 1200 },
    html("summary", {}, "Residue by residue"),
  );
  letters.addEventListener("toggle", () => letters.append(lettersFigure(protein, detail)), {
    once: true,
  });
  const draw = (width) => drawTracks(run, detail, chain, width);
  return [
    figure({ title: "Along the sequence", subject: protein.id, caption, width: 1000, draw }),
    letters,
  ];
}

function drawTracks(run, detail, chain, width) {
  const length = detail.sequence.length;
  const x = scale(0.5, length + 0.5, 52, width - 14); // residue n is centred on x(n)
  const tracks = [
    ...detail.ranges.map((range) => [24, (top) => signalTrack(run, range, x, top)]),
    detail.importance && [112, (top) => importanceTrack(detail, x, top)],
    [116, (top) => hydropathyTrack(run, detail.sequence, x, top)],
    chain && [22, (top) => coverageTrack(chain, length, x, top)],
  ].filter(Boolean);
  let bottom = 4;
  const marks = tracks.map(([height, draw]) => draw((bottom += height) - height));
  return canvas(width, bottom + 38, marks, bottomAxis(x, bottom, "Residue", ticks(x, 55, 1)));
}

/** The first and last number, from 1, of each run of values that pass a test. */
function stretches(values, test) {
  const found = [];
  values.forEach((value, i) => {
    if (!test(value)) return;
    if (found.at(-1)?.[1] === i) found.at(-1)[1]++;
    else found.push([i + 1, i + 1]);
  });
  return found;
}

function span(x, [start, end], top, height, colour, attributes) {
  return box(
    x(start - 0.5),
    top,
    Math.max(x(end + 0.5) - x(start - 0.5), 1),
    height,
    colour,
    attributes,
  );
}

function signalTrack(run, [signal, start, end], x, top) {
  const name = `${run.label(signal)} ${start}–${end}`;
  const [before, after, room] = [x(start - 0.5) - 6, x(end + 0.5) + 6, textWidth(name)];
  const left = after + room < x.to ? after : Math.max(before - room, 0);
  return [
    line(x.from, top + 9, x.to, top + 9, RULE),
    span(x, [start, end], top + 2, 14, PURPLE, { rx: 2 }),
    box(left - 3, top + 2, room + 6, 14, "#fff"),
    text(left, top + 13, name),
  ];
}

function importanceTrack({ importance, peak }, x, top) {
  const y = scale(0, 100 * peak, top + 100, top + 12);
  const unread = stretches(importance, (level) => level < 0);
  const bars = importance.map(
    (level, i) =>
      level > 0 && span(x, [i + 1, i + 1], y(level * peak), y.from - y(level * peak), ORANGE),
  );
  const widest = unread.reduce((a, b) => (b[1] - b[0] > a[1] - a[0] ? b : a), [0, 0]);
  return [
    unread.map((range) => span(x, range, y.to, y.from - y.to, PALE)),
    leftAxis(x, y, "Importance, %", ticks(y, 20)),
    bars,
    x(widest[1]) - x(widest[0]) > 48 &&
      text(x(total(widest) / 2), y.to + 16, "not read", {
        ...MIDDLE,
        fill: MUTED,
        "font-size": 11,
      }),
  ];
}

/** The mean around each residue. The window is cut short at the ends. */
function hydropathy(run, sequence) {
  const sums = new Float64Array(sequence.length + 1);
  for (let i = 0; i < sequence.length; i++)
    sums[i + 1] = sums[i] + (run.hydropathy[sequence[i]] ?? 0);
  const half = (run.window - 1) / 2;
  return Array.from(sequence, (_, i) => {
    const [from, to] = [Math.max(i - half, 0), Math.min(i + half + 1, sequence.length)];
    return (sums[to] - sums[from]) / (to - from);
  });
}

function hydropathyTrack(run, sequence, x, top) {
  const means = hydropathy(run, sequence);
  const limit = Math.max(3, largest(means.map(Math.abs)));
  const y = scale(-limit, limit, top + 108, top + 8);
  const every = Math.ceil(means.length / 5000);
  const points = means.flatMap((mean, i) => (i % every ? [] : [[i + 1, mean]]));
  const area = (clip, colour) =>
    svg("path", {
      d: through([
        [x(1), y(0)],
        ...points.map(([at, mean]) => [x(at), y(clip(mean, 0))]),
        [x(means.length), y(0)],
      ]),
      fill: colour,
    });
  return [leftAxis(x, y, "Hydropathy", [-2, 0, 2]), area(Math.max, BLUE), area(Math.min, GREY)];
}

function coverageTrack(chain, length, x, top) {
  const colours = new Array(length).fill(null);
  chain.positions.forEach((position, i) => {
    if (position >= 0)
      colours[position] = chain.confidence ? confidenceColour(chain.confidence[i]) : GREEN;
  });
  return [
    text(x.from - 5, top + 12, chain.confidence ? "pLDDT" : "In 3D", END),
    line(x.from, top + 8, x.to, top + 8, RULE),
    [...new Set(colours)]
      .filter(Boolean)
      .map((colour) =>
        stretches(colours, (other) => other === colour).map((range) =>
          span(x, range, top + 3, 10, colour),
        ),
      ),
  ];
}
