import { draw } from "../plot.js";

const compared = JSON.parse(document.getElementById("compared").textContent);
const titled = (text, more = {}) => ({ title: { text, standoff: 6 }, ...more });
const capitalised = (words) => words[0].toUpperCase() + words.slice(1);

/** The page has an element only for the figures that the comparison gave. */
function figure(id, traces, layout) {
  const element = document.getElementById(id);
  if (element) draw(element, traces(), { dragmode: false, ...layout });
}

const DASHES = ["solid", "dot", "dash", "dashdot"];
figure(
  "neighbours",
  () => Object.entries(compared.knn_by_k.macro_f1).map(([name, y], at) => ({ name: capitalised(name), x: compared.knn_by_k.k, y, line: { dash: DASHES[at] } })),
  { hovermode: "x unified", xaxis: titled("Neighbours (K)"), yaxis: titled("Macro-F1", { hoverformat: ".3f", autorangeoptions: { clipmin: 0, maxallowed: 1.02 } }) },
);
figure(
  "generations",
  () => Object.entries(compared.ga_curve).map(([name, y]) => ({ name: capitalised(name), y, mode: "lines" })),
  { hovermode: "x unified", xaxis: titled("Generation"), yaxis: titled("Error", { hoverformat: ".4f", exponentformat: "power" }) },
);
figure(
  "ranking",
  () => [true, false].map((kept) => {
    const features = compared.feature_ranking.filter((feature) => feature.selected === kept);
    const marker = { color: kept ? "var(--series-1)" : "var(--control)" };
    return { type: "bar", name: kept ? "Kept" : "Dropped", marker, x: features.map((each) => each.name.replaceAll("_", " ")), y: features.map((each) => each.importance) };
  }),
  { barmode: "overlay", xaxis: { type: "category", tickangle: -60 }, yaxis: titled("Importance", { hoverformat: ".3f" }) },
);
