// One page: opening it, keeping it current, and moving through its lines and on to other pages.
"use strict";

// How often the page is checked for other people's edits, and a run's.
const WATCH_MS = 3000;
// A page that is turned sooner than this is not read again for its other readings.
const LINGER_MS = 250;

const proof = {
  view: null,
  ticket: tickets(),

  start() {
    outbox.onstored = (view) => this.update(view);
    scan.ondrawn = (box) => editing.addLine(box);
    scan.onpicture = () => (bench.show(), this.lookAhead());
    byId("number").onchange = async () => {
      await books.ready();
      const { book } = books.find(this.view) ?? {};
      if (book) this.visit(books.pageAt(book, clamp(Math.round(byId("number").value), 1, book.pages) - 1));
    };
    if (backend.writable) setInterval(() => this.watch(), WATCH_MS);
  },

  async load(place) {
    try {
      return linked(await backend.page(place));
    } catch (error) {
      return linked({ source: place.source, page: place.page, error: error.message, unreached: backend.writable && !error.status, regions: [], edits: [] });
    }
  },

  // Go to a page, leaving a way back.
  async visit(place, view) {
    if (samePage(place, this.view) && !view) return this.land(place);
    history.pushState(null, "", addressOf({ source: place.source, page: place.page }));
    await this.open(place, view);
  },

  async open(place, loaded) {
    const isLatest = this.ticket();
    const view = loaded ?? (await this.load(place));
    if (!isLatest()) return;
    this.close();
    showView("proof", view.source);
    this.view = view;
    scan.open(view);
    this.redraw();
    byId("lines").scrollTop = 0;
    this.land(place);
    this.showPaging();
    this.askChoices(view);
  },

  close() {
    this.ticket();
    bench.open(null);
    bench.choices = new Map();
    this.asking?.abort();
    this.view = null;
  },

  // `place` may name a line by its number and some of its characters, or a box `near` it.
  land({ line: number, from, to, near }) {
    const lines = this.view.lines.filter((line) => line.words.length);
    if (near) return this.go(this.nearest(near));
    const line = lines[number - 1] ?? lines[0];
    if (!line || !(to > from)) return this.go(line);
    // A hit's characters are counted along the whole row, and the field holds one cell of it.
    const tokens = tokensOf(textOf(line.words));
    const words = line.words.filter((word, n) => tokens[n].from < to && from < tokens[n].to);
    if (!words.length) return this.go(line);
    bench.open(line, words[0].column);
    this.go(line, words[0].column, [bench.rangeOf(words[0])[0], bench.rangeOf(words.findLast((word) => word.column === words[0].column))[1]]);
  },

  nearest(box) {
    const { x, y } = middleOf(box);
    const distance = (other) => Math.hypot(x - middleOf(other).x, y - middleOf(other).y);
    const of = (line) => Math.min(...(line.words.length ? boxesOf(line.words) : line.boxes).map(distance), distance(boxOfLine(line)));
    return this.view.lines.reduce((best, line) => (best && of(best) <= of(line) ? best : line), null);
  },

  select(line, word, from) {
    bench.open(line, word.column);
    this.go(line, word.column, line.words.includes(word) ? bench.rangeOf(word) : undefined, from);
  },

  // The pane that was clicked in, `from`, stays as it is.
  go(line, column, range, from) {
    bench.open(line ?? null, column, range);
    if (!line) return;
    bench.focus();
    if (from !== "scan") scan.reveal(range && bench.touched.length ? around(boxesOf(bench.touched)) : boxOfLine(line));
    if (from !== "text") line.items?.[(bench.column ?? 1) - 1]?.scrollIntoView({ block: "nearest", inline: "nearest" });
    const number = this.view.lines.filter((other) => other.words.length).indexOf(line) + 1;
    history.replaceState(null, "", addressOf({ source: this.view.source, page: this.view.page, line: number || null }));
  },

  redraw() {
    text.show(this.view);
    conflicts.show(this.view);
    press("done", this.view.done);
    bench.show();
    if (byId("past").open) past.show();
  },

  // Show a newer version of the open page. What is being typed stays as it is.
  update(view) {
    books.note(view);
    const old = this.view;
    if (!samePage(view, old) || outbox.has(view) || view.version === old.version) return;
    if (view.reading === old.reading && view.edits.length < old.edits.length) return;
    if (view.sha256 !== old.sha256 && bench.isDirty) return;
    this.view = linked(view);
    if (view.sha256 !== old.sha256 || view.width !== old.width) scan.open(view);
    const { line, column, field } = bench;
    const heir = line && this.nearest(line.words.length ? around(line.words[0].boxes) : line.boxes[0]);
    const isUntyped = line && !line.region && !line.words.length;
    if (heir && !isUntyped && textOf(heir.words) === textOf(line.words) && heir.region.cells === Boolean(column)) {
      bench.line = heir;
    } else if (!bench.isDirty && !isUntyped) {
      const range = [field.selectionStart, field.selectionStart];
      bench.line = null;
      bench.open(heir ?? view.lines[0] ?? null, column, range);
    }
    this.redraw();
  },

  async watch() {
    const { view } = this;
    if (!view || document.hidden || outbox.waiting.length) return;
    const newer = await backend.page(view, view.version).catch(() => null);
    if (newer && view === this.view) this.update(newer);
  },

  async askChoices(view) {
    if (!backend.writable || !view.lines.some((line) => line.words.some(isUnsure))) return;
    const { signal } = (this.asking = new AbortController());
    await new Promise((resolve) => setTimeout(resolve, LINGER_MS));
    const found = await backend.choices(view, signal).catch(() => []);
    if (signal.aborted) return;
    bench.choices = new Map(found.map(([box, texts]) => [String(box), texts]));
    bench.show();
  },

  async showPaging() {
    const { view } = this;
    byId("number").value = view.page;
    await books.ready();
    // A run may have added it since the documents were listed.
    if (view.sha256 && !(books.find(view)?.doc.pages >= view.page)) await books.ready(true);
    const { book, index } = books.find(view) ?? {};
    if (!book || !samePage(view, this.view)) return;
    byId("number").value = index + 1;
    byId("count").textContent = book.pages.toLocaleString();
    byId("previous").disabled = books.beyond(view, -1).next().done;
    byId("next").disabled = books.beyond(view, 1).next().done;
  },

  // Have the next page's picture made while this one is read.
  async lookAhead() {
    const { view } = this;
    await books.ready();
    const { value: next } = view ? books.beyond(view, 1).next() : {};
    const ahead = next && (await this.load(next));
    if (ahead?.width && samePage(view, this.view)) new Image().src = backend.picture(ahead);
  },

  async turn(step) {
    bench.store();
    await books.ready();
    // From the address, which is ahead of the page while it loads.
    const { value: place } = books.beyond(placeIn(location.hash), step).next();
    place ? await this.visit(place) : toast(`This is the ${step > 0 ? "last" : "first"} page.`);
  },

  // To the next line, or with `byCell` the next cell.
  step(step, byCell = false) {
    bench.store();
    const { line, column } = bench;
    if (!line) return;
    if (byCell && column && column < columnsOf(line.region)) return this.go(line, column + 1);
    if (!line.region) return; // It was drawn just now, and has no place among the others yet.
    const lines = step > 0 ? this.view.lines : this.view.lines.toReversed();
    const at = lines.indexOf(lines.includes(line) ? line : this.nearest(boxOfLine(line)));
    const next = lines.slice(at + 1).find((other) => other.words.length);
    if (next) this.go(next, byCell || next.region !== line.region ? 1 : column);
    else if (step > 0) toast(backend.writable ? "That was the last line. Ctrl+Enter marks the page as done, and turns it." : "That was the last line.");
  },

  async nextUnsure(step) {
    bench.store();
    const inOrder = (view) => {
      const all = view.lines.flatMap((line) => line.words.map((word) => ({ line, word })));
      return step > 0 ? all : all.reverse();
    };
    const found = inOrder(this.view).find(({ line, word }) => isUnsure(word) && this.isBeyond(line, word, step));
    if (found) return this.select(found.line, found.word);
    const isLatest = this.ticket();
    await books.ready();
    for (const place of books.beyond(this.view ?? {}, step)) {
      if (books.isDone(place) || !books.find(place).doc.errors) continue;
      const view = await this.load(place);
      if (!isLatest()) return;
      if (view.unreached) return toast(`The next page did not open: ${view.error}.`);
      const first = !view.done && inOrder(view).find(({ word }) => isUnsure(word));
      if (first) return this.visit(place, view).then(() => this.view === view && this.select(first.line, first.word));
      toast(`Looking for an unsure word: ${place.source}, page ${place.page}`);
    }
    toast(`No unsure word ${step > 0 ? "follows" : "comes before"} this one.`);
  },

  isBeyond(line, word, step) {
    const { lines } = this.view;
    if (!bench.line) return true;
    const open = lines.includes(bench.line) ? bench.line : this.nearest(boxOfLine(bench.line));
    const apart = lines.indexOf(line) - lines.indexOf(open) || (bench.column ? word.column - bench.column : 0);
    if (apart || line !== bench.line) return apart * step >= 0;
    const [from, to] = bench.rangeOf(word);
    return step > 0 ? to > bench.field.selectionEnd : from < bench.field.selectionStart;
  },
};
