// Whether a protein stays in the ER lumen, and why the model thinks so.

function residence(run, protein, detail) {
  const called = protein.text("er_resident") === "true";
  const [score, threshold] = [
    protein.number("er_resident_score"),
    run.thresholds.get("er_resident"),
  ];
  const where = (signal) => {
    const [, start, end] = detail?.ranges.find(([name]) => name === signal) ?? [];
    if (start === undefined) return "";
    return `${signal === "er_retention" ? ` ${detail.sequence.slice(start - 1, end)}` : ""} at residues ${start}–${end}`;
  };
  const reason = (holds, name, yes, no) =>
    html(
      "li",
      {},
      html(holds ? "span.mark.yes" : "span.mark", { "aria-hidden": true }, holds ? "✓" : "–"),
      html("span", {}, html("strong", {}, `${name}: `), holds ? yes : no),
    );
  // Enough digits to show on which side of the threshold the score lies.
  const digits = [2, 3, 4].find((count) => score.toFixed(count) !== threshold.toFixed(count)) ?? 5;
  const against = (verb) =>
    `${score.toFixed(digits)}, which ${verb} the threshold of ${threshold.toFixed(digits)}. This decides the call.`;
  const untagged = detail && !protein.text("note").includes("purification tags");
  const ending = untagged ? `; the sequence ends in ${detail.sequence.slice(-4)}` : "";
  const signals = protein.list("signals");
  return html(
    "div.residence",
    {},
    html("h3", {}, called ? "ER-resident: yes" : "ER-resident: no"),
    html(
      "ul",
      {},
      reason(called, "Score", against("reaches"), against("is below")),
      reason(
        signals.includes("signal_peptide"),
        "Signal peptide",
        `predicted${where("signal_peptide")}. It leads a protein into the ER.`,
        "none predicted. A protein of the lumen needs one to get there.",
      ),
      reason(
        signals.includes("er_retention"),
        "Retention motif",
        `found${where("er_retention") && ","}${where("er_retention")}. Such an ending returns a protein from the Golgi to the ER.`,
        called
          ? `none${ending}. Some residents stay without one.`
          : `not called${ending}. An ending like KDEL or HDEL is called only in a resident.`,
      ),
    ),
    html(
      "p.muted.small",
      {},
      "“Resident” means retained in the ER lumen, as against secreted proteins that only pass through. ",
      "Proteins of the ER membrane are not residents in this sense: they show under Endoplasmic reticulum.",
    ),
  );
}
