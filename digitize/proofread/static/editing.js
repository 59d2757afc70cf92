// Each thing that a proofreader can do, as an edit; and taking edits back.
"use strict";

const editing = {
  // Each step is a list of the entries that one action made.
  undoable: [],
  redoable: [],

  make(edit) {
    this.makeAll([outbox.entry(proof.view, edit)]);
  },

  makeAll(entries) {
    entries.forEach((entry) => outbox.add(entry));
    this.undoable.push(entries);
    this.redoable = [];
  },

  undo() {
    bench.store();
    this.takeBack(this.undoable, this.redoable, "Undone");
  },

  redo() {
    bench.store();
    this.takeBack(this.redoable, this.undoable, "Redone");
  },

  takeBack(from, to, word) {
    const step = from.pop();
    if (!step) return toast("Nothing is left to take back here. History has every edit of the page.");
    // Each keeps its places, so that the line can be shown again.
    const entries = step.map((entry) => ({ ...outbox.entry({ ...entry, ...entry.edit }, { kind: "undo", undoes: [entry.edit.id] }), near: entry.near ?? entry.edit.places?.[0]?.boxes[0] }));
    entries.forEach((entry) => outbox.add(entry));
    to.push(entries);
    if (entries.length > 1) return toast(`${word}: ${counted(entries.length, "edit")}.`);
    proof.visit(entries[0]);
  },

  confirmWord() {
    const { words, touched } = bench;
    bench.store(touched.filter((word) => words.includes(word)));
    return proof.nextUnsure(1);
  },

  // Stores the line or cell as right, and opens the next.
  confirmLine() {
    if (backend.writable) bench.store(bench.words);
    proof.step(1, true);
  },

  addLine(box) {
    scan.drawing(false);
    proof.go({ words: [], boxes: [box], versions: [], angle: proof.view.rotation }, null);
    bench.field.focus();
  },

  removeLine() {
    bench.revert();
    const edit = retype(bench.line, []);
    bench.revert();
    if (edit) this.make(edit);
    proof.redraw();
  },

  // In a table, the rest of the cell and of the row move one column to the right.
  split() {
    const { line, column, field } = bench;
    const [head, tail] = [field.value.slice(0, field.selectionStart), field.value.slice(field.selectionStart)];
    if (column) {
      const before = line.words.filter((word) => word.column < column);
      const after = line.words.filter((word) => word.column > column).map((word) => ({ ...word, column: word.column + 1 }));
      return this.regrid([...before, ...tokensOf(head, column), ...tokensOf(tail, column + 1), ...after]);
    }
    if (!head.trim() || !tail.trim()) return toast("Put the caret where the line should be split.");
    bench.revert();
    this.make({ kind: "text", places: [placeOf(line)], texts: [head.trim(), tail.trim()] });
  },

  // In a table, the next cell joins this one, and the rest of the row moves left.
  join() {
    bench.store();
    const { line, column } = bench;
    if (column) return this.regrid(line.words.map((word) => ({ ...word, column: word.column - (word.column > column) })));
    const next = proof.view.lines.slice(proof.view.lines.indexOf(line) + 1).find((other) => other.words.length);
    if (!next || !line.region) return toast("No line follows this one.");
    const places = [placeOf(line), placeOf(next)];
    this.make({ kind: "text", places, texts: [places.map((place) => place.was).join(" ")] });
  },

  regrid(words) {
    const edit = retype(bench.line, words);
    bench.revert();
    if (edit) this.make(edit);
    proof.redraw();
  },

  giveRole(region, role) {
    this.make({ kind: "role", places: [{ boxes: [region.box], was: region.role }], role });
    bench.focus();
  },

  order(first, second) {
    this.make({ kind: "order", places: [first, second].map((region) => ({ boxes: [region.box] })) });
  },

  markDone(done) {
    bench.store();
    const { view } = proof;
    if (!view.width || done === view.done) return;
    const marks = view.edits.filter((edit) => edit.kind === "done" && edit.state === "stands").map((edit) => edit.id);
    const entry = outbox.entry(view, done ? { kind: "done" } : { kind: "undo", undoes: marks });
    this.makeAll([entry]);
    if (done) view.edits.push({ ...entry.edit, when: Date.now(), state: "stands" });
    press("done", (view.done = done));
    books.note(view);
  },
};
