// Okabe and Ito's colours, and scales that differ in lightness, so that any eyes can read them.

const INK = "#1c2530",
  MUTED = "#56626f",
  RULE = "#d9dfe5",
  GREY = "#b4bdc6",
  PALE = "#eef1f4";
const BLUE = "#0072b2",
  SKY = "#8ccbee",
  ORANGE = "#d55e00",
  GREEN = "#009e73",
  PURPLE = "#a8508a";

/** The colour at `share`, from 0 to 1, of evenly spaced stops. */
function blend(stops, share) {
  const at = Math.min(Math.max(share, 0), 1) * (stops.length - 1);
  const low = Math.min(Math.floor(at), stops.length - 2);
  const channel = (stop, i) => parseInt(stops[stop].slice(1 + 2 * i, 3 + 2 * i), 16);
  const mixed = [0, 1, 2].map(
    (i) => channel(low, i) + (channel(low + 1, i) - channel(low, i)) * (at - low),
  );
  return `#${mixed.map((value) => Math.round(value).toString(16).padStart(2, "0")).join("")}`;
}

function scoreColour(score) {
  return blend(["#ffffff", "#cfe3f3", "#8fbfe2", "#3f8cc5", "#0b5394"], score);
}

/** Whether marks on `scoreColour(score)` should be white. */
function isDark(score) {
  return score > 0.78;
}

/** `level` is in hundredths of the peak. The power keeps the many small shares visible. */
function importanceColour(level) {
  return blend(["#fff7e6", "#fdd08a", "#f59a3d", "#d55e00", "#8c2d04"], (level / 100) ** 0.75);
}

/** AlphaFold's own bands of pLDDT: the lower limit, the colour and the name of each. */
const CONFIDENCE_BANDS = [
  [90, "#0053d6", "≥ 90"],
  [70, "#65cbf3", "70–90"],
  [50, "#ffdb13", "50–70"],
  [-Infinity, "#ff7d45", "< 50"],
];

function confidenceColour(plddt) {
  return CONFIDENCE_BANDS.find(([limit]) => plddt >= limit)[1];
}

function positionColour(share) {
  return blend(["#440154", "#3b528b", "#21918c", "#5ec962", "#fde725"], share);
}
