// Offers the browser's time zone where none is chosen yet.
const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
for (const select of document.querySelectorAll("select[data-browser-zone]")) {
  if (!select.value && [...select.options].some((option) => option.value === zone)) select.value = zone;
}
