// The controls that choose which proteins the table lists.

// No signal or class can have these names, since "|" separates names.
const RECORD_FILTERS = new Map([
  ["|noted", ["With a note", (protein) => protein.text("note") !== ""]],
  ["|skipped", ["Skipped records", (protein) => protein.skipped]],
]);

function filters(run, onchange) {
  const named = (names) => names.map((name) => [name, run.label(name)]);
  const features = named(run.features.map(([name]) => name));
  const records = [...RECORD_FILTERS].map(([value, [name]]) => [value, name]);
  const controls = {
    search: html("input.search", {
      type: "search",
      "aria-label": "Search",
      placeholder: "Search ids, names, notes",
      oninput: onchange,
      title: "Every word must match. Commas separate alternatives.",
    }),
    location: choice("Location", [["", "Any location"], ...named(run.classes)], onchange),
    feature: choice("Feature", [["", "Any feature"], ...features, ...records], onchange),
    least: html("input", {
      type: "number",
      min: 0,
      max: 1,
      step: 0.05,
      placeholder: "0",
      oninput: onchange,
    }),
  };
  const searched = (protein) =>
    (protein.searched ??= [
      protein.id,
      protein.description,
      protein.text("note"),
      protein.text("reference_id"),
      ...[...protein.locations, ...run.featuresOf(protein)].flatMap((name) => [
        name,
        run.label(name),
      ]),
    ]
      .join("\n")
      .toLowerCase());

  /** A test of one protein, by what the controls say now. */
  function current() {
    const [location, feature] = [controls.location.value, controls.feature.value];
    const least = Number(controls.least.value);
    const alternatives = controls.search.value
      .toLowerCase()
      .split(",")
      .map((part) => part.match(/\S+/g))
      .filter(Boolean);
    const hasFeature =
      RECORD_FILTERS.get(feature)?.[1] ?? ((protein) => run.featuresOf(protein).includes(feature));
    return (protein) =>
      (!location || protein.locations.includes(location)) &&
      (!feature || hasFeature(protein)) &&
      (!least ||
        (location ? [location] : protein.locations).some(
          (name) => protein.number(name) >= least,
        )) &&
      (!alternatives.length ||
        alternatives.some((words) => words.every((word) => searched(protein).includes(word))));
  }

  /** Clear every control but one. */
  function only(name, value) {
    for (const [key, control] of Object.entries(controls))
      control.value = key === name ? value : "";
    onchange();
  }

  const element = html(
    "div.toolbar.filters",
    { role: "search" },
    controls.search,
    controls.location,
    controls.feature,
    html(
      "label.small",
      { title: "Of the chosen location, or of any that is called" },
      "Score at least ",
      controls.least,
    ),
    button("Clear", () => only(), "button.quiet"),
  );
  return { element, current, only };
}
