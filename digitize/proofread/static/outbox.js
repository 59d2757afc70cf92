// Edits on their way to the desk. Each stays in the browser's storage until the desk has it, and
// has an id by which the desk knows it if it comes twice.
"use strict";

const RETRY_MS = 1500;
// Answers that are no fault of the edit's: another desk at this address, a full disk, a proxy.
const PASSING = [403, 502, 503, 504];

const outbox = {
  waiting: [],
  refused: [],

  start(desk) {
    this.prefix = `digitize/${desk}/`;
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(this.prefix)).sort();
    this.waiting = keys.map((key) => ({ key, entry: JSON.parse(localStorage.getItem(key)) }));
    return this.send();
  },

  // What `add` takes: the edit, with its page, its id and its maker.
  entry({ source, sha256, page, width, height }, edit) {
    const id = [...crypto.getRandomValues(new Uint8Array(12))].map((byte) => byte.toString(16).padStart(2, "0")).join("");
    return { source, sha256, page, edit: { ...edit, id, who: byId("who").value, width, height } };
  },

  add(entry) {
    this.time = Math.max(Date.now(), (this.time ?? 0) + 1);
    const key = `${this.prefix}${this.time}-${entry.edit.id}`;
    this.waiting.push({ key, entry });
    this.send();
    localStorage.setItem(key, JSON.stringify(entry));
  },

  has(view) {
    return this.waiting.some(({ entry }) => samePage(entry, view));
  },

  async send() {
    this.show();
    if (this.sending) return;
    this.sending = true;
    while (this.waiting.length) {
      const [item] = this.waiting;
      let view;
      try {
        view = await backend.store(item.entry);
        localStorage.removeItem(item.key);
      } catch (error) {
        if (!error.status || PASSING.includes(error.status)) {
          this.trouble = error.message;
          setTimeout(() => this.send(), RETRY_MS);
          break;
        }
        this.refused.push({ ...item, why: error.message });
      }
      this.trouble = null;
      this.waiting.shift();
      this.show();
      if (view) this.onstored(view);
    }
    this.sending = false;
    this.show();
  },

  show() {
    const count = this.waiting.length;
    const state = this.refused.length || this.trouble ? "Not stored" : count ? "Storing…" : "Stored";
    Object.assign(byId("state"), { textContent: state, className: state === "Not stored" ? "failed" : "" });
    const notices = this.refused.map((item) => this.refusal(item));
    if (this.trouble) notices.push(element("p", { className: "notice" }, `${counted(count, "edit")} not stored yet: ${this.trouble}. This browser keeps trying, even after a reload.`));
    byId("refused").replaceChildren(...notices);
  },

  refusal(item) {
    const { source, page, edit } = item.entry;
    const settle = (action) => () => {
      this.refused.splice(this.refused.indexOf(item), 1);
      action();
      this.send();
    };
    return element("p", { className: "notice" }, `An edit of ${source}, page ${page}, was not stored: ${item.why}. `,
      element("q", {}, edit.texts?.join(" / ") ?? edit.kind), " ",
      button("Try again", settle(() => this.waiting.push(item))), " ",
      button("Discard", settle(() => localStorage.removeItem(item.key))));
  },
};
