// The table of proteins: filtered, sorted, and shown a page at a time.

const PAGE_ROWS = 25;

/** Each column has a `name`, the `value` that it sorts by, and a `cell`. */
function tableColumns(run, open) {
  const names = (list) => list.map(run.label).join(", ");
  const score = (name, column, isCalled) => ({
    name: run.label(name),
    look: ".score",
    descending: true,
    value: (protein) => protein.number(column),
    cell: (protein) => scoreCell(protein.number(column), isCalled(protein)),
  });
  const identity = (protein) =>
    html(
      "th.protein",
      { scope: "row" },
      protein.skipped ? protein.id : button(protein.id, () => open(protein), "button.link"),
      html("div.description", { title: protein.description }, protein.description),
      !protein.skipped && html("div.note", {}, protein.text("note")),
    );
  return [
    { name: "Protein", value: (protein) => protein.id, cell: identity },
    {
      name: "Locations",
      value: (protein) => names(protein.locations) || null,
      cell: (protein) => html("td.locations", {}, names(protein.locations)),
    },
    run.kinds.get("signals") === "texts" && {
      name: "Signals",
      value: (protein) => names(protein.list("signals")) || null,
      cell: (protein) => html("td.signals", {}, names(protein.list("signals"))),
    },
    {
      name: "Length",
      look: ".number",
      descending: true,
      value: (protein) => protein.number("length"),
      cell: (protein) => html("td.number", {}, thousands(protein.number("length"))),
    },
    ...run.classes.map((name) => score(name, name, (protein) => protein.locations.includes(name))),
    ...run.flags.map((name) =>
      score(name, `${name}_score`, (protein) => protein.text(name) === "true"),
    ),
  ].filter(Boolean);
}

function scoreCell(score, called) {
  const cell = html(called ? "td.score.called" : "td.score", {}, score?.toFixed(2));
  cell.style.background = scoreColour(score ?? 0);
  if (isDark(score)) cell.style.color = "#fff";
  return cell;
}

/** The proteins by a column's value, with empty values last and ties in input order. */
function sorted(proteins, column, descending) {
  const alphabetical = new Intl.Collator("en", { numeric: true }).compare;
  const compare = (a, b) =>
    (typeof a === "number" ? a - b : alphabetical(a, b)) * (descending ? -1 : 1);
  return proteins
    .map((protein) => [column.value(protein), protein])
    .sort(([a], [b]) => (a === null || b === null ? (a === null) - (b === null) : compare(a, b)))
    .map(([, protein]) => protein);
}

function proteinTable(run, open) {
  const columns = tableColumns(run, open);
  let [ordered, listed, page] = [run.proteins, run.proteins, 0];
  const chosen = filters(run, filter);
  const [body, status] = [html("tbody"), html("span.muted.small", { role: "status" })];
  const [previous, next] = [
    button("Previous", () => turn(page - 1)),
    button("Next", () => turn(page + 1)),
  ];
  const headings = columns.map((column) =>
    html(
      `th${column.look ?? ""}`,
      { scope: "col" },
      html(
        "button.sort",
        { type: "button", onclick: () => sort(column) },
        html("span", {}, column.name),
      ),
    ),
  );

  function sort(column) {
    const heading = headings[columns.indexOf(column)];
    const before = heading.getAttribute("aria-sort");
    const descending = before ? before === "ascending" : column.descending;
    for (const other of headings) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", descending ? "descending" : "ascending");
    ordered = sorted(run.proteins, column, descending);
    filter();
  }

  function filter() {
    listed = ordered.filter(chosen.current());
    turn(0);
  }

  function row(protein) {
    const cells = protein.skipped
      ? [
          columns[0].cell(protein),
          html("td.note", { colspan: columns.length - 1 }, `Skipped: ${protein.text("note")}`),
        ]
      : columns.map((column) => column.cell(protein));
    return html("tr", { "data-index": protein.index }, cells);
  }

  function turn(to) {
    page = to;
    const [first, last] = [page * PAGE_ROWS, Math.min((page + 1) * PAGE_ROWS, listed.length)];
    replace(body, listed.slice(first, last).map(row));
    const range = `${thousands(first + 1)}–${thousands(last)} of ${thousands(listed.length)}`;
    status.textContent = listed.length ? range : "No protein matches";
    previous.disabled = page === 0;
    next.disabled = last === listed.length;
  }

  /** Turn to a protein's page, and put the keyboard on it. */
  function reveal(protein) {
    turn(Math.floor(Math.max(listed.indexOf(protein), 0) / PAGE_ROWS));
    body.querySelector(`[data-index="${protein.index}"] button`)?.focus();
  }

  turn(0);
  const element = html(
    "section.card",
    {},
    html(
      "div.toolbar.heading",
      {},
      html("h2", {}, "Proteins"),
      status,
      downloads(run, () => listed),
    ),
    chosen.element,
    html(
      "div.scroll",
      {},
      html("table.proteins", {}, html("thead", {}, html("tr", {}, headings)), body),
    ),
    html(
      "div.toolbar.pages",
      {},
      html(
        "span.muted.small",
        {},
        "Scores in bold are called. Choose a protein to open it, or a heading to sort.",
      ),
      html("span.toolbar.push", {}, previous, next),
    ),
  );
  return { element, reveal, only: chosen.only, listed: () => listed };
}
