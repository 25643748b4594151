// Behaviour that any page asks for with a data attribute. site.css lists them.

/** Call `step` every few seconds while the tab is in view. A failed call is simply tried again. */
export function poll(seconds, step) {
  setTimeout(async () => {
    if (!document.hidden) await step().catch(() => {});
    poll(seconds, step);
  }, 1000 * seconds);
}

export async function getJson(url, signal) {
  const response = await fetch(url, { signal, headers: { Accept: "application/json" } });
  if (!response.ok) throw new Error(`The server answered ${response.status}.`);
  return response.json();
}

for (const element of document.querySelectorAll("[data-job]")) {
  poll(0.6, async () => {
    const job = await getJson(element.dataset.job);
    if (job.state === "done" || job.state === "failed") {
      history.replaceState(null, "", location.href); // Else a page that answered a form would send it again.
      location.reload();
      await new Promise(() => {}); // Polling again would restart a slow reload.
    }
    if (job.progress) element.querySelector("progress").value = job.progress;
    if (job.stage) element.querySelector("[role=status]").textContent = job.stage;
  });
}

const POLL_S = 5;
const fetchedAt = {};

/** Fetch the page again for the regions that are due. The server is told which, and may draw only those. */
async function refreshRegions() {
  const seconds = performance.now() / 1000;
  const isDue = (region) => seconds - (fetchedAt[region.id] ?? 0) >= (region.dataset.live || POLL_S) - 1;
  const due = [...document.querySelectorAll("[data-live]")].filter(isDue);
  if (!due.length) return;
  const headers = { "Live-Region": due.map((region) => region.id).join(" ") };
  const html = await fetch(location.href, { headers, signal: AbortSignal.timeout(30_000) }).then((response) => response.text()).catch(() => "");
  const fresh = new DOMParser().parseFromString(html, "text/html");
  for (const region of due.reverse()) {
    const next = fresh.getElementById(region.id);
    region.toggleAttribute("data-lost", !next);
    if (!next) continue;
    fetchedAt[region.id] = seconds;
    const inUse = region.querySelector(":focus-visible, details[open]");
    if (!inUse && next.textContent !== region.textContent) region.replaceWith(next.cloneNode(true));
  }
}

if (document.querySelector("[data-live]")) poll(POLL_S, refreshRegions);

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm ?? event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

// The server takes the same fields from one loading of a page for a repeat. Coming back to a page that the browser kept
// in memory counts as loading it again.
addEventListener("pageshow", ({ persisted }) => {
  if (!persisted) return;
  for (const form of document.querySelectorAll("form[method=post]")) {
    form.append(Object.assign(document.createElement("input"), { type: "hidden", name: "returned_at", value: Date.now() }));
  }
});

document.addEventListener("click", async ({ target }) => {
  if (target.closest("[data-print]")) print();
  const button = target.closest("[data-copy]");
  if (!button) return;
  const source = document.getElementById(button.dataset.copy);
  getSelection().selectAllChildren(source);
  // Browsers give no clipboard to a site on plain HTTP, where the selection has to do.
  await navigator.clipboard?.writeText(source.value ?? source.textContent);
  button.textContent = navigator.clipboard ? "Copied" : "Selected: now copy it";
});
