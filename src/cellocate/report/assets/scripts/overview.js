// The whole run at a glance: what was predicted, skipped and left out.

/** `pick(filter, name)` shows only the proteins of a bar in the table. */
async function overview(run, pick) {
  const { records, skipped, structures } = run.totals;
  const facts = [
    `${counted(records - skipped, "protein")} predicted`,
    structures > 0 && `${thousands(structures)} with a structure`,
    `model: ${run.model}`,
    `cellocate ${run.version}`,
  ];
  const [alone, shared] = [new Map(run.alone), new Map(run.shared)];
  const places = run.classes
    .map((name) => [name, [alone.get(name) ?? 0, shared.get(name) ?? 0]])
    .sort((a, b) => total(b[1]) - total(a[1]));
  const features = run.features.map(([name, count]) => [name, [count]]);
  const chart = (title, bars, keys, filter) =>
    html(
      "section.card",
      {},
      figure({
        title,
        subject: "cellocate",
        width: 520,
        draw: (width) => drawCounts(run, width, bars, keys, (name) => pick(filter, name)),
      }),
    );
  const keys = shared.size
    ? [
        [BLUE, "there alone"],
        [SKY, "also elsewhere"],
      ]
    : [[BLUE]];
  return [
    html("p.facts", {}, facts.filter(Boolean).join(" · ")),
    skipped > 0 && (await skippedRecords(run)),
    omissions(run),
    records > skipped &&
      html(
        "div.columns",
        {},
        chart("Proteins per location", places, keys, "location"),
        features.length > 0 && chart("Signals and other features", features, [[PURPLE]], "feature"),
      ),
  ];
}

/** Stacked bars, each [name, counts], with one key [colour, name] for each count. */
function drawCounts(run, width, bars, keys, onpick) {
  const predicted = run.totals.records - run.totals.skipped;
  const share = (count) =>
    `(${count > 0 && count < predicted / 200 ? "<1" : Math.round((100 * count) / predicted)}%)`;
  const most = Math.max(largest(bars.map(([, counts]) => total(counts))), 1);
  const left = Math.min(
    largest(bars.map(([name]) => textWidth(run.label(name), 13))) + 10,
    0.52 * width,
  );
  const x = scale(0, most, left, width - textWidth(`${thousands(most)} ${share(most)}`) - 12);
  const bottom = 23 * bars.length + 6;
  const rows = bars.map(([name, counts], row) => {
    const [y, sum] = [23 * row + 4, total(counts)];
    return svg(
      "g",
      { class: "pick", onclick: () => onpick(name) },
      box(0, y - 2, width, 23, "none", { "pointer-events": "all" }),
      text(left - 8, y + 13, fitted(run.label(name), left - 9, 13), { ...END, "font-size": 13 }),
      keys.map(([colour], i) =>
        box(x(total(counts.slice(0, i))), y, x(counts[i]) - left, 17, colour),
      ),
      text(x(sum) + 5, y + 13, [`${thousands(sum)} `, svg("tspan", { fill: MUTED }, share(sum))]),
    );
  });
  const hasLegend = keys.length > 1;
  return canvas(
    width,
    bottom + (hasLegend ? 62 : 38),
    rows,
    bottomAxis(x, bottom, "Proteins", ticks(x, 50, 1)),
    hasLegend && legend(Math.min(left, width - 200), bottom + 55, keys),
  );
}

async function skippedRecords(run) {
  const [listed, count] = [await allRecords(run.skipped), run.totals.skipped];
  const rows = listed.map((cells) =>
    html(
      "tr",
      {},
      cells.map((cell) => html("td", {}, cell)),
    ),
  );
  return html(
    "details.notice.skipped",
    { open: true },
    html(
      "summary",
      {},
      html("strong", {}, `${counted(count, "record")} could not be used`),
      listed.length < count && `; the first ${thousands(listed.length)} are listed`,
    ),
    html(
      "div.scroll",
      { tabindex: 0, role: "region", "aria-label": "Skipped records" },
      html(
        "table",
        {},
        html(
          "thead",
          {},
          html(
            "tr",
            {},
            ["Record", "Cause", "File"].map((name) => html("th", {}, name)),
          ),
        ),
        html("tbody", {}, rows),
      ),
    ),
  );
}

/** What did not fit in the report, if anything. */
function omissions(run) {
  const { records, structures } = run.totals;
  const held = (count, all, what) => `the ${what} of the first ${thousands(count)} of ${all}`;
  const parts = [
    run.table.count < records && held(run.table.count, counted(records, "record"), "rows"),
    run.sequences.count < records &&
      held(run.sequences.count, counted(records, "record"), "sequences"),
    run.structures.count < structures &&
      held(run.structures.count, counted(structures, "structure"), "3D views"),
  ].filter(Boolean);
  return (
    parts.length > 0 &&
    html(
      "p.notice.omissions",
      {},
      html("strong", {}, "Some detail is left out, to keep this report small. "),
      `It holds ${new Intl.ListFormat("en").format(parts)}. The charts count every protein, `,
      "and the run's own output has every row. For a protein's full page, make a report of fewer proteins.",
    )
  );
}
