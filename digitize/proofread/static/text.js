// The page's text by regions, with a table as a grid, and the same words marked on the scan.
"use strict";

const ROLES = ["paragraph", "heading", "verse", "list", "table", "caption", "footnote", "margin", "header", "footer"];
const WORDLESS_ROLES = ["picture", "unread"];
// The type is sized so that this share of the lines fit the pane.
const MOST_LINES = 0.9;
const NOTES = { blank: "This page is blank.", no_text: "This page has ink, but no text was found on it." };

const columnsOf = (region) => Math.max(1, ...region.lines.map((line) => line.words.at(-1)?.column ?? 1));
const classOf = (word) => (isUnsure(word) ? "unsure" : word.person ? "corrected" : "");

const text = {
  show(view) {
    const note = view.error ? `This could not be read: ${view.error}` : NOTES[view.status];
    const marks = view.regions.filter((region) => region.role === "unread").map((region) => ({ box: region.box, name: "unread", onclick: () => region.item.scrollIntoView({ block: "nearest" }) }));
    this.marks = new Map(view.lines.flatMap((line) => line.words.map((word) =>
      [word, { box: around(word.boxes), name: isUnsure(word) ? "unsure" : "", onclick: () => proof.select(line, word, "scan") }])));
    this.band = { box: [0, 0, 0, 0], name: "band" };
    scan.mark([this.band, ...marks, ...this.marks.values()]);
    const regions = view.regions.map((region, n) => (region.item = this.region(region, view.regions[n - 1], view.regions[n + 1])));
    const lengths = view.lines.filter((line) => !line.region.cells).map((line) => (line.read || textOf(line.words)).length).sort((a, b) => a - b);
    byId("lines").style.setProperty("--letters", lengths[Math.floor(MOST_LINES * lengths.length)] || 1);
    byId("lines").replaceChildren(...(note ? [element("p", { className: "notice" }, note)] : []), ...regions);
  },

  region(region, before, after) {
    const roles = region.lines.length ? [...new Set([...ROLES, region.role])] : WORDLESS_ROLES;
    const role = element("select", { ariaLabel: "The region's role", disabled: !backend.writable, onchange: () => editing.giveRole(region, role.value) },
      ...roles.map((name) => element("option", { selected: name === region.role }, name)));
    const move = (label, ariaLabel, first, second) => button(label, () => editing.order(first, second), { ariaLabel, title: ariaLabel, className: "writing", disabled: !first || !second });
    const body = region.cells ? element("div", {}, this.grid(region)) : element("div", {}, ...region.lines.map((line) => this.line(line)));
    if (region.role === "unread" && !region.lines.length) {
      body.append(element("p", { className: "unread" }, "This looks like text, but could not be read. ",
        button("Show", () => scan.reveal(region.box)), " ",
        button("Type it", () => editing.addLine(region.box), { className: "writing" }), " ",
        button("Draw its lines", () => (scan.reveal(region.box), scan.drawing(true)), { className: "writing" })));
    }
    return element("section", { className: `region role-${region.role}` },
      element("div", { className: "handle" }, role, move("↑", "Move the region up", region, before), move("↓", "Move the region down", after, region)), body);
  },

  line(line) {
    line.items = [this.item("div", line, null, line.words)];
    if (!line.words.length) line.items[0].append(element("del", {}, line.read || "removed"));
    return line.items[0];
  },

  grid(region) {
    const columns = Array.from({ length: columnsOf(region) }, (_, n) => n + 1);
    const rows = region.lines.map((line) => {
      line.items = columns.map((column) => this.item("td", line, column, line.words.filter((word) => word.column === column)));
      if (!line.words.length) line.items[0].append(element("del", {}, line.read || "removed"));
      return element("tr", {}, ...line.items);
    });
    return element("table", { className: "grid" }, element("tbody", {}, ...rows));
  },

  item(tag, line, column, words) {
    const onclick = (event) => (event.target.word ? proof.select(line, event.target.word, "text") : proof.go(line, column, undefined, "text"));
    return element(tag, { className: "line", onclick }, ...words.flatMap((word, n) => [n ? " " : "", this.word(word)]));
  },

  // A word and its box light each other up, and nothing more.
  word(word) {
    const mark = this.marks.get(word);
    mark.span = element("span", { className: classOf(word), title: word.person ? "" : `${Math.round(100 * word.confidence)}% sure`, word }, word.text);
    const parts = [mark.span, mark.rect];
    for (const part of parts) {
      part.onmouseenter = () => parts.forEach((each) => each.classList.add("linked"));
      part.onmouseleave = () => parts.forEach((each) => each.classList.remove("linked"));
    }
    return mark.span;
  },

  point(line, column, words) {
    if (!this.band) return;
    document.querySelectorAll("#proof .current").forEach((part) => part.classList.remove("current"));
    const parts = [line?.items?.[(column ?? 1) - 1], ...words.map((word) => this.marks.get(word)?.rect)];
    parts.forEach((part) => part?.classList.add("current"));
    const band = scan.rect({ box: line ? boxOfLine(line) : [0, 0, 0, 0], name: "band" });
    this.band.rect.replaceWith(band);
    this.band.rect = band;
  },
};
