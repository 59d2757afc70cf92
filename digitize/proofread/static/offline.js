// The report's backend: files beside this one. They are scripts that call `deliver`, because a
// browser will not fetch from a page that it opened from disk.
"use strict";

const MOST_HITS = 200;

const deliver = (data) => (document.currentScript.data = data);

const backend = {
  writable: false,

  load(src) {
    return new Promise((resolve, reject) => {
      const script = element("script", { src });
      script.onload = () => (script.remove(), resolve(script.data));
      script.onerror = () => (script.remove(), reject(new Error("it is missing from the report: run digitize report again")));
      document.head.append(script);
    });
  },

  async hello() {
    this.index = await this.load("index.js");
    this.keys = new Map(Object.entries(this.index.keys));
    return {};
  },

  work: async () => backend.index.work,
  documents: async () => backend.index.documents,
  choices: async () => [],
  whyNoPicture: async (view) => view.gone,
  picture: (view) => `${backend.stem(view)}.jpg`,

  stem({ source, page }) {
    const key = this.keys.get(source) ?? "";
    return `pages/${key.slice(0, 2)}/${key}-${page}`;
  },

  page(place) {
    return this.load(`${this.stem(place)}.js`);
  },

  async search(word) {
    const escaped = [...word.normalize("NFD").replaceAll("़", "")].map((letter) => (letter === " " ? "\\s+" : `${letter.replace(/[\\^$.*+?()[\]{}|]/, "\\$&")}़?`));
    const pattern = new RegExp(`(${escaped.join("")})`, "iu");
    const hits = [];
    for (let part = 0; part < this.index.texts && hits.length <= MOST_HITS; part++) {
      for (const [source, page, text] of await this.load(`texts/${part}.js`)) {
        text.split("\n").forEach((line, n) => {
          const parts = line.normalize("NFD").split(pattern).map((piece) => piece.normalize());
          if (parts.length > 1) hits.push({ source, page, line: n + 1, parts });
        });
      }
    }
    return { hits: hits.slice(0, MOST_HITS), more: hits.length > MOST_HITS };
  },
};
