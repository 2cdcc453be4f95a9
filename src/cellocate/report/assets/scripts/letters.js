// The sequence in letters, shaded by importance and underlined where it holds a signal.

const MAX_LETTERS = 40_000; // more than titin has

function lettersFigure(protein, detail) {
  const caption =
    detail.sequence.length > MAX_LETTERS &&
    `The first ${thousands(MAX_LETTERS)} residues are shown.`;
  return figure({
    title: "Sequence",
    subject: protein.id,
    caption,
    width: 1000,
    draw: (width) => drawLetters(detail, width),
  });
}

function drawLetters({ sequence, importance, peak, ranges }, width) {
  const [left, pitch, gap, leading] = [38, 9, 6, 24];
  const length = Math.min(sequence.length, MAX_LETTERS);
  const perLine =
    10 *
    ([10, 8, 6, 5, 4, 3, 2].find((blocks) => left + blocks * (10 * pitch + gap) - gap <= width) ??
      1);
  const x = (i) => left + (i % perLine) * pitch + Math.floor((i % perLine) / 10) * gap;
  const y = (i) => 4 + Math.floor(i / perLine) * leading;
  const ink = (i) => (importance?.[i] > 68 ? "#fff" : importance?.[i] < 0 ? "#6b7682" : INK);
  const [shades, letters, numbers] = [[], [], []];
  for (let i = 0, start = 0; i < length; i++) {
    if (i % perLine === 0)
      numbers.push(text(left - 6, y(i) + 13, i + 1, { ...END, fill: MUTED, "font-size": 11 }));
    if (importance?.[i] >= 0) {
      const tip = svg("title", {}, `${sequence[i]}${i + 1}: ${(importance[i] * peak).toFixed(1)}%`);
      shades.push(box(x(i), y(i), pitch + 0.3, 17, importanceColour(importance[i]), {}, tip));
    }
    if (ranges.some(([, first, last]) => first <= i + 1 && i < last))
      shades.push(box(x(i), y(i) + 18, pitch + 0.3, 3, PURPLE));
    if (i + 1 === length || (i + 1) % 10 === 0 || ink(i + 1) !== ink(i)) {
      const places = Array.from({ length: i + 1 - start }, (_, k) => tidy(x(start + k) + 0.6)).join(
        " ",
      );
      letters.push(
        svg("text", { x: places, y: y(i) + 13, fill: ink(i) }, sequence.slice(start, i + 1)),
      );
      start = i + 1;
    }
  }
  const bottom = y(length - 1) + leading + 16;
  const font = {
    "font-family": "Menlo, Consolas, 'Liberation Mono', monospace",
    "font-size": 13,
    "pointer-events": "none",
  };
  const keys = [
    ranges.length > 0 && [PURPLE, "signal"],
    importance?.includes(-1) && ["#8c96a1", "not read"],
  ].filter(Boolean);
  const [keysLeft, keysBottom] = width > 480 ? [left + 240, bottom] : [left, bottom + 20];
  return canvas(
    width,
    importance ? keysBottom + 6 : bottom - 12,
    shades,
    numbers,
    svg("g", font, letters),
    importance && [importanceBar(left, bottom, peak), legend(keysLeft, keysBottom, keys)],
  );
}

function importanceBar(x, y, peak) {
  return colourBar(x, y, "Importance: 0", `${(100 * peak).toFixed(1)}%`, (share) =>
    importanceColour(100 * share),
  );
}
