// Keeps the state of the connection current without a reload, which would lose what is being typed.
const state = document.getElementById("hub-state");

async function update() {
  const reply = document.hidden ? null : await fetch(location.href).catch(() => null);
  const fresh = reply?.ok && new DOMParser().parseFromString(await reply.text(), "text/html").getElementById(state.id);
  if (fresh && !fresh.isEqualNode(state)) state.replaceChildren(...fresh.childNodes);
  setTimeout(update, 2000);
}

if (state) setTimeout(update, 1000);
