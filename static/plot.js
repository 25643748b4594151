// Themed Plotly figures. A page that plots has {% include "plotly.html" %} in its head block, and a module that does:
//
//   import { draw, text } from "../plot.js";
//   draw(element, [{ x, y, name: text(appliance), line: { color: "var(--series-2)" } }], { yaxis: { ticksuffix: " W" } });
//
// With no script of its own: {{ figure|json_script:"f" }} <div class="plot" data-figure="f"></div>, where
// figure is {"data": [...], "layout": {...}}. Plotly drops zone offsets, so give it times on the household's clock.

// Plotly is not waited for until there is something to draw, so that a page fetches its data meanwhile.
const loaded = window.Plotly ?? new Promise((done) => document.getElementById("plotly").addEventListener("load", done));
const dark = matchMedia("(prefers-color-scheme: dark)");
const figures = new Map();
const resizer = new ResizeObserver((entries) => {
  for (const { target } of entries) {
    if (target.clientWidth && Math.abs(target.clientWidth - target._fullLayout?.width) > 1) Plotly.Plots.resize(target);
  }
});

/** Plotly renders HTML and fills in %{...}, so anything that a user wrote passes through here. */
export function text(value) {
  return String(value).replace(/[&<>%]/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** Draw or redraw a figure. Any colour may be a token from site.css, written "var(--name)". */
export async function draw(element, data, layout = {}, config = {}) {
  await loaded;
  figures.set(element, [data, layout, config]);
  resizer.observe(element);
  const style = getComputedStyle(element);
  const axis = { gridcolor: "var(--grid)", linecolor: "var(--line)", zeroline: false, automargin: true, ticklabelstandoff: 5 };
  const theme = {
    paper_bgcolor: "rgba(0,0,0,0)",
    plot_bgcolor: "rgba(0,0,0,0)",
    font: { family: style.fontFamily, size: 12, color: "var(--muted)" },
    colorway: [1, 2, 3, 4, 5, 6].map((n) => `var(--series-${n})`),
    margin: { l: 8, r: 8, t: 8, b: 8 },
    xaxis: axis,
    yaxis: axis,
    legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom" },
    hoverlabel: { bgcolor: "var(--surface)", bordercolor: "var(--line)", font: { color: "var(--ink)" } },
  };
  return Plotly.react(element, coloured(data, style), coloured({ template: { layout: theme }, ...layout }, style), {
    displayModeBar: false,
    showSendToCloud: false,
    showTips: false,
    ...config,
  });
}

function coloured(value, style) {
  if (typeof value === "string") return value.startsWith("var(--") ? style.getPropertyValue(value.slice(4, -1)) : value;
  if (Array.isArray(value)) return value.map((item) => coloured(item, style));
  if (value?.constructor !== Object) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, coloured(item, style)]));
}

dark.addEventListener("change", () => figures.forEach((figure, element) => draw(element, ...figure)));

for (const element of document.querySelectorAll("[data-figure]")) {
  const { data, layout } = JSON.parse(document.getElementById(element.dataset.figure).textContent);
  draw(element, data, layout);
}
