// The timeline of timeline.html. Each move fetches the new view at about a bucket a pixel.

import { draw } from "../plot.js";
import { poll } from "../site.js";
import { showKey } from "./categories.js";
import { clock, duration } from "./clock.js";
import { choice, loader } from "./loading.js";
import { figure } from "./timeline-figure.js";
import { followFingers } from "./touch.js";

const SHORTEST_S = 10;
const YEAR_S = 366 * 86400;

export const settings = JSON.parse(document.getElementById("timeline-settings").textContent);
export const time = clock(settings.zone);
export const view = { start: 0, end: 0, cnn: "" };

const element = document.getElementById("timeline");
const status = document.getElementById("timeline-status");
let drawn = null;
let fingers = null;

const load = loader(settings.url, status, async (data) => {
  if (fingers?.moving()) return;
  const latest = settings.known[1];
  settings.known = data.known ?? settings.known;
  if (settings.known[1] > view.end && view.start < latest && latest <= view.end) {
    return moveTo(view.start + settings.known[1] - view.end, settings.known[1]);
  }
  const fresh = JSON.stringify(data);
  if (fresh === drawn) return; // Redrawing would interrupt a drag.
  drawn = fresh;

  const { traces, layout, key, stepS, empty } = figure(data, settings, time, element.clientWidth);
  const xaxis = { ...time.axis(view.start, view.end, element.clientWidth), showgrid: false };
  await draw(element, traces, { ...layout, xaxis, dragmode: "zoom" }, { doubleClick: false });
  fingers ??= listen();
  showKey(document.getElementById("timeline-key"), key);
  if (data.cnn_labelled) document.getElementById("label-source").hidden = false;
  const totals = [data.used && `${settings.limits?.supply ? "drew" : settings.limits?.estimated ? "used an estimated" : "used"} ${data.used}`, data.fed].filter(Boolean);
  status.textContent = [
    `${time.full(view.start)} to ${time.full(view.end)}.`,
    empty ? "There are no readings in this period." : `Each step is ${stepS > 1 ? duration(stepS) : "one second"}.`,
    totals.length ? `It ${totals.join(" and ")} in this period.` : "",
    data.more_alerts ? "Only the longest alerts are drawn." : "",
    view.cnn && !data.cnn_labelled ? "The CNN has not labelled this period." : "",
  ].join(" ");
  Object.assign(element.dataset, { start: view.start, end: view.end, step: stepS });
  element.dispatchEvent(new Event("view"));
});

const refresh = () => load({ ...view, points: Math.min(Math.max(element.clientWidth - 60, 100), 1200) });

/** Move to a period, kept near the readings so that nobody gets lost in empty years. */
function moveTo(start, end) {
  const [first, last] = [Math.min(settings.known[0], settings.view[0]), Math.max(settings.known[1], settings.view[1])];
  const span = Math.round(Math.min(Math.max(end - start, SHORTEST_S), Math.max(YEAR_S, 1.2 * (last - first))));
  const [earliest, latest] = [Math.min(first - span / 2, last - span), Math.max(last - span / 2, first)];
  view.start = Math.round(Math.min(Math.max((start + end - span) / 2, earliest), latest));
  view.end = view.start + span;
  drawn = null;
  return refresh();
}

/** Move to a period that the visitor chose, and keep it in the address, so that it survives a reload and can be shared. */
export function show(start, end) {
  moveTo(start, end);
  const following = settings.live && view.end === settings.known[1];
  history.replaceState(null, "", following ? `#last=${view.end - view.start}` : `#from=${view.start}&to=${view.end}`);
}

function inAddress() {
  const asked = new URLSearchParams(location.hash.slice(1));
  const [from, to, last] = ["from", "to", "last"].map((name) => parseInt(asked.get(name)));
  const period = last ? [settings.known[1] - last, settings.known[1]] : [from, to];
  return period.every(Number.isSafeInteger) && period[0] < period[1] ? period : null;
}

function reset() {
  history.replaceState(null, "", location.pathname + location.search);
  moveTo(...settings.view);
}

/** Zoom about the middle; a view that reaches the latest reading keeps it. */
function resize(asked) {
  const span = Math.max(Math.round(asked), SHORTEST_S);
  const last = settings.known[1];
  const end = (view.start + view.end + span) / 2;
  const chosen = view.end === last || (end > last && view.end <= last) ? last : end;
  show(chosen - span, chosen);
}

function listen() {
  element.on("plotly_relayout", (change) => {
    if ("xaxis.range[0]" in change || "xaxis.range[1]" in change) show(...element.layout.xaxis.range);
  });
  element.on("plotly_click", ({ points }) => {
    const url = points.find((point) => point.customdata)?.customdata;
    if (url) location.assign(url);
  });
  let frame;
  return followFingers(element, {
    range: () => [view.start, view.end],
    preview(start, end) {
      cancelAnimationFrame(frame);
      const { range, tickvals, ticktext } = time.axis(start, end, element.clientWidth);
      frame = requestAnimationFrame(() => Plotly.relayout(element, { "xaxis.range": range, "xaxis.tickvals": tickvals, "xaxis.ticktext": ticktext }));
    },
    settle(start, end) {
      cancelAnimationFrame(frame);
      show(start, end);
    },
  });
}

document.querySelector(".controls").addEventListener("click", ({ target: { dataset } }) => {
  const span = view.end - view.start;
  if (dataset.pan) show(view.start + dataset.pan * span, view.end + dataset.pan * span);
  if (dataset.zoom) resize(dataset.zoom * span);
  if (dataset.span) resize(Number(dataset.span));
  if ("reset" in dataset) reset();
});
choice("cnn", (cnn) => {
  view.cnn = cnn;
  moveTo(view.start, view.end);
});
// Ticks and buckets depend on the width, which changes when a phone is turned.
let widthPx = element.clientWidth;
new ResizeObserver(() => {
  if (Math.abs(element.clientWidth - widthPx) < 40) return;
  widthPx = element.clientWidth;
  moveTo(view.start, view.end);
}).observe(element);
addEventListener("hashchange", () => inAddress() && moveTo(...inAddress()));

moveTo(...(inAddress() ?? settings.view));
if (settings.live) poll(5, async () => view.end >= settings.known[1] && refresh());
