// A chain's atoms, from the values of structure.py.

const ATOM_NAMES = ["N", "CA", "C", "O"];

function summed(steps) {
  let sum = 0;
  return steps.map((step) => (sum += step));
}

function readChain(structure) {
  const [xs, ys, zs] = structure.axes.map(summed);
  const atoms = xs.map((x, i) => [x / 10, ys[i] / 10, zs[i] / 10]);
  return {
    ...structure,
    atoms,
    ca: atoms.filter((_, i) => ATOM_NAMES[i % 4] === "CA"),
    missing: new Set(structure.missing),
    /** The residues after which the chain is broken. */
    breaks: new Set(structure.breaks),
    /** Each residue's index in the sequence, or -1. */
    positions: summed(structure.positions),
  };
}

/** PDB text, from which 3Dmol works out helices and strands. The B column holds the residue's index. */
function pdbText({ atoms, missing, breaks }) {
  let piece = 0;
  return atoms
    .map((point, i) => {
      const [residue, name] = [i >> 2, ATOM_NAMES[i % 4]];
      if (name === "N" && breaks.has(residue - 1)) piece++;
      const pad = (value, width) => String(value).padStart(width);
      const place = point.map((value) => pad(value.toFixed(3), 8)).join("");
      const number = pad((residue + piece) % 10_000, 4); // a skipped number ends the ribbon
      return missing.has(i)
        ? ""
        : `ATOM  ${pad(i + 1, 5)}  ${name.padEnd(3)} ALA A${number}    ${place}  1.00${pad(residue, 6)}           ${name[0]}\n`;
    })
    .join("");
}
