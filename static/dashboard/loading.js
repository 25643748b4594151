// Fetching a plot's data, and the buttons that choose what it shows.

import { getJson } from "../site.js";

/** A function that fetches and then shows. A newer call cancels an older one, so a slow answer never wins. */
export function loader(url, status, show) {
  let latest;
  return async (query) => {
    latest?.abort();
    const { signal } = (latest = new AbortController());
    let data;
    try {
      data = await getJson(`${url}?${new URLSearchParams(query)}`, signal);
    } catch {
      if (!signal.aborted) status.textContent = "The readings could not be loaded. Reload the page to try again.";
      return;
    }
    await show(data);
  };
}

/** Of the buttons with a data attribute, show the one with this value as pressed. */
export function press(name, value) {
  for (const button of document.querySelectorAll(`[data-${name}]`)) button.setAttribute("aria-pressed", button.dataset[name] === value);
}

/** Of the buttons with a data attribute, one is pressed at a time. `chosen` gets its value. */
export function choice(name, chosen) {
  for (const button of document.querySelectorAll(`[data-${name}]`)) {
    button.addEventListener("click", () => {
      press(name, button.dataset[name]);
      chosen(button.dataset[name]);
    });
  }
}
