import { draw } from "../plot.js";
import { getJson } from "../site.js";

const byId = (id) => document.getElementById(id);
const line = (x, y, name, colour, more = {}) => ({ x, y, name, mode: "lines", line: { color: `var(--series-${colour})`, width: 1.5 }, ...more });
const titled = (text, more = {}) => ({ title: { text, standoff: 6 }, ...more });
const FIXED = { dragmode: false };
// The colours that the image method is shown.
const JET = [[0, "#000080"], [0.125, "#00f"], [0.375, "#0ff"], [0.625, "#ff0"], [0.875, "#f00"], [1, "#800000"]];

function waveform({ phases, events }) {
  const several = phases.length > 1;
  const traces = phases.flatMap(({ voltage_v: volts, current_a: amperes }, at) => {
    const phase = { legendgroup: at, name: `Phase ${"ABC"[at]}` };
    return [
      line(volts.time_s, volts.values, "", several ? at + 1 : 3, { ...phase, yaxis: "y2", showlegend: false, hovertemplate: "%{y:.1f} V at %{x:.4f} s<extra></extra>" }),
      line(amperes.time_s, amperes.values, "", at + 1, { ...phase, showlegend: several, hovertemplate: "%{y:.3f} A at %{x:.4f} s<extra></extra>" }),
    ];
  });
  for (const trace of traces) trace.line.width = 1;
  draw(byId("waveform"), traces, {
    xaxis: titled("Seconds"),
    yaxis: titled("Current (A)", { domain: [0, 0.66], fixedrange: true }),
    yaxis2: titled("Voltage (V)", { domain: [0.72, 1], fixedrange: true }),
    shapes: events.map(({ at_s }) => ({ type: "line", x0: at_s, x1: at_s, yref: "paper", y0: 0, y1: 1, line: { color: "var(--series-4)", width: 2, dash: "dot" } })),
    annotations: events.map(({ at_s, direction }) => ({ x: at_s, yref: "paper", y: 0.69, yanchor: "middle", xanchor: "left", text: direction, showarrow: false, font: { color: "var(--series-4)" } })),
  });
}

function cycleFigures(cycle) {
  const closed = (values) => [...values, values[0]];
  draw(byId("trajectory"), [line(closed(cycle.voltage_v), closed(cycle.current_a), "", 1, { hovertemplate: "%{x:.0f} V, %{y:.3f} A<extra></extra>" })],
    { ...FIXED, xaxis: titled("Voltage (V)"), yaxis: titled("Current (A)") });
  draw(byId("fryze"), [
    line(cycle.time_ms, cycle.current_a, "Whole", 6),
    line(cycle.time_ms, cycle.active_a, "Active", 1),
    line(cycle.time_ms, cycle.non_active_a, "Non-active", 2),
  ], { ...FIXED, hovermode: "x unified", xaxis: titled("Milliseconds", { hoverformat: ".1f" }), yaxis: titled("Current (A)", { hoverformat: ".3f" }) });
  draw(byId("harmonics"), [{ type: "bar", x: cycle.harmonic_order, y: cycle.harmonic_a, hovertemplate: "Harmonic %{x}: %{y:.3f} A<extra></extra>" }],
    { ...FIXED, xaxis: titled("Harmonic", { tick0: 1, dtick: 2 }), yaxis: titled("Current (A)") });
}

function angularField(figures) {
  const buttons = document.querySelectorAll("[data-field]");
  const show = (chosen) => {
    for (const button of buttons) button.setAttribute("aria-pressed", button === chosen);
    const colorbar = { thickness: 10, outlinewidth: 0 };
    draw(byId("field"), [{ type: "heatmap", z: figures[chosen.dataset.field], zmin: -1, zmax: 1, zsmooth: "best", colorscale: JET, colorbar, hoverinfo: "skip" }],
      { ...FIXED, xaxis: { visible: false, constrain: "domain" }, yaxis: { visible: false, autorange: "reversed", scaleanchor: "x", constrain: "domain" } });
  };
  for (const button of buttons) button.addEventListener("click", () => show(button));
  show(buttons[0]);
}

try {
  const figures = await getJson(byId("figures").dataset.url);
  const number = (value) => value.toLocaleString("en", { maximumSignificantDigits: 4 });
  byId("recording").textContent = `${number(figures.duration_s)} s at ${number(figures.rate_hz / 1000)} kHz, on ${number(figures.mains_hz)} Hz mains. Drag to zoom; double-click to go back.`;
  waveform(figures);
  cycleFigures(figures.cycle);
  angularField(figures);
} catch (error) {
  byId("recording").textContent = `The figures could not be loaded. ${error.message}`;
}
