// The timeline's traces and layout, from the server's buckets.

import { CATEGORIES, markers, watts } from "./categories.js";

const SWITCHES_UP_TO_S = 180; // in wider buckets, a fridge's switches and surges would fill their row
const MARK_PX = 10;
const ROWS = { alerts: 2.6, labels: 1.5, disputed: 0.45 };

/** The runs of consecutive buckets that pass a test, as lists of indices. */
function runs(data, test) {
  const found = [];
  data.mean.forEach((_, n) => {
    if (test(n)) found.at(-1)?.at(-1) === n - 1 ? found.at(-1).push(n) : found.push([n]);
  });
  return found;
}

/** Paths of [x, y] points as one trace, broken between them. */
function paths(list, style) {
  const points = list.flatMap((path) => [...path, [null, null]]);
  return { x: points.map(([x]) => x), y: points.map(([, y]) => y), mode: "lines", hoverinfo: "skip", ...style };
}

/** Marks that overlap would be a bar, which only its colour could tell from another. */
function spaced(buckets, apart) {
  const kept = [];
  for (const n of buckets) if (!(n - kept.at(-1) < apart)) kept.push(n);
  return kept;
}

const box = (start, end) => [[start, 0], [start, 1], [end, 1], [end, 0]];

/** A drift's few watts would not show beside the day's peaks, so its page draws only the level that rose. */
function levelOnly(data, levels, [low, high]) {
  const level = (w) => levels.map((value) => (value === null ? null : w));
  return { ...data, min: levels, mean: levels, max: levels, export: null, expected: { low: level(low), high: level(high) } };
}

