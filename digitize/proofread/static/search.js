// Search the text. A hit's address names the characters that matched, which the page then marks.
"use strict";

const search = {
  ticket: tickets(),

  start() {
    const go = () => {
      const word = byId("query").value.trim();
      if (word) location.hash = addressOf({ search: word, fuzzy: byId("fuzzy").checked ? 1 : null });
    };
    byId("query").addEventListener("keydown", (event) => event.key === "Enter" && !isComposing(event) && go());
    byId("fuzzy").onchange = go;
  },

  async open(word, fuzzy) {
    const isLatest = this.ticket();
    byId("query").value = word;
    byId("fuzzy").checked = fuzzy;
    byId("hits").replaceChildren();
    say("found-count", "Searching…");
    try {
      const { hits, more } = await backend.search(word, fuzzy);
      if (!isLatest()) return;
      say("found-count", more ? `The first ${counted(hits.length, "line")}` : hits.length ? counted(hits.length, "line") : "No matches");
      byId("hits").replaceChildren(...hits.map((hit) => this.row(hit)));
      byId("hits").querySelector("a")?.focus();
    } catch (error) {
      if (isLatest()) say("found-count", `No search was made: ${error.message}.`);
    }
  },

  row({ source, page, line, parts }) {
    const [from, to] = [parts[0].length, parts[0].length + parts[1].length];
    return element("li", {}, element("a", { href: addressOf({ source, page, line, from, to }) },
      element("span", {}, ...parts.map((part, n) => (n % 2 ? element("mark", {}, part) : part))),
      element("small", {}, `${source}, page ${page}`)));
  },
};
