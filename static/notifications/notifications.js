// Shows, and sends, only the fields of the chosen medium.

const choice = document.getElementById("id_by");

function show() {
  for (const fields of choice.form.querySelectorAll("[data-medium]")) {
    fields.hidden = fields.disabled = !choice.value.startsWith(`${fields.dataset.medium}:`);
  }
}

choice.addEventListener("change", show);
addEventListener("pageshow", show); // A browser restores the choice on going back.
document.querySelector(".errorlist")?.scrollIntoView({ block: "center" });
