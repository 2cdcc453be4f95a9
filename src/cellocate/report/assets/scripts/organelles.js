// The shapes of the drawn cell, from the outside in. Each takes its `fill`, `edge` and `detail` colours.

function cellShapes() {
  const polar = (x, y, radius, degrees) => [
    x + radius * Math.cos((degrees * Math.PI) / 180),
    y + radius * Math.sin((degrees * Math.PI) / 180),
  ];
  const sampled = (count, point) =>
    through(Array.from({ length: count + 1 }, (_, i) => point(i / count)));
  const disc = (cx, cy, r, attributes) =>
    svg("circle", { cx: tidy(cx), cy: tidy(cy), r, ...attributes });
  const dots = (points, r, colour) =>
    points.map(([x, y]) => disc(x, y, r, { fill: colour, stroke: "none" }));
  const placed = (x, y, degrees, size, ...marks) =>
    svg("g", { transform: `translate(${x} ${y}) rotate(${degrees}) scale(${size})` }, marks);
  // A white rim keeps an organelle apart from a cytoplasm of the same shade.
  const rimmed = (shape) => [
    fill(shape.cloneNode(), { stroke: "#fff", "stroke-width": 4.5 }, []),
    shape,
  ];
  const tubes = (paths, width, look) =>
    [
      ["#fff", 5.5],
      [look.edge, 2.4],
      [look.fill, 0],
    ].map(([colour, extra]) => stroke(paths.join(""), colour, width + extra));

  /** A point on the cell's outline, a soft rounded box, `out` pixels further out. */
  const outline = (out, share) => {
    const turn = 2 * Math.PI * share;
    const [cos, sin] = [Math.cos(turn), Math.sin(turn)];
    const reach =
      (Math.abs(cos) ** 2.7 + Math.abs(sin) ** 2.7) ** (-1 / 2.7) *
      (1 + 0.014 * Math.sin(3 * turn + 0.8));
    return [260 + (226 + out) * reach * cos, 230 + (138 + out) * reach * sin];
  };
  const ring = (out, attributes) =>
    svg("path", { d: `${sampled(160, (share) => outline(out, share))}Z`, ...attributes });
  const around = (count, point) => Array.from({ length: count }, (_, i) => point(i / count, i));

  const mitochondrion = (x, y, degrees, size, { detail }) =>
    placed(
      x,
      y,
      degrees,
      size,
      rimmed(
        svg("path", {
          d: "M-28 -19Q0 -23 28 -19A18.5 18.5 0 0 1 28 18Q0 15 -28 18A18.5 18.5 0 0 1 -28 -19Z",
        }),
      ),
      stroke(
        "M-29 -13H-24V1a3 3 0 0 0 6 0V-14H-3V1a3 3 0 0 0 6 0V-15H19V1a3 3 0 0 0 6 0V-13H29a12.5 12.5 0 0 1 0 25" +
          "L14 11V-3a3 3 0 0 0 -6 0V11H-8V-3a3 3 0 0 0 -6 0V11L-29 12a12.5 12.5 0 0 1 0 -25Z",
        detail,
        1.1,
      ),
    );
  const cisterna = (radius, from, to) => (share) =>
    polar(
      158,
      244,
      radius + 1.6 * Math.sin(share * (to - from) * radius * 0.0015),
      from + share * (to - from),
    );
  const reticulum = [
    [70, -58, 78],
    [88, -48, 62],
    [106, -32, 46],
  ].map((sizes) => cisterna(...sizes));
  const bridge = (inner, outer, degrees) =>
    through([polar(158, 244, inner, degrees), polar(158, 244, outer, degrees)]);

  return {
    extracellular: ({ detail }) => [
      ring(27, { stroke: GREY, "stroke-dasharray": "1 4" }),
      svg(
        "g",
        { opacity: 0.55 },
        dots(
          around(46, (share, i) =>
            outline(15 + 5 * Math.sin(i * 2.4), share + 0.004 * Math.cos(i * 5)),
          ),
          1.5,
          detail,
        ),
      ),
    ],
    cell_membrane: ({ detail }) => [
      rimmed(ring(3)),
      stroke(
        around(150, (share) => through([outline(0.5, share), outline(-5.5, share)])).join(""),
        detail,
        0.7,
        { opacity: 0.7 },
      ),
    ],
    cytoplasm: ({ edge }) => [
      ring(-8, { stroke: "#fff", "stroke-width": 3.5 }),
      ring(-8.5, { stroke: edge }),
    ],
    endoplasmic_reticulum: (look) => [
      tubes(
        [
          ...reticulum.map((point) => sampled(50, point)),
          bridge(56, 70, -20),
          bridge(70, 88, 14),
          bridge(88, 106, -10),
        ],
        8.5,
        look,
      ),
      dots(
        reticulum.flatMap((point) => around(13, (share) => point(share + 0.04))),
        1.1,
        look.detail,
      ),
    ],
    nucleus: ({ detail }) => [
      rimmed(disc(158, 244, 55)),
      disc(158, 244, 50, { fill: "none", stroke: detail, "stroke-dasharray": "20.2 6" }),
      disc(170, 232, 14, { fill: detail, "fill-opacity": 0.3, stroke: detail }),
      stroke(
        "M124 240q4 -14 11 -7t10 -10M128 262q9 -9 13 0t13 -4M170 268q4 -10 10 -5t10 -8M142 214q7 -8 13 -4",
        detail,
        1.1,
      ),
    ],
    mitochondrion: (look) => [
      mitochondrion(158, 143, -14, 1, look),
      mitochondrion(72, 226, 96, 0.72, look),
    ],
    golgi_apparatus: (look) =>
      placed(
        338,
        196,
        -18,
        1,
        tubes(
          [
            "M-30 -42Q-52 0 -30 42",
            "M-12 -44Q-36 0 -12 44",
            "M3 -36Q-19 0 3 36",
            "M15 -25Q-2 0 15 25",
          ],
          9,
          look,
        ),
        [
          [26, -32, 6],
          [30, 2, 6.5],
          [26, 38, 5],
          [42, -18, 4],
          [-24, 60, 4],
        ].map((vesicle) => rimmed(disc(...vesicle))),
      ),
    lysosome_vacuole: ({ detail }) => [
      rimmed(svg("ellipse", { cx: 430, cy: 212, rx: 31, ry: 34 })),
      dots(
        [
          [418, 200],
          [442, 214],
          [426, 218],
          [434, 232],
          [414, 222],
          [448, 202],
          [428, 190],
        ],
        1.8,
        detail,
      ),
    ],
    peroxisome: ({ detail }) => [
      rimmed(disc(318, 324, 19)),
      placed(
        317,
        322,
        30,
        1,
        stroke("M-7 -7H7V7H-7ZM-7 -2.3H7M-7 2.3H7M-2.3 -7V7M2.3 -7V7", detail, 0.9),
      ),
    ],
    plastid: ({ detail, fill: inside }) =>
      placed(
        400,
        298,
        -24,
        1,
        rimmed(svg("ellipse", { rx: 47, ry: 26 })),
        svg("ellipse", { rx: 42.5, ry: 21.5, fill: "none", stroke: detail, "stroke-width": 0.8 }),
        stroke("M-34 0H34", detail, 1),
        [
          [-22, 3],
          [0, 5],
          [22, 3],
        ].map(([x, count]) =>
          around(count, (_, i) =>
            box(x - 7, 5.4 * (i - count / 2) + 0.5, 14, 4.4, inside, {
              rx: 2.2,
              stroke: detail,
              "stroke-width": 1,
            }),
          ),
        ),
      ),
  };
}
