// Fingers on a time axis: one drags it, two zoom it, and a vertical swipe is left to the browser, which scrolls the page.

const SLOP_PX = 8; // a tap wanders this far
const LEAST_SPREAD_PX = 24; // fingers that meet would otherwise zoom without bound

/** `preview(start, end)` follows the fingers, and `settle(start, end)` is called as the last one lifts. */
export function followFingers(element, { range, preview, settle }) {
  const fingers = new Map();
  let grip = null; // the axis and the fingers, as they were when a finger last came or went
  let moved = null;

  function measure() {
    const [a, b = a] = fingers.values();
    const spread = Math.max(Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY), LEAST_SPREAD_PX);
    return { x: (a.clientX + b.clientX) / 2, y: a.clientY, spread };
  }

  function regrip() {
    grip = fingers.size ? { ...measure(), range: moved ?? range(), area: element.querySelector(".nsewdrag").getBoundingClientRect() } : null;
  }

  // Plotly would take every touch for a drag, and keep the page from scrolling. A tap still reaches it, as a click.
  element.addEventListener("touchstart", (event) => event.stopPropagation(), { capture: true, passive: true });
  element.addEventListener("pointerdown", (event) => {
    if (event.pointerType !== "touch") return;
    fingers.set(event.pointerId, event);
    regrip();
  });
  element.addEventListener("pointermove", (event) => {
    if (!fingers.has(event.pointerId)) return;
    fingers.set(event.pointerId, event);
    const { x, spread } = measure();
    const sideways = Math.abs(x - grip.x) > SLOP_PX && Math.abs(x - grip.x) > Math.abs(event.clientY - grip.y);
    if (!moved && fingers.size === 1 && !sideways) return;
    const [start, end] = grip.range;
    const share = (at) => (at - grip.area.left) / grip.area.width;
    const span = ((end - start) * grip.spread) / spread;
    const first = start + share(grip.x) * (end - start) - share(x) * span;
    preview(...(moved = [first, first + span]));
  });
  for (const type of ["pointerup", "pointercancel"]) {
    addEventListener(type, (event) => {
      if (!fingers.delete(event.pointerId)) return;
      regrip();
      if (fingers.size || !moved) return;
      settle(...moved);
      moved = null;
    });
  }
  return { moving: () => moved !== null };
}
