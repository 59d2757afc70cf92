// The corrections made in this browser. They stay in its storage until the results hold them.
"use strict";

const corrections = {
  store: `digitize ${location.pathname}`,

  all() {
    return JSON.parse(localStorage.getItem(this.store) ?? "{}");
  },

  place(page, words) {
    return JSON.stringify([page.sha256, page.page, words.map((word) => word.box)]);
  },

  textOf(page, words) {
    return this.all()[this.place(page, words)]?.text;
  },

  // Undefined text takes a correction back.
  set(page, words, text) {
    const { sha256, width, height } = page;
    const boxes = words.map((word) => word.box);
    const entry = text === undefined ? undefined : { sha256, page: page.page, width, height, boxes, text };
    this.keep({ ...this.all(), [this.place(page, words)]: entry });
  },

  // Forget those that were saved and now show in the page, or they would overrule later ones.
  settle(page, isTakenIn) {
    const isOpen = ([, entry]) => !(entry.saved && entry.sha256 === page.sha256 && entry.page === page.page && isTakenIn(entry));
    this.keep(Object.fromEntries(Object.entries(this.all()).filter(isOpen)));
  },

  keep(entries) {
    localStorage.setItem(this.store, JSON.stringify(entries));
    const count = Object.keys(this.all()).length;
    byId("save").disabled = !count;
    byId("save").textContent = count ? `Save ${counted(count, "correction")}` : "No corrections yet";
  },

  save() {
    const entries = this.all();
    const list = Object.values(entries).map(({ saved, ...entry }) => entry);
    if (!list.length) return;
    const file = new Blob([JSON.stringify({ format: 1, corrections: list })], { type: "application/json" });
    element("a", { href: URL.createObjectURL(file), download: "corrections.json" }).click();
    Object.values(entries).forEach((entry) => (entry.saved = true));
    this.keep(entries);
    say("saved", "Saved. To put them into the results, run: digitize correct OUT corrections.json");
  },
};
