// The scatter and the heat map, which follow the timeline once they have been scrolled to.

import { draw } from "../plot.js";
import { markers, CATEGORIES, showKey, watts } from "./categories.js";
import { choice, loader, press } from "./loading.js";
import { settings, show, time, view } from "./timeline.js";

const [timeline, scatter, heatmap] = ["timeline", "scatter", "heatmap"].map((id) => document.getElementById(id));
const still = { fixedrange: true };
const SECONDS_UP_TO_S = 6 * 3600; // in a shorter view, minutes would be too few to fill the plot
let minutes = "true";
let stepChosenFor = null; // the length of the view in which the visitor overruled that
let map = null;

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
  showKey(document.getElementById("scatter-key"), keys.filter((key) => !["minor", "disputed"].includes(key) || points[key].x.length));
  scatterStatus.textContent = [
    start > view.start + 60 ? `The last ${minutes ? "week" : "day"} of the timeline's period,` : "The timeline's period,",
    `as labelled by the ${view.cnn ? "CNN" : "rules"}.`,
    minutes ? "Each point is a minute's average." : "",
  ].join(" ");
});

const loadHeatmap = heatmap && loader(heatmap.dataset.url, document.getElementById("heatmap-status"), async (data) => {
  const first = !map;
  map = data;
  await drawHeatmap(data);
  if (!first) return;
  heatmap.on("plotly_click", ({ points: [{ pointIndex: [, day] }] }) => {
    show(map.midnights[day], map.midnights[day + 1]);
    timeline.scrollIntoView({ block: "center" });
  });
});

/** An outline round the days that the timeline shows, or round its hours if they are of one day. */
function periodInView({ days, midnights }) {
  const inView = days.filter((_, n) => midnights[n] < view.end && midnights[n + 1] > view.start);
  if (!inView.length) return [];
  const [from, to] = inView.length > 1 ? [0, 23] : [Math.max(view.start, midnights[0]), Math.min(view.end, midnights.at(-1)) - 1].map((at) => Math.floor(time.hour(at)));
  const beside = (day, hours) => new Date(Date.parse(day) + hours * 3600_000).toISOString().slice(0, 16);
  return [{
    type: "rect", name: "in view", x0: beside(inView[0], -12), x1: beside(inView.at(-1), 12), y0: from - 0.5, y1: to + 0.5,
    line: { color: "var(--series-2)", width: 2.5 },
  }];
}

function drawHeatmap(data) {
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
  return draw(heatmap, [trace], {
    dragmode: false,
    shapes: periodInView(data),
    xaxis: { ...still, ...everyDay, type: "date", showgrid: false, tickformat: "%-d %b", tickangle: 0 },
    yaxis: { ...still, autorange: "reversed", showgrid: false, tickvals: hours, ticktext: hours.map((hour) => `${hour}:00`) },
  });
}

function followScatter() {
  const span = view.end - view.start;
  if (span !== stepChosenFor) [minutes, stepChosenFor] = [span > SECONDS_UP_TO_S ? "true" : "", null];
  press("minutes", minutes);
  const end = view.start < settings.known[1] ? Math.min(view.end, settings.known[1]) : view.end;
  loadScatter({ ...view, end, minutes });
}

function followHeatmap() {
  const [first, last] = settings.known;
  const looking = Math.min(Math.max(view.end, first + 1), last);
  if (map && map.midnights[0] < looking && looking <= map.midnights.at(-1)) drawHeatmap(map);
  else loadHeatmap({ start: first, end: Math.min(last, looking + 180 * 86400) });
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
  [minutes, stepChosenFor] = [chosen, view.end - view.start];
  followScatter();
});
