// One protein's page.

async function proteinPage(run, protein, controls) {
  const detail = await record(run.sequences, protein.index);
  const structure =
    detail?.structure === undefined ? undefined : await record(run.structures, detail.structure);
  const chain = structure?.residues ? readChain(structure) : null;
  const card = (content) => content && html("section.card", {}, content);
  const notice = (message) => html("p.notice", {}, message);
  const leftOut = (what) =>
    notice(
      `This protein's ${what} left out, to keep the report small. A report of fewer proteins would show it.`,
    );
  return html(
    "article.protein",
    { tabindex: -1 },
    proteinHeader(run, protein, controls),
    protein.text("note") !== "" && notice(`Note: ${protein.text("note")}`),
    html("div.columns", {}, card(cellFigure(run, protein)), card(scoresFigure(run, protein))),
    detail ? card(sequenceFigures(run, protein, detail, chain)) : leftOut("sequence is"),
    run.flags.includes("er_resident") && card(residence(run, protein, detail)),
    structure === null && leftOut("structure is"),
    structure?.problem && notice(`The structure is not drawn: ${structure.problem}.`),
    chain && [
      card(structureFigure(protein, detail, chain)),
      card(descriptorPanels(protein, chain)),
    ],
  );
}

function proteinHeader(run, protein, controls) {
  const evidence = protein.text("evidence").replace("both", "sequence and structure");
  const facts = [
    counted(protein.number("length"), "residue"),
    run.kinds.get("evidence") === "text" && `predicted from ${evidence}`,
    `model: ${run.model}`,
    run.kinds.get("source") === "text" && protein.text("source").split(/[\\/]/).at(-1),
  ];
  const homologue = protein.text("reference_id");
  return html(
    "header.card",
    {},
    html("div.toolbar", {}, html("h2", { tabindex: -1 }, protein.id), controls),
    protein.description !== "" && html("p", {}, protein.description),
    html(
      "p.toolbar.calls",
      {},
      protein.locations.map((name) => html("strong.tag", {}, run.label(name))),
      run.featuresOf(protein).map((name) => html("span.tag.plain", {}, run.label(name))),
    ),
    homologue !== "" &&
      html(
        "p",
        {},
        `Closest in the reference set: ${homologue}, ${Math.round(100 * protein.number("reference_identity"))}% identical, `,
        `labelled ${protein.list("reference_locations").map(run.label).join(", ")}.`,
      ),
    html("p.muted.small", {}, facts.filter(Boolean).join(" · ")),
  );
}
