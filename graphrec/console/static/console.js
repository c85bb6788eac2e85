// The pages work without this. It changes them in place, and lights up one node's paths.

const TYPING_MS = 250;
const POLL_MS = 2000;
let asking, typing, polling;

// Fetches a page, and puts its parts in place of this one's.
async function show(address, { byLink = false, polled = false } = {}) {
  asking?.abort();
  asking = new AbortController();
  clearTimeout(polling);
  document.body.classList.toggle("busy", !polled);
  let page;
  try {
    const response = await fetch(address, { signal: asking.signal });
    page = new DOMParser().parseFromString(await response.text(), "text/html");
  } catch (error) {
    if (error.name === "AbortError") return;
  }
  document.body.classList.remove("busy");
  document.getElementById("unreachable").hidden = Boolean(page);
  if (page) {
    const parts = [...document.querySelectorAll("[data-part]")];
    // Such as a page of an error, or the one for signing in.
    if (!parts.every((part) => page.getElementById(part.id))) return location.assign(address);
    for (const part of parts) renew(part, page.getElementById(part.id));
    if (byLink) takeFields(page);
    history.replaceState(null, "", page.body.dataset.address);
  }
  pollIfPending();
}

function renew(part, fresh) {
  if (part instanceof HTMLInputElement) part.value = fresh.value;
  else if (!part.isEqualNode(fresh)) part.replaceChildren(...fresh.childNodes);
}

// A link may have emptied a field. After typing, the fields are the newer ones.
function takeFields(page) {
  for (const field of document.querySelectorAll("form[data-live] input:not([type])")) {
    field.value = page.querySelector(`form[data-live] [name="${field.name}"]`).value;
  }
}

function pollIfPending() {
  if (document.querySelector("[data-pending]")) {
    polling = setTimeout(() => show(location.href, { polled: true }), POLL_MS);
  }
}

function send(form) {
  clearTimeout(typing);
  show(`${form.action}?${new URLSearchParams(new FormData(form))}`);
}

for (const form of document.querySelectorAll("form[data-live]")) {
  form.addEventListener("input", () => {
    clearTimeout(typing);
    typing = setTimeout(() => send(form), TYPING_MS);
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    send(form);
  });
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[data-live]");
  if (link && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    clearTimeout(typing);
    show(link.href, { byLink: true });
  }
});

function lightUp(event) {
  const node = event.target.closest?.("[data-node]")?.dataset.node;
  for (const own of document.querySelectorAll("[data-related]")) {
    const isAside = node !== undefined && !own.dataset.related.split(" ").includes(node);
    own.classList.toggle("aside", isAside);
  }
}
document.addEventListener("pointerover", lightUp);
document.addEventListener("focusin", lightUp);

pollIfPending();
