// The listed rows as files, with the columns of `predict`.

function downloads(run, listed) {
  const save = (suffix, write) => () =>
    saveFile(
      "locations",
      suffix,
      write(
        run.columns,
        listed().map((protein) => protein.cells),
      ),
    );
  return html(
    "span.toolbar.push",
    { role: "group", "aria-label": "Download" },
    html("span.muted.small", {}, "Download"),
    button("Excel", save("xlsx", workbook)),
    button("TSV", save("tsv", tabSeparated)),
  );
}

/** Byte for byte as io/tables/delimited.py writes it, which a test checks. */
function tabSeparated(columns, rows) {
  const asText = (cell) => {
    const safe = /^'*[=+\-@]/.test(cell) ? `'${cell}` : cell;
    return /[\t"\r\n]/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
  };
  const fields = (cells) =>
    cells.map((cell, i) => (columns[i][1].startsWith("text") ? asText(cell) : cell));
  return [columns.map(([name]) => asText(name)), ...rows.map(fields)]
    .map((cells) => `${cells.join("\t")}\n`)
    .join("");
}
