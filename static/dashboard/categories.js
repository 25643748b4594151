// The five categories, the mark of a harmless excess, and that of a disagreement. Each has a shape as well as a colour.

export const CATEGORIES = {
  good: { name: "Normal", symbol: "circle", glyph: "●", color: "var(--series-1)", size: 4 },
  vacancy: { name: "On with nobody there", symbol: "square", glyph: "■", color: "var(--series-2)", size: 6 },
  overload: { name: "Too much or too long", symbol: "diamond", glyph: "◆", color: "var(--series-4)", size: 7 },
  switch_on: { name: "Switched on", symbol: "triangle-up", glyph: "▲", color: "var(--series-3)", size: 8 },
  switch_off: { name: "Switched off", symbol: "triangle-down", glyph: "▼", color: "var(--series-5)", size: 8 },
  minor: { name: "Over a limit, too little for an alert", symbol: "diamond-open", glyph: "◇", color: "var(--muted)", size: 6 },
  disputed: { name: "Rules and CNN differ", symbol: "x", glyph: "✕", color: "var(--ink)", size: 7 },
};

export function markers(key, points) {
  const { name, symbol, color, size } = CATEGORIES[key];
  return { name, mode: "markers", marker: { symbol, color, size }, hoverinfo: "text", ...points };
}

/** Each entry is a category's key, or a swatch's class in dashboard.css with its name. */
export function showKey(element, entries) {
  element.replaceChildren(
    ...entries.map((entry) => {
      const category = CATEGORIES[entry];
      const sign = document.createElement(category ? "b" : "i");
      if (category) [sign.textContent, sign.style.color] = [category.glyph, category.color];
      else sign.className = entry[0];
      const item = document.createElement("span");
      item.append(sign, category?.name ?? entry[1]);
      return item;
    }),
  );
}

export function watts(value) {
  return `${value.toLocaleString("en-GB", { maximumFractionDigits: Math.abs(value) < 100 ? 1 : 0 })} W`;
}