export function figure(fetched, { limits, drift }, time, widthPx) {
  const resting = drift && fetched.expected?.resting;
  const levels = drift?.means_only ? fetched.mean : resting;
  const data = levels ? levelOnly(fetched, levels, drift.band_w) : fetched;
  const { edges } = data;
  const known = (n) => data.mean[n] !== null;
  const away = (n) => Boolean(data.away?.[n]);
  const middle = (n) => (edges[n] + edges[n + 1]) / 2;
  const steps = (run, values) => run.flatMap((n) => [[edges[n], values[n]], [edges[n + 1], values[n]]]);
  // A run of the line also rises or falls to meet the next, which may be drawn in the other style.
  const joined = (run) => [...steps(run, data.mean), [edges[run.at(-1) + 1], data.mean[run.at(-1) + 1] ?? null]];
  const line = (test, dash) =>
    paths(runs(data, (n) => known(n) && test(n)).map(joined), { line: { color: "var(--series-1)", width: 1.5, dash } });
  const { expected = {} } = data;
  const given = (values) => (values ? runs(data, (n) => values[n] !== null) : []);
  const band = given(expected.low);
  // Each with its swatch in the key, its name and its colour.
  const others = [
    ["used", "Used by the whole home", expected.used, "var(--ink)"],
    ["resting", "Always on", expected.resting, "var(--series-2)"],
    ["export", "Exported", data.export, "var(--series-5)"],
  ].filter(([, , values]) => given(values).length);
  const area = { fill: "toself", mode: "none" };
  const stepS = edges[Math.min(2, edges.length - 1)] - edges[Math.min(1, edges.length - 2)];
  const shown = runs(data, known).flat();
  const absences = runs(data, away);
  const spread = shown.some((n) => data.max[n] > data.min[n]);
  const reading = (n) => {
    if (!limits) return data.max[n] ? "Somebody there" : "Nobody there";
    const range = data.max[n] > data.min[n] ? ` (${watts(data.min[n])} to ${watts(data.max[n])})` : "";
    const more = others.filter(([, , values]) => values[n] !== null).map(([, name, values]) => `${name}: ${watts(Math.abs(values[n]))}`);
    if (expected.low?.[n] != null) more.push(`Expected: ${watts(expected.low[n])} to ${watts(expected.high[n])}`);
    return [`<b>${watts(data.mean[n])}</b>${range}${away(n) ? ", nobody there" : ""}`, ...more].join("<br>");
  };

  const marked = Object.entries({ ...data.labels, disputed: data.disputed ?? [] }).filter(
    ([key, found]) => found.length && (stepS <= SWITCHES_UP_TO_S || !(key.startsWith("switch") || key === "minor")),
  );
  const traces = [
    paths(absences.map((run) => box(edges[run[0]], edges[run.at(-1) + 1])), {
      ...area,
      fillpattern: { shape: "/", size: 7, solidity: 0.12, fgcolor: "var(--control)", fgopacity: 0.6, bgcolor: "rgba(0,0,0,0)" },
    }),
    paths(data.alerts.map((alert) => box(alert.start, alert.end)), { ...area, fillcolor: "var(--error)", opacity: 0.13 }),
    ...(band.length ? [paths(band.map((run) => [...steps(run, expected.high), ...steps(run, expected.low).reverse()]), {
      ...area, name: "expected", yaxis: "y2", fillcolor: "var(--series-3)", opacity: 0.3,
    })] : []),
    paths(runs(data, known).map((run) => [...steps(run, data.max), ...steps(run, data.min).reverse()]), {
      name: "range", yaxis: "y2", fill: "toself", fillcolor: "var(--series-1)", opacity: 0.28, line: { width: 0.5, color: "var(--series-1)" },
    }),
    { ...line((n) => !away(n), "solid"), name: "home", yaxis: "y2" },
    { ...line(away, "4px,3px"), name: "away", yaxis: "y2" },
    ...others.map(([name, , values, color]) =>
      paths(given(values).map((run) => steps(run, values)), { name, yaxis: "y2", line: { color, width: name === "resting" ? 2 : 1 } })),
    {
      name: "readings", yaxis: "y2", x: shown.map(middle), y: shown.map((n) => data.mean[n]), mode: "lines", opacity: 0,
      hoverinfo: "text", text: shown.map((n) => `${time.full(edges[n])}<br>${reading(n)}`),
    },
    ...marked.map(([key, found]) => {
      const x = spaced(found, (MARK_PX * edges.length) / widthPx).map(middle);
      return markers(key, { yaxis: "y3", x, y: x.map(() => ROWS[key] ?? ROWS.labels), text: CATEGORIES[key].name });
    }),
    alertMarks(data, time),
  ];

  const lines = [
    ["overload", "Too much from", limits?.overload_w, "var(--error)", "8px,4px"],
    ["active", "On from", limits?.active_min_w, "var(--muted)", "8px,4px"],
    ["standby", "Standby up to", limits?.standby_max_w, "var(--muted)", "2px,2px"],
  ].filter(([, , w]) => w && !drift?.means_only);
  const top = Math.max(1, ...shown.map((n) => data.max[n]), ...(expected.used ?? []), ...(expected.high ?? []));
  // A limit far above every reading would flatten them.
  const ceiling = (levels && drift.ceiling_w) || Math.max(top, ...lines.map(([, , w]) => w).filter((w) => w < 3 * top || w === limits.active_min_w));
  const floor = Math.min(0, ...shown.map((n) => data.min[n]), ...(data.export ?? []));
  const rule = (w, color, dash) => ({ type: "line", xref: "paper", x0: 0, x1: 1, yref: "y2", y0: w, y1: w, line: { color, width: 1, dash } });
  const rows = [["Alerts", ROWS.alerts], ["Labels", ROWS.labels], ["Differ", ROWS.disputed]].slice(0, !data.labels ? 1 : data.cnn_labelled ? 3 : 2);
  const domain = [0, 0.97 - 0.06 * rows.length];
  const layout = {
    showlegend: false,
    hovermode: "x",
    yaxis: { domain, range: [0, 1], visible: false, fixedrange: true },
    yaxis2: {
      overlaying: "y", side: "left", fixedrange: true, range: [floor - 0.02 * (ceiling - floor), 1.1 * ceiling],
      ...(limits ? { tickmode: "auto", nticks: 7, ticksuffix: " W", tickformat: ",~f" } : { tickvals: [0, 1], ticktext: ["Nobody", "Somebody"] }),
    },
    yaxis3: {
      domain: [domain[1] + 0.02, 1], range: [rows.at(-1)[1] - 0.55, 3.1], fixedrange: true,
      tickvals: rows.map(([, y]) => y), ticktext: rows.map(([name]) => name), tickfont: { size: 11 },
    },
    shapes: lines.map(([, , ...line]) => rule(...line)),
  };
  const key = [
    limits && ["home", resting ? "Always on" : limits.estimated ? "Estimated power" : stepS > 1 ? "Average power" : "Power"],
    limits && spread && ["range", "Lowest to highest"],
    band.length && ["expected", "Expected"],
    ...others.map(([style, name]) => [`home ${style}`, name]),
    absences.length && ["away", "Nobody there"],
    data.alerts.length && ["alert", "Alert"],
    ...lines.map(([style, name, w]) => [`limit ${style}`, `${name} ${watts(w)}`]),
    ...marked.map(([category]) => category),
  ].filter(Boolean);
  return { traces, layout, key, stepS, empty: !shown.length };
}

/** A bar for each alert, with a mark at its middle so that a short one is seen in a long view. */
function alertMarks({ alerts, edges }, time) {
  const inView = (at) => Math.min(Math.max(at, edges[0]), edges.at(-1));
  const each = (values) => alerts.flatMap(values);
  const middle = ({ start, end }) => (inView(start) + inView(end)) / 2;
  return {
    name: "alerts",
    yaxis: "y3",
    mode: "lines+markers",
    // With no points at all, Plotly would leave the row's axis out.
    x: [null, ...each((alert) => [alert.start, middle(alert), alert.end, null])],
    y: [null, ...each(() => [ROWS.alerts, ROWS.alerts, ROWS.alerts, null])],
    line: { color: "var(--error)", width: 4 },
    marker: { color: "var(--error)", size: [0, ...each(() => [0, 10, 0, 0])], opacity: 1, line: { width: 0 } },
    hoverinfo: "text",
    text: ["", ...each((alert) => Array(4).fill(`<b>${alert.kind}</b><br>${time.full(alert.start)}`))],
    customdata: ["", ...each((alert) => Array(4).fill(alert.url))],
  };
}
