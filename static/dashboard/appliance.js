// The scatter and the heat map, which follow the timeline once they have been scrolled to.

import { draw } from "../plot.js";
import { markers, CATEGORIES, showKey, watts } from "./categories.js";
import { choice, loader } from "./loading.js";
import { settings, show, time, view } from "./timeline.js";

const [timeline, scatter, heatmap] = ["timeline", "scatter", "heatmap"].map((id) => document.getElementById(id));
const still = { fixedrange: true };
let minutes = "true";
let midnights = null;

const scatterStatus = document.getElementById("scatter-status");
const loadScatter = scatter && loader(scatter.dataset.url, scatterStatus, async ({ start, end, points }) => {
  const keys = Object.keys(CATEGORIES);
  const traces = keys.map((key) => {
    const { x, y } = points[key];
    return markers(key, { x, y, cliponaxis: false, text: x.map((at, n) => `${time.full(at)}<br><b>${watts(y[n])}</b>, ${CATEGORIES[key].name}`) });
  });
  await draw(scatter, traces, {
    showlegend: false,
    dragmode: false,
    xaxis: { ...time.axis(start, end, scatter.clientWidth), ...still, showgrid: false },
    yaxis: { ...still, rangemode: "tozero", ticksuffix: " W", tickformat: ",~f" },
  });
  showKey(document.getElementById("scatter-key"), keys.filter((key) => key !== "disputed" || points[key].x.length));
  scatterStatus.textContent = [
    start > view.start + 60 ? `The last ${minutes ? "week" : "day"} of the timeline's period,` : "The timeline's period,",
    `as labelled by the ${view.cnn ? "CNN" : "rules"}.`,
    minutes ? "Each point is a minute's mean power." : "",
  ].join(" ");
});

const loadHeatmap = heatmap && loader(heatmap.dataset.url, document.getElementById("heatmap-status"), async (data) => {
  const first = !midnights;
  midnights = data.midnights;
  const hours = [0, 6, 12, 18];
  const trace = {
    type: "heatmap",
    x: data.days,
    z: data.mean_w,
    zmin: Math.min(0, ...data.mean_w.flat()),
    zmax: Math.max(1, ...data.mean_w.flat()),
    ygap: 1,
    xgap: data.days.length < 70 ? 1 : 0,
    colorscale: [[0, "var(--accent-soft)"], [0.45, "var(--series-1)"], [1, "var(--ink)"]],
    colorbar: { thickness: 8, outlinewidth: 0, ticksuffix: " W", tickformat: ",~f", xpad: 4 },
    hoverongaps: false,
    hovertemplate: "%{x|%a %-d %b %Y}, %{y}:00<br><b>%{z:,.1~f} W</b><extra></extra>",
  };
  const everyDay = data.days.length < 5 ? { dtick: 86400000 } : { nticks: 6 };
  await draw(heatmap, [trace], {
    dragmode: false,
    xaxis: { ...still, ...everyDay, type: "date", showgrid: false, tickformat: "%-d %b", tickangle: 0 },
    yaxis: { ...still, autorange: "reversed", showgrid: false, tickvals: hours, ticktext: hours.map((hour) => `${hour}:00`) },
  });
  if (!first) return;
  heatmap.on("plotly_click", ({ points: [{ pointIndex: [, day] }] }) => {
    show(midnights[day], midnights[day + 1]);
    timeline.scrollIntoView({ block: "center" });
  });
});

function followScatter() {
  const end = view.start < settings.known[1] ? Math.min(view.end, settings.known[1]) : view.end;
  loadScatter({ ...view, end, minutes });
}

function followHeatmap() {
  const [first, last] = settings.known;
  const looking = Math.min(Math.max(view.end, first + 1), last);
  if (midnights && midnights[0] < looking && looking <= midnights.at(-1)) return;
  loadHeatmap({ start: first, end: Math.min(last, looking + 180 * 86400) });
}

for (const [element, follow] of [[scatter, followScatter], [heatmap, followHeatmap]].filter(([shown]) => shown)) {
  const watcher = new IntersectionObserver((entries) => {
    if (!entries.some((entry) => entry.isIntersecting)) return;
    watcher.disconnect();
    timeline.addEventListener("view", follow);
    if (timeline.dataset.step) follow();
  }, { rootMargin: "300px" });
  watcher.observe(element);
}
choice("minutes", (chosen) => {
  minutes = chosen;
  followScatter();
});
