// Scales and axes.

/** A linear map from the values `low` to `high` onto the pixels `from` to `to`. */
function scale(low, high, from, to) {
  const map = (value) => from + ((value - low) / (high - low || 1)) * (to - from);
  return Object.assign(map, { low, high, from, to });
}

/** Round values along a scale, at least `spacing` pixels and `least` units apart. */
function ticks({ low, high, from, to }, spacing, least = 0) {
  const rough = Math.max(((high - low) * spacing) / Math.abs(to - from), least) || 1;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const first = Math.ceil(low / step);
  const count = Math.floor(high / step + 1e-9) - first + 1;
  return Array.from({ length: count }, (_, i) => Number(((first + i) * step).toPrecision(12)) + 0);
}

function tickText(value) {
  return thousands(value).replace("-", "−");
}

function bottomAxis(x, y, title, values = ticks(x, 50), name = tickText) {
  return [
    line(x.from, y, x.to, y, MUTED),
    values.map((value) => [
      line(x(value), y, x(value), y + 4, MUTED),
      text(x(value), y + 16, name(value), { ...MIDDLE, fill: MUTED, "font-size": 11 }),
    ]),
    title && text((x.from + x.to) / 2, y + 32, title, MIDDLE),
  ];
}

/** Values beside faint lines that cross the plot. */
function leftAxis(x, y, title, values = ticks(y, 28)) {
  const turned = {
    ...MIDDLE,
    transform: `translate(${tidy(x.from - 38)} ${tidy((y.from + y.to) / 2)}) rotate(-90)`,
  };
  return [
    values.map((value) => [
      line(x.from, y(value), x.to, y(value), RULE, 0.75),
      text(x.from - 5, y(value) + 4, tickText(value), { ...END, fill: MUTED, "font-size": 11 }),
    ]),
    text(0, 0, title, turned),
  ];
}

function largest(values) {
  return values.reduce((most, value) => Math.max(most, value), -Infinity);
}

function total(values) {
  return values.reduce((sum, value) => sum + value, 0);
}
