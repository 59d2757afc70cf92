// Start each part, and show what the address names.
"use strict";

function placeIn(hash) {
  const named = Object.fromEntries(new URLSearchParams(hash.slice(1)));
  return { ...named, ...Object.fromEntries(["page", "line", "from", "to"].map((name) => [name, Number(named[name] ?? 1)])) };
}

function showView(id, title) {
  for (const view of document.querySelectorAll("main")) view.hidden = view.id !== id;
  byId("paging").hidden = id !== "proof";
  byId("title").textContent = byId("title").title = title;
  document.title = `${title} – digitize`;
}

async function route() {
  const place = placeIn(location.hash);
  if (place.source) return proof.open(place);
  proof.close();
  showView(place.search ? "found" : "overview", place.search ? "Search" : "Work list");
  await (place.search ? search.open(place.search, Boolean(place.fuzzy)) : overview.open());
}

async function startWriting({ desk, who }) {
  byId("who").value = localStorage.getItem("digitize who") || who;
  byId("who").oninput = () => localStorage.setItem("digitize who", byId("who").value);
  latin.start();
  recurring.start();
  await outbox.start(desk);
  const draft = sessionStorage.getItem(DRAFT);
  if (draft) outbox.add(JSON.parse(draft));
  sessionStorage.removeItem(DRAFT);
}

(async () => {
  addEventListener("unhandledrejection", (event) => {
    toast(`That did not work: ${event.reason.message}.`);
    if (event.reason.cause || event.reason.status) event.preventDefault(); // It is no fault in the code.
  });
  document.body.classList.toggle("offline", !backend.writable);
  const hello = await backend.hello();
  for (const part of [overview, search, scan, bench, proof, keys]) part.start();
  backend.writable ? await startWriting(hello) : say("state", "Read-only copy");
  onhashchange = route;
  await route();
})();
