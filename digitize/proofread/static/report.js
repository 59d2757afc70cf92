// Addresses, keys, and the two calls that the data scripts make.
// Names and recognised text only ever enter the page as text nodes.
"use strict";

const UNSURE = 0.9;
const byId = (id) => document.getElementById(id);
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
const addressOf = (doc, page) => `#${doc.key}/${page.number ?? 0}`;
const showPage = (page) => proof.show(page);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function say(id, text) {
  Object.assign(byId(id), { hidden: !text, textContent: text ?? "" });
}

function showDocuments({ documents, problems }) {
  overview.load(documents);
  const current = () => documents.find((doc) => location.hash.startsWith(`#${doc.key}/`));
  const route = () => {
    const doc = current();
    byId("overview").hidden = Boolean(doc);
    byId("proof").hidden = byId("paging").hidden = !doc;
    byId("title").textContent = doc?.source ?? "Documents";
    document.title = `${byId("title").textContent} – digitize`;
    say("saved", null);
    if (!doc) return overview.show();
    proof.open(doc, doc.pages.find((page) => addressOf(doc, page) === location.hash) ?? doc.pages[0], problems[doc.key]);
  };
  window.onhashchange = route;
  byId("number").onchange = () => (location.hash = addressOf(current(), { number: byId("number").value }));
  byId("filter").oninput = () => overview.show();
  byId("more").onclick = () => overview.show((overview.shown += ROWS_AT_ONCE));
  byId("save").onclick = () => corrections.save();
  corrections.keep(corrections.all());
  route();
}

const KEYS = {
  arrowdown: () => proof.move(1),
  arrowup: () => proof.move(-1),
  arrowleft: () => byId("previous").click(),
  arrowright: () => byId("next").click(),
  keyu: () => proof.move(1, (item) => item.querySelector(".unsure")),
  keyz: () => byId("frame").classList.toggle("zoomed"),
  keys: () => corrections.save(),
};

// By the key's place, so that the shortcuts work with a Devanagari keyboard layout too.
document.onkeydown = (event) => {
  const action = KEYS[event.code.toLowerCase()];
  if (!action || byId("proof").hidden || event.target.matches("input") || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  action();
};
