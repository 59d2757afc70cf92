// One page: its scan beside its text.
"use strict";

const proof = {
  page: null,

  open(doc, entry, problem) {
    const at = doc.pages.indexOf(entry);
    for (const [id, other] of [["previous", doc.pages[at - 1]], ["next", doc.pages[at + 1]]]) {
      other ? (byId(id).href = addressOf(doc, other)) : byId(id).removeAttribute("href");
    }
    byId("number").value = entry.number ?? 1;
    byId("count").textContent = doc.pages.at(-1).number ?? 1;
    byId("lines").replaceChildren();
    byId("frame").hidden = true;
    const notes = { failed: `This could not be read: ${entry.error}`, blank: "This page is blank.", no_text: "This page has ink, but no text was found on it." };
    say("note", notes[entry.status]);
    say("gone", null);
    this.stem = `pages/${doc.key.slice(0, 2)}/${doc.key}-${entry.number}`;
    if (entry.status === "failed") return;
    const script = element("script", { src: `${this.stem}.js`, onload: () => script.remove() });
    script.onerror = () => say("note", `This page is missing from the report: ${problem ?? "run digitize report again"}`);
    document.head.append(script);
  },

  show(page) {
    if (!this.stem.endsWith(`${page.key}-${page.page}`)) return; // The reader has moved on.
    this.page = page;
    page.lines = page.lines.map((line) => line.map(([text, confidence, box, column, corrected]) => ({ text, confidence, box, column, corrected })));
    const places = new Set(page.lines.map((words) => JSON.stringify(words.map((word) => word.box))));
    const settled = new Set(page.lines.filter((words) => words[0].corrected).map(textOf));
    corrections.settle(page, (entry) => settled.has(entry.text) || !places.has(JSON.stringify(entry.boxes)));
    this.showScan(page);
    byId("lines").replaceChildren(...page.lines.map((words) => this.line(words)));
    byId("scan").scrollTop = byId("text").scrollTop = 0;
    byId("lines").firstChild?.focus({ preventScroll: true });
  },

  showScan(page) {
    const sideways = page.rotation % 180 !== 0;
    const [across, down] = sideways ? [page.height, page.width] : [page.width, page.height];
    say("gone", page.gone && `No picture: ${page.gone}.`);
    byId("frame").hidden = false;
    byId("frame").style.aspectRatio = `${across} / ${down}`;
    Object.assign(byId("sheet").style, { width: `${(100 * page.width) / across}%`, height: `${(100 * page.height) / down}%`, rotate: `${page.rotation}deg` });
    byId("picture").hidden = Boolean(page.gone);
    if (!page.gone) byId("picture").src = `${this.stem}.jpg`;
    byId("boxes").setAttribute("viewBox", `0 0 ${page.width} ${page.height}`);
    byId("boxes").replaceChildren();
  },

  line(words) {
    const item = element("li", { tabIndex: 0, onclick: () => this.edit(item, words) });
    item.onkeydown = (event) => {
      if (event.key === "Enter" && event.target === item) this.edit(item, words);
    };
    item.onfocus = () => {
      byId("boxes").querySelectorAll(".current").forEach((rect) => rect.classList.remove("current"));
      words.forEach((word) => word.rect.classList.add("current"));
      words[0].rect.scrollIntoView({ block: "nearest", inline: "nearest" });
    };
    words.forEach((word) => this.link(word, () => this.edit(item, words)));
    this.fill(item, words);
    return item;
  },

  // Give a word its span and its box, each of which lights up the other.
  link(word, onclick) {
    const [left, top, right, bottom] = word.box;
    word.span = element("span", { title: `${Math.round(100 * word.confidence)}% sure` }, word.text);
    word.rect = byId("boxes").appendChild(document.createElementNS(byId("boxes").namespaceURI, "rect"));
    Object.entries({ x: left, y: top, width: right - left, height: bottom - top }).forEach((pair) => word.rect.setAttribute(...pair));
    word.rect.onclick = onclick;
    for (const [one, other] of [[word.span, word.rect], [word.rect, word.span]]) {
      one.classList.toggle("unsure", word.confidence < UNSURE);
      one.classList.toggle("corrected", word.corrected);
      one.onmouseleave = () => [one, other].forEach((part) => part.classList.remove("linked"));
      one.onmouseenter = () => {
        [one, other].forEach((part) => part.classList.add("linked"));
        other.scrollIntoView({ block: "nearest", inline: "nearest" });
      };
    }
  },

  fill(item, words) {
    const text = corrections.textOf(this.page, words);
    const original = words.flatMap((word, n) => [gapBefore(words, n), word.span]);
    item.replaceChildren(...(text === undefined ? original : [element("span", { className: "corrected" }, text || "(no text)")]));
  },

  edit(item, words) {
    if (item.querySelector("input")) return;
    item.focus();
    const before = corrections.textOf(this.page, words) ?? textOf(words);
    const page = this.page;
    const input = element("input", { value: before, ariaLabel: "The line's text", spellcheck: false });
    const finish = (keep) => {
      input.onblur = null;
      const text = input.value.normalize();
      if (keep && text !== before) corrections.set(page, words, text === textOf(words) ? undefined : text);
      this.fill(item, words);
    };
    input.onblur = () => finish(true);
    input.onkeydown = (event) => {
      // An input method uses Enter and Escape for its own candidates.
      if (event.isComposing || !["Enter", "Escape"].includes(event.key)) return;
      event.stopPropagation();
      finish(event.key === "Enter");
      item.focus();
    };
    item.replaceChildren(input);
    input.focus();
  },

  move(step, wanted = () => true) {
    const items = [...byId("lines").children];
    const at = items.indexOf(document.activeElement);
    (step > 0 ? items.slice(at + 1) : items.slice(0, Math.max(at, 0)).reverse()).find(wanted)?.focus();
  },
};

function gapBefore(words, n) {
  return "\t".repeat(Math.max(0, (words[n].column ?? 1) - (words[n - 1]?.column ?? 1))) || (n ? " " : "");
}

function textOf(words) {
  return words.map((word, n) => gapBefore(words, n) + word.text).join("");
}
