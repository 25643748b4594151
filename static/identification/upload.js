const form = document.getElementById("upload");
const files = form.elements.files;

files.addEventListener("change", () => {
  const most = Number(files.dataset.most) || Infinity;
  files.setCustomValidity(files.files.length > most ? `Put more than ${most} files in a ZIP file, and choose that.` : "");
  files.reportValidity();
});

function showSending(sending) {
  form.querySelector("button").disabled = sending;
  form.querySelector("[role=status]").textContent = sending ? "Sending the files…" : "";
}

form.addEventListener("submit", () => showSending(true));
addEventListener("pageshow", () => showSending(false));
