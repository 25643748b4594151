// These pages load again by themselves when a job ends. What was typed or ticked in a form with an id outlasts that.

const KEY = "identification draft";
const saved = JSON.parse(sessionStorage.getItem(KEY));
const draft = saved?.path === location.pathname ? saved : { path: location.pathname, fields: {} };
const save = () => sessionStorage.setItem(KEY, JSON.stringify(draft));

const isTick = (field) => field.type === "checkbox";
const keyOf = (field) => [field.form.id, field.name, isTick(field) ? field.value : ""].join(" ");
const fields = [...document.querySelectorAll("input, select")].filter((field) => field.form?.id && !["hidden", "file"].includes(field.type));

for (const field of fields) {
  const property = isTick(field) ? "checked" : "value";
  if (keyOf(field) in draft.fields) {
    field[property] = draft.fields[keyOf(field)];
    field.closest("details")?.setAttribute("open", "");
    if (draft.focused === keyOf(field)) field.focus({ preventScroll: true });
  }
  field.addEventListener("input", () => {
    draft.fields[keyOf(field)] = field[property];
    draft.focused = keyOf(field);
    save();
  });
}
save();

addEventListener("submit", ({ target, defaultPrevented }) => {
  if (defaultPrevented) return;
  for (const field of fields) if (field.form === target) delete draft.fields[keyOf(field)];
  save();
});
