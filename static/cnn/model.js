// Follows trainings, whoever starts them, and leaves the rest of the page as it is.

import { draw } from "../plot.js";
import { poll } from "../site.js";

function drawCurve() {
  const element = document.getElementById("curve-plot");
  if (!element) return;
  const { data, layout } = JSON.parse(document.getElementById("curve").textContent);
  draw(element, data, layout);
}

drawCurve();

let idleTurns = 0;
poll(1, async () => {
  if (!document.getElementById("training") && ++idleTurns % 3) return;
  const response = await fetch(location.href);
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  const [shown, next] = [document, fresh].map((page) => page.getElementById("model"));
  if (!next) return;
  if (next.dataset.state !== shown.dataset.state) {
    shown.replaceWith(next);
    drawCurve();
  } else if (next.querySelector("#training")) {
    shown.querySelector("#training progress").replaceWith(next.querySelector("#training progress"));
    shown.querySelector("#training [role=status]").textContent = next.querySelector("#training [role=status]").textContent;
  }
});
