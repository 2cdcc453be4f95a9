// The entry point: the list of a run's proteins, and the way from it to each protein and back.

let showing; // ends the listeners of the run that was shown before

/** Fill `root` with the results in `data`, which results.py made. */
async function show(root, data) {
  showing?.abort();
  const { signal } = (showing = new AbortController());
  const run = await loadRun(data);
  const [first] = run.proteins;
  const parts =
    run.totals.records === 1 && first?.skipped === false
      ? await proteinPage(
          run,
          first,
          downloads(run, () => [first]),
        )
      : await browsable(run, signal);
  if (!signal.aborted) replace(root, html("div.results", {}, parts));
}

async function browsable(run, signal) {
  // Entries that an earlier run or page load left in the history are told apart by this.
  const visit = Math.random();
  const table = proteinTable(run, (protein) => go(protein, "pushState"));
  const pick = (filter, name) => {
    table.only(filter, name);
    table.element.scrollIntoView({ behavior: "smooth" });
  };
  const [list, detail] = [
    html("div", {}, await overview(run, pick), table.element),
    html("div.detail"),
  ];
  let [current, isLeaving] = [null, false];

  function go(protein, method, focus) {
    history[method]({ visit, protein: protein.index }, "");
    display(protein, focus);
  }

  function leave() {
    if (!isLeaving) history.back(); // a second step back would leave the page
    isLeaving = true;
  }

  function navigation(protein) {
    const usable = table.listed().filter((other) => !other.skipped);
    const place = usable.indexOf(protein);
    const step = (name, other) =>
      html(
        "button",
        {
          type: "button",
          name,
          disabled: !other,
          onclick: () => go(other, "replaceState", `[name=${name}]:enabled`),
        },
        name,
      );
    return html(
      "nav.toolbar.push",
      { "aria-label": "Proteins" },
      button("← All proteins", leave),
      step("Previous", usable[place - 1]),
      step("Next", usable[place + 1]),
    );
  }

  async function display(protein, focus) {
    const before = current;
    [current, isLeaving] = [protein, false];
    const page = protein && (await proteinPage(run, protein, navigation(protein)));
    if (current !== protein) return; // another was chosen meanwhile
    replace(detail, page);
    list.hidden = protein !== null;
    if (protein) {
      ((focus && detail.querySelector(focus)) ?? detail.querySelector("h2")).focus({
        preventScroll: true,
      });
      if (!before) detail.scrollIntoView();
    } else if (before) table.reveal(before);
  }

  addEventListener(
    "popstate",
    ({ state }) => display(state?.visit === visit ? run.proteins[state.protein] : null),
    { signal },
  );
  detail.addEventListener("keydown", (event) => event.key === "Escape" && leave());
  return [list, detail];
}
