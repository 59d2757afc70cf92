// The open line, or one cell of a table: its print, its field, and the other readings of a word.
// It stays in one place above the page, so that opening a line moves nothing.
"use strict";

// The field's type is between these sizes, in pixels.
const LARGEST_TYPE = 32;
const SMALLEST_TYPE = 21;
// Pixels: the most that is added to a space,
const WIDEST_SPACE = 40;
// and what the field's padding takes, with room to type a little more.
const FIELD_MARGINS = 48;
const MOST_CHOICES = 5;
const SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹";
const DRAFT = "digitize draft";

const bench = {
  line: null,
  // Null outside tables.
  column: null,
  // Other readings, by their word's box.
  choices: new Map(),

  start() {
    const field = (this.field = byId("field"));
    field.readOnly = !backend.writable;
    field.oninput = () => (this.keepDraft(), this.show());
    field.onscroll = () => (byId("mirror").scrollLeft = field.scrollLeft);
    // Another window may take the focus in the middle of a word.
    field.onblur = () => document.hasFocus() && this.store();
    field.addEventListener("compositionstart", () => (this.composing = true));
    field.addEventListener("compositionend", () => (this.composing = false));
    document.addEventListener("selectionchange", () => document.activeElement === field && this.show());
    document.addEventListener("visibilitychange", () => document.hidden && this.store());
    addEventListener("pagehide", () => this.store());
    new ResizeObserver(() => this.show()).observe(byId("print"));
  },

  get words() {
    return this.line?.words.filter((word) => !this.column || word.column === this.column) ?? [];
  },

  get stored() {
    return this.words.map((word) => word.text).join(" ");
  },

  get isDirty() {
    return Boolean(this.line) && (this.composing || this.field.value !== this.stored);
  },

  // The words that the caret or the selection touches, as they were before any typing.
  get touched() {
    const { selectionStart: start, selectionEnd: end, value } = this.field;
    const { words } = this;
    const touches = ({ from, to }) => (start === end ? from <= start && start <= to : from < end && start < to);
    return [...new Set(tokensOf(value).flatMap((token, n) => (touches(token) && words.length ? [words[Math.min(n, words.length - 1)]] : [])))];
  },

  // The unsure word that is selected, whole. Space and the digits then answer for it.
  get offered() {
    const { selectionStart: start, selectionEnd: end, value } = this.field;
    const [word] = this.touched;
    return word && !this.isDirty && isUnsure(word) && value.slice(start, end) === word.text ? word : null;
  },

  get readings() {
    const [word, other] = this.touched;
    return (word && !other && !word.person && !this.isDirty && this.choices.get(String(word.boxes))?.slice(0, MOST_CHOICES)) || [];
  },

  // `range` is of characters, and by default puts the caret at the start.
  open(line, column = null, range = [0, 0]) {
    this.store();
    Object.assign(this, { line, column: line?.region?.cells ? (column ?? line.words[0]?.column ?? 1) : null });
    this.field.value = this.stored;
    this.field.disabled = !line;
    this.field.placeholder = !line || this.stored || !backend.writable ? "" : this.column ? "An empty cell" : "Type what the line says";
    this.field.setSelectionRange(...range);
    this.show();
  },

  rangeOf(word) {
    const { from, to } = tokensOf(this.stored)[this.words.indexOf(word)];
    return [from, to];
  },

  // On a tablet the keyboard would cover the page, so it waits for a tap on the field.
  focus() {
    if (!matchMedia("(pointer: coarse)").matches && !document.querySelector("dialog[open]")) this.field.focus({ preventScroll: true });
  },

  // The whole line's words, with the field's in their place.
  typed() {
    const others = (keep) => (this.column ? this.line.words.filter(keep) : []);
    return [...others((word) => word.column < this.column), ...tokensOf(this.field.value, this.column ?? 1), ...others((word) => word.column > this.column)];
  },

  store(vouched = []) {
    if (!this.line || !backend.writable) return;
    const { selectionStart, selectionEnd } = this.field;
    const edit = retype(this.line, this.typed(), vouched);
    if (this.field.value !== this.stored) {
      this.field.value = this.stored;
      this.field.setSelectionRange(selectionStart, selectionEnd);
    }
    this.composing = false;
    if (edit) editing.make(edit);
    sessionStorage.removeItem(DRAFT);
    if (edit) proof.redraw();
  },

  revert() {
    this.field.value = this.stored;
    this.field.oninput();
  },

  // What is being typed, as an edit that `main` sends if this tab has crashed.
  keepDraft() {
    const edit = retype({ ...this.line, words: [...this.line.words] }, this.typed());
    edit ? sessionStorage.setItem(DRAFT, JSON.stringify(outbox.entry(proof.view, edit))) : sessionStorage.removeItem(DRAFT);
  },

  // No keyboard has the superscripts in which a footnote's mark is written.
  raise() {
    const { selectionStart: start, selectionEnd: end, value } = this.field;
    const from = start < end ? start : value.slice(0, end).search(/[0-9]*$/);
    this.field.setRangeText(value.slice(from, end).replace(/[0-9]/g, (digit) => SUPERSCRIPTS[digit]), from, end, "end");
    this.field.oninput();
  },

  choose(index) {
    const [[word], text] = [this.touched, this.readings[index]];
    if (!text) return false;
    this.field.setRangeText(text, ...this.rangeOf(word), "end");
    this.store();
  },

  show() {
    const { field, words, touched, offered, line } = this;
    const tokens = tokensOf(field.value);
    // Words keep their marks while another is being typed, counted from either end.
    const wordAt = (token, n) => [words[n], words[n + words.length - tokens.length]].find((word) => word?.text === token.text);
    byId("mirror").replaceChildren(...tokens.flatMap((token, n) => [
      field.value.slice(tokens[n - 1]?.to ?? 0, token.from),
      element("span", { className: isUnsure(wordAt(token, n) ?? {}) && words[n] !== offered ? "unsure" : "" }, field.value.slice(token.from, token.to)),
    ]), " ");
    this.showChoices();
    for (const id of ["confirm", "everywhere", "split", "join", "remove"]) byId(id).disabled = !line?.words.length;
    const width = printed.draw(proof.view, line ? {
      angle: line.angle,
      boxes: words.length ? boxesOf(words) : line.words.length ? boxesOf(line.words) : line.boxes,
      unsure: boxesOf(words.filter(isUnsure)),
      current: boxesOf(touched),
    } : undefined);
    if (!this.isDirty) this.fitType(width);
    byId("mirror").scrollLeft = field.scrollLeft;
    text.point(line, this.column, touched);
  },

  // Where the word may be a number, a digit is for typing it.
  get digitsChoose() {
    return Boolean(this.offered) && ![this.offered.text, ...this.readings].some((wording) => /\p{Nd}/u.test(wording));
  },

  // They are made again only when they change, or a click on one would be lost.
  showChoices() {
    const labelled = this.readings.map((wording, n) => [`${this.digitsChoose ? "" : "Alt+"}${n + 1}`, wording]);
    const hint = backend.writable && this.offered && !labelled.length && "Type over it, or press Space if it is right.";
    if (this.listed === (this.listed = `${labelled} ${hint}`)) return;
    if (hint) return byId("choices").replaceChildren(element("span", { className: "faint" }, hint));
    byId("choices").replaceChildren(...labelled.map(([key, wording], n) => element("button", { onclick: () => this.choose(n) }, element("kbd", {}, key), ` ${wording}`)));
  },

  // Make the text as wide as the print, so that each word lies about under its own.
  fitType(width) {
    const { style } = byId("typing");
    const spans = [...byId("mirror").children];
    const measured = () => (spans.length ? spans.at(-1).offsetLeft + spans.at(-1).offsetWidth - spans[0].offsetLeft : 0);
    Object.assign(style, { fontSize: `${LARGEST_TYPE}px`, wordSpacing: "0" });
    const wanted = Math.min(width, this.field.clientWidth - FIELD_MARGINS);
    if (spans.length) style.fontSize = `${clamp(Math.floor((LARGEST_TYPE * wanted) / measured()), SMALLEST_TYPE, LARGEST_TYPE)}px`;
    if (spans.length > 1) style.wordSpacing = `${clamp(Math.floor((wanted - measured()) / (spans.length - 1)), 0, WIDEST_SPACE)}px`;
    // A browser does not scroll a field to a selection that a script has made.
    if (this.offered) this.field.scrollLeft = spans[this.words.indexOf(this.offered)].offsetLeft - this.field.clientWidth / 2;
  },
};
