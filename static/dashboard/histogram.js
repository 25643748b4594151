// Time spent at each power, with the limits drawn over it. They follow the form as it is typed in.

import { draw } from "../plot.js";
import { watts } from "./categories.js";
import { duration } from "./clock.js";

const data = JSON.parse(document.getElementById("histogram-data").textContent);
const limits = { ...data.limits };
// Both axes are logarithmic. Power is placed by hand, so that the bars are equally wide.
const place = (w) => Math.log10(Math.max(w, 1));
const TIMES = [[1, "1 s"], [60, "1 min"], [3600, "1 h"], [86400, "1 day"], [2592000, "30 days"]];

function show() {
  const { edges_w: edges, seconds } = data;
  const lines = [
    ["Standby up to", limits.standby_max_w, "var(--muted)", "dot"],
    ["On from", limits.active_min_w, "var(--series-3)", "dash"],
    ["Too much from", limits.active_max_w && limits.active_max_w * data.overload_share, "var(--error)", "solid"],
  ].filter(([, w]) => w !== null);
  const right = Math.max(place(edges.at(-1)), ...lines.map(([, w]) => place(w))) + 0.15;
  const ticks = [0, 1, 2, 3, 4, 5, 6].flatMap((power) => (innerWidth > 640 ? [1, 2, 5] : [1]).map((n) => n * 10 ** power));
  const bars = {
    type: "bar",
    x: seconds.map((_, n) => (place(edges[n]) + place(edges[n + 1])) / 2),
    y: seconds.map((each) => each || null),
    marker: { color: "var(--series-1)" },
    hoverinfo: "text",
    hovertext: seconds.map((each, n) => `${n ? `${watts(edges[n])} to` : "Up to"} ${watts(edges[n + 1])}: <b>${duration(each)}</b>`),
  };
  draw(document.getElementById("histogram"), [bars], {
    dragmode: false,
    bargap: 0.12,
    xaxis: { fixedrange: true, range: [-0.02, right], tickvals: ticks.map(place), ticktext: ticks.map((w) => (w > 1 ? "" : "≤ ") + watts(w)), tickangle: 0 },
    yaxis: {
      fixedrange: true, type: "log", domain: [0, 0.78], range: [-0.3, place(Math.max(...seconds)) + 0.2],
      tickvals: TIMES.map(([s]) => s), ticktext: TIMES.map(([, name]) => name),
    },
    shapes: lines.map(([, w, color, dash], n) => ({
      type: "line", x0: place(w), x1: place(w), yref: "paper", y0: 0, y1: 0.86 + 0.07 * n, line: { color, dash, width: 2 },
    })),
    annotations: lines.map(([name, w, color], n) => ({
      text: `${name} ${watts(w)}`, x: place(w), xanchor: place(w) < 0.3 * right ? "left" : "right",
      yref: "paper", y: 0.86 + 0.07 * n, yanchor: "top", showarrow: false, font: { color }, bgcolor: "var(--surface)",
      xshift: place(w) < 0.3 * right ? 2 : -2,
    })),
  });
}

document.getElementById("settings")?.addEventListener("input", ({ target: { name, valueAsNumber } }) => {
  if (!(name in limits)) return;
  limits[name] = valueAsNumber >= 0 ? valueAsNumber : data.learned[name];
  show();
});
show();
