// What is left to do: the worst pages, and each book's progress.
"use strict";

const BOOKS_AT_ONCE = 100;

const figure = (text) => element("td", { className: "figure" }, text);
const roughly = (errors) => (errors < 0.5 ? "–" : Math.round(errors).toLocaleString());
const sum = (items, part) => items.reduce((total, item) => total + part(item), 0);

const overview = {
  shown: BOOKS_AT_ONCE,
  toggled: new Set(),

  start() {
    byId("filter").oninput = () => this.showBooks();
    byId("more").onclick = () => this.showBooks((this.shown += BOOKS_AT_ONCE));
  },

  async open() {
    const work = await backend.work();
    byId("work").replaceChildren(...work.map((page) => this.pageRow(page)));
    byId("no-work").hidden = work.length > 0;
    await books.ready(true);
    this.showTotals();
    this.showBooks();
  },

  pageRow({ source, page, status, error, errors, unread }) {
    const note = { failed: error, no_text: "Ink, but no text" }[status];
    const link = element("a", { href: addressOf({ source, page: page ?? 1 }) }, source, page && element("span", { className: "faint" }, `, page ${page}`));
    return element("tr", {}, cell(link, note && element("div", { className: status === "failed" ? "failed" : "faint" }, note)),
      figure(roughly(errors)), figure(unread ? `${Math.ceil(100 * unread)}%` : "–"));
  },

  showTotals() {
    const documents = [...books.bySource.values()];
    const totals = {
      Documents: documents.length,
      Pages: sum(documents, (doc) => doc.pages),
      Done: sum(documents, (doc) => doc.done.length),
      "Expected errors": Math.round(sum(documents, (doc) => doc.errors)),
      Failed: sum(documents, (doc) => doc.failed),
    };
    byId("totals").replaceChildren(...Object.entries(totals).map(([name, count]) =>
      element("div", {}, element("dt", {}, name), element("dd", { className: name === "Failed" && count ? "failed" : "" }, count.toLocaleString()))));
  },

  showBooks() {
    const fold = (text) => text.normalize().toLowerCase();
    const wanted = fold(byId("filter").value.trim());
    const rows = books.all.flatMap((book) => {
      const isNamed = fold(books.nameOf(book)).includes(wanted);
      const isFolder = book.documents.length > 1;
      const members = !isFolder ? [] : !isNamed ? book.documents.filter((doc) => fold(doc.source).includes(wanted)) : this.isOpen(book) ? book.documents : [];
      const own = () => this.bookRow(books.nameOf(book), book.documents, isFolder && this.opener(book));
      return [...(isNamed ? [own] : []), ...members.map((doc) => () => Object.assign(this.bookRow(doc.source, [doc]), { className: isNamed ? "member" : "" }))];
    });
    byId("books").replaceChildren(...rows.slice(0, this.shown).map((make) => make()));
    say("more", rows.length > this.shown && `Show more (${(rows.length - this.shown).toLocaleString()} left)`);
  },

  // A folder's files are listed from the start if the archive is small.
  isOpen(book) {
    return this.toggled.has(book.name) !== books.bySource.size <= BOOKS_AT_ONCE;
  },

  opener(book) {
    const toggle = () => (this.toggled.delete(book.name) || this.toggled.add(book.name), this.showBooks());
    return button(`${this.isOpen(book) ? "Hide" : "Show"} files`, toggle);
  },

  // It opens at its first page that is not done.
  bookRow(name, documents, opener) {
    const [pages, done] = [sum(documents, (doc) => doc.pages), sum(documents, (doc) => doc.done.length)];
    const open = documents.find((doc) => doc.done.length < doc.pages) ?? documents[0];
    let page = 1;
    while (done < pages && open.done.includes(page)) page++;
    return element("tr", {}, cell(element("a", { href: addressOf({ source: open.source, page }) }, name), opener),
      element("td", { className: "progress" }, element("progress", { value: done, max: pages }), ` ${done.toLocaleString()} of ${pages.toLocaleString()}`),
      figure(roughly(sum(documents, (doc) => doc.errors))));
  },
};
