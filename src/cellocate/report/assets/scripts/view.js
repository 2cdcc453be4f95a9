async function show(root, data) { root.replaceChildren(`${data.totals.records} records`); }
