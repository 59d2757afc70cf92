// A misreading that recurs through a book: every instance's picture, to be mended together.
"use strict";

// Documents asked about in one request, and instances shown at one time.
const DOCUMENTS_AT_ONCE = 100;
const MOST_INSTANCES = 300;
// The search waits this long for typing to pause.
const TYPING_PAUSE_MS = 300;

const withoutPunctuation = (word) => word.replace(/^\p{P}+|\p{P}+$/gu, "") || word;

const recurring = {
  ticket: tickets(),
  instances: [],

  start() {
    byId("wrong").oninput = () => {
      this.clear();
      clearTimeout(this.timer);
      this.timer = setTimeout(() => this.find(), TYPING_PAUSE_MS);
    };
    byId("inside").onchange = () => this.find();
    byId("right").oninput = byId("instances").onchange = () => this.count();
    byId("right").onkeydown = (event) => {
      if (event.key !== "Enter" || isComposing(event)) return;
      event.preventDefault();
      byId("mend").click();
    };
    byId("mend").onclick = () => this.mend();
  },

  // For the word that was just mended, or else the one at the caret.
  open() {
    bench.store();
    const [word] = bench.touched;
    if (!word) return;
    const last = editing.undoable.at(-1)?.[0].edit;
    const [was, now] = [last?.places?.[0].was, last?.texts?.[0].trim()];
    const isMended = word.person && now === word.text && was && !was.includes(" ");
    byId("wrong").value = withoutPunctuation(isMended ? was : word.text);
    byId("right").value = withoutPunctuation(word.text);
    byId("recurring").showModal();
    byId("right").focus();
    byId("right").select();
    this.find();
  },

  clear() {
    this.instances = [];
    byId("instances").replaceChildren();
    this.count();
    return this.ticket();
  },

  async find() {
    const isLatest = this.clear();
    this.wrong = byId("wrong").value.trim().normalize();
    say("instances-count", "Looking…");
    await books.ready();
    const sources = books.find(proof.view)?.book.documents.map((doc) => doc.source) ?? [proof.view.source];
    const { source, page } = proof.view;
    for (let first = 0; this.wrong && first < sources.length && this.instances.length < MOST_INSTANCES; first += DOCUMENTS_AT_ONCE) {
      const found = await backend.instances(sources.slice(first, first + DOCUMENTS_AT_ONCE), this.wrong, byId("inside").checked);
      if (!isLatest()) return;
      // The edit that led here may not have reached the desk yet.
      const isOpen = (instance) => !samePage(instance, { source, page }) || proof.view.lines.some((line) => line.words.some((word) => !word.person && String(word.boxes) === String(instance.box)));
      const fresh = found.filter(isOpen).slice(0, MOST_INSTANCES - this.instances.length);
      this.instances.push(...fresh);
      byId("instances").append(...fresh.map((instance) => this.tile(instance)));
      this.count();
    }
    const { length } = this.instances;
    say("instances-count", !length ? "No other word was read so." : `${length < MOST_INSTANCES ? "" : "The first "}${counted(length, "instance")}. Untick any that should stay as it is.`);
  },

  tile(instance) {
    instance.tick = element("input", { type: "checkbox", checked: true });
    return element("label", { title: `${instance.source}, page ${instance.page}` },
      element("img", { loading: "lazy", src: backend.crop(instance, instance.box), alt: "No picture" }),
      element("span", {}, instance.tick, ` ${instance.text}`));
  },

  get ticked() {
    return this.instances.filter((instance) => instance.tick.checked);
  },

  count() {
    const right = byId("right").value.trim().normalize();
    byId("mend").textContent = `${right === this.wrong ? "Confirm" : "Mend"} ${this.ticked.length}`;
    byId("mend").disabled = !right || !this.ticked.length;
  },

  mend() {
    const right = byId("right").value.trim();
    editing.makeAll(this.ticked.map((instance) => outbox.entry(instance, {
      kind: "text",
      places: [{ boxes: [instance.box], was: instance.text }],
      texts: [instance.indent + instance.text.split(this.wrong).join(right)],
    })));
    toast(`${counted(this.ticked.length, "word")} mended. Ctrl+Z takes them back.`);
    byId("recurring").close();
  },
};
