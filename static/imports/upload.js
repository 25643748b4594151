// Shows that a large file is on its way, and keeps it from being sent twice.
const form = document.getElementById("upload");
const busy = (sending) => {
  form.querySelector("progress").hidden = !sending;
  form.querySelector("button").disabled = sending;
};
form.addEventListener("submit", () => busy(true));
addEventListener("pageshow", () => busy(false));
