// A run and its proteins, from the data of results.py. Users name classes, so names key Maps only.

const FLAGS = new Map([
  ["membrane", "Membrane protein"],
  ["er_resident", "ER-resident"],
]);

class Protein {
  /** `cells` are the texts of its row, as TSV has them. */
  constructor(places, index, cells, description, skipped) {
    Object.assign(this, { places, index, cells, description, skipped });
    this.id = this.text("id");
    this.locations = this.list("locations");
  }

  text(column) {
    return this.cells[this.places.get(column)] ?? "";
  }

  number(column) {
    const text = this.text(column);
    return text === "" ? null : Number(text);
  }

  list(column) {
    const text = this.text(column);
    return text === "" ? [] : text.split("|");
  }
}

async function loadRun(data) {
  const places = new Map(data.columns.map(([name], place) => [name, place]));
  const kinds = new Map(data.columns);
  const labels = new Map([...data.labels, ...FLAGS]);
  // A user's classes keep the user's spelling, unless all are ours.
  const ours = new Map(data.labels);
  if (!data.classes.every((name) => ours.has(name)))
    data.classes.forEach((name) => labels.delete(name));
  // A model that has no threshold for a call leaves its columns empty.
  const thresholds = new Map(data.thresholds);
  const flags = [...FLAGS.keys()].filter(
    (name) => kinds.get(name) === "boolean" && thresholds.has(name),
  );
  const rows = await allRecords(data.table);
  return {
    ...data,
    kinds,
    flags,
    /** The yes-or-no calls and the signals of a protein. */
    featuresOf: (protein) => [
      ...flags.filter((name) => protein.text(name) === "true"),
      ...(kinds.get("signals") === "texts" ? protein.list("signals") : []),
    ],
    label: (name) => labels.get(name) ?? name,
    thresholds,
    proteins: rows.map((row, index) => new Protein(places, index, ...row)),
  };
}
