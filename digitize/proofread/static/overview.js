// The list of documents: failures first, then the least confident.
"use strict";

const ROWS_AT_ONCE = 200;
const MOST_NOTES = 3;

const overview = {
  documents: [],
  shown: ROWS_AT_ONCE,

  load(documents) {
    for (const doc of documents) {
      doc.pages = doc.pages.map(([number, status, confidence, error]) => ({ number, status, confidence, error }));
      const having = (status) => doc.pages.filter((page) => page.status === status);
      [doc.failed, doc.empty, doc.read] = ["failed", "no_text", "ok"].map(having);
      doc.confidence = doc.read.length ? doc.read.reduce((sum, page) => sum + page.confidence, 0) / doc.read.length : null;
    }
    const urgency = (doc) => (doc.failed.length ? -2 : doc.empty.length ? -1 : (doc.confidence ?? 1));
    this.documents = documents.sort((a, b) => urgency(a) - urgency(b));
    const total = (part) => documents.reduce((sum, doc) => sum + doc[part].length, 0);
    const totals = { Documents: documents.length, Pages: total("pages"), Failed: total("failed"), "Ink but no text": total("empty") };
    for (const [name, count] of Object.entries(totals)) {
      const figure = element("dd", { className: name === "Failed" && count ? "failed" : "" }, count.toLocaleString());
      byId("totals").append(element("div", {}, element("dt", {}, name), figure));
    }
  },

  show() {
    const wanted = byId("filter").value.normalize().toLowerCase();
    const matching = this.documents.filter((doc) => doc.source.normalize().toLowerCase().includes(wanted));
    byId("documents").replaceChildren(...matching.slice(0, this.shown).map((doc) => this.row(doc)));
    byId("more").hidden = matching.length <= this.shown;
    byId("more").textContent = `Show more (${(matching.length - this.shown).toLocaleString()} left)`;
  },

  row(doc) {
    const link = (page, text, className = "") => element("a", { href: addressOf(doc, page), className }, text);
    const named = (page) => (page.number ? `Page ${page.number}: ` : "");
    const weakest = doc.read.reduce((a, b) => (b.confidence < a.confidence ? b : a), doc.read[0]);
    const notes = [
      ...doc.failed.map((page) => [page, named(page) + page.error, "failed"]),
      ...doc.empty.map((page) => [page, `${named(page)}ink but no text`]),
      ...(doc.read.length > 1 && weakest.confidence < UNSURE ? [[weakest, `${named(weakest)}least confident`]] : []),
    ];
    const rest = notes.length > MOST_NOTES ? `and ${notes.length - MOST_NOTES} more` : "";
    const meter = element("meter", { value: doc.confidence ?? 0, low: 0.7, high: UNSURE, optimum: 1 });
    return element("tr", {},
      element("td", {}, link(doc.pages[0], doc.source)),
      element("td", { className: "figure" }, String(doc.pages.length)),
      element("td", {}, ...(doc.confidence === null ? [] : [meter, `${Math.round(100 * doc.confidence)}%`])),
      element("td", {}, ...notes.slice(0, MOST_NOTES).map((note) => link(...note)), rest));
  },
};
