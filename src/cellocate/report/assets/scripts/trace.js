// A chain as a vector drawing: a smooth tube through its Cα atoms, painted from back to front.

function rotated([x, y, z], [a, b, c, w]) {
  const [p, q, r] = [2 * (b * z - c * y), 2 * (c * x - a * z), 2 * (a * y - b * x)];
  return [x + w * p + b * r - c * q, y + w * q + c * p - a * r, z + w * r + a * q - b * p];
}

function drawTrace({ ca, breaks }, { colour, key }, rotation) {
  const [width, height] = [520, 420];
  const turned = ca.map((point) => rotated(point, rotation));
  const [[left, right], [low, high]] = [0, 1].map((axis) =>
    [-1, 1].map((sign) => sign * largest(turned.map((point) => sign * point[axis]))),
  );
  const zoom = Math.min((width - 30) / (right - left), (height - 30) / (high - low), 14);
  const points = turned.map(([x, y, z]) => [
    width / 2 + zoom * (x - (left + right) / 2),
    height / 2 - zoom * (y - (low + high) / 2),
    z,
  ]);
  const thickness = tidy(Math.max(1.1 * zoom, 1));
  // Each residue has the curve from halfway to the one before it to halfway to the one after.
  const pieces = points.map((point, i) => {
    const halfway = (other, isJoined) =>
      other && isJoined ? point.map((value, k) => (value + other[k]) / 2) : point;
    const [from, to] = [
      halfway(points[i - 1], !breaks.has(i - 1)),
      halfway(points[i + 1], !breaks.has(i)),
    ];
    const place = ([x, y]) => `${tidy(x)} ${tidy(y)}`;
    const d = `M${place(from)}Q${place(point)} ${place(to)}`;
    return [
      point[2],
      [
        stroke(d, "#33414f", thickness + 1.4),
        stroke(d, colour(i), thickness, { "stroke-linecap": "round" }),
      ],
    ];
  });
  return canvas(
    width,
    height + 24,
    pieces.sort((a, b) => a[0] - b[0]).map(([, marks]) => marks),
    key(15, height + 16),
  );
}
