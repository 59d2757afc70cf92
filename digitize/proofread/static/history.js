// Who did what to a line and to its page; and the conflicts that wait to be settled.
"use strict";

const STATES = { undone: "taken back", held: "in conflict", stray: "fits nothing in this reading" };

const past = {
  open() {
    if (!proof.view) return;
    bench.store();
    this.show();
    byId("past").showModal();
  },

  show() {
    const { edits } = proof.view;
    const act = (label, action) => button(label, () => (byId("past").close(), action()), { className: "writing" });
    byId("line-past").replaceChildren(...(bench.line ? this.lineRows(bench.line, new Map(edits.map((edit) => [edit.id, edit])), act) : []));
    const rows = edits.toReversed().map((edit) => this.row(this.describe(edit), edit,
      edit.state === "stands" && act("Take back", () => editing.make({ kind: "undo", undoes: [edit.id] }))));
    byId("page-past").replaceChildren(...(rows.length ? rows : [element("tr", {}, cell("Nobody has edited it."))]));
  },

  lineRows(line, edits, act) {
    const use = (wording) => () => {
      const typed = wording.split("\t").flatMap((part, n) => tokensOf(part, line.region.cells ? n + 1 : 1));
      editing.regrid(typed);
    };
    const standing = line.versions.filter(([, wording]) => wording !== null).map(([id]) => id);
    const rows = line.versions.toReversed().map(([id, wording]) => this.row(
      wording === null ? this.describe(edits.get(id)) : wording || "Removed", edits.get(id),
      wording && id !== standing.at(-1) && act("Use this", use(wording))));
    const restore = standing.length > 0 && act("Restore", () => editing.make({ kind: "undo", undoes: standing }));
    return [...rows, element("tr", {}, cell(line.read || "Nothing"), element("td", { className: "faint" }, "The original reading"), cell(restore))];
  },

  row(what, edit, action) {
    const state = STATES[edit.state];
    return element("tr", {}, cell(edit.state === "undone" ? element("del", {}, what) : what),
      element("td", { className: "faint" }, byline(edit), state && ` (${state})`), cell(action));
  },

  describe(edit) {
    const [was, now] = [(edit.places ?? []).map((place) => place.was ?? "…").join(" / "), edit.texts?.join(" / ")];
    return {
      text: was === now ? `Confirmed: ${now}` : !now ? `Removed: ${was}` : !was ? `Added: ${now}` : `${was} → ${now}`,
      role: `Made a region: ${edit.role}`,
      order: "Moved a region",
      done: "Marked the page as done",
      undo: `Took back ${counted(edit.undoes?.length ?? 0, "edit")}`,
    }[edit.kind];
  },
};

const conflicts = {
  show(view) {
    byId("conflicts").replaceChildren(...view.edits.filter((edit) => edit.state === "held").map((edit) => this.card(view, edit)));
  },

  // A held edit comes with `now`: its places, and what they say now.
  card(view, edit) {
    const line = view.lines.find((candidate) => candidate.versions.some(([id]) => id === edit.id));
    const [standing] = line?.versions.findLast(([, wording]) => wording !== null) ?? [];
    const other = view.edits.find((candidate) => candidate.id === standing);
    const settle = (label, answer) => button(label, () => editing.make({ ...answer, undoes: [edit.id] }), { className: "writing" });
    const side = (wording, maker, action) => element("tr", {}, element("td", { lang: "und-Deva" }, wording || element("i", {}, "removed")),
      element("td", { className: "faint" }, maker ? byline(maker) : "The reading"), cell(action));
    return element("div", { className: "notice conflict" },
      element("b", {}, "Conflict: two people changed the same words. "), line && button("Show", () => proof.go(line)),
      element("table", {},
        side(edit.now.map((place) => place.was).join(" / "), other, settle("Keep this", { kind: "undo" })),
        side(edit.texts.join(" / "), edit, settle("Use this instead", { kind: "text", places: edit.now, texts: edit.texts }))));
  },
};
