// The archive as books: a file of several pages is one, and so is a folder of single pages.
"use strict";

const books = {
  all: [],
  bySource: new Map(),

  // The first call, and any with `again`, asks the backend.
  ready(again = false) {
    if (again || !this.loading) {
      this.loading = backend.documents().then((documents) => this.arrange(documents));
      this.loading.catch(() => (this.loading = null));
    }
    return this.loading;
  },

  arrange(listed) {
    const compare = new Intl.Collator(undefined, { numeric: true }).compare;
    const documents = listed.map(([source, pages, failed, errors, done]) => ({ source, pages, failed, errors, done }));
    const byName = new Map();
    for (const doc of documents.sort((a, b) => compare(a.source, b.source))) {
      const name = doc.pages > 1 ? doc.source : doc.source.slice(0, doc.source.lastIndexOf("/") + 1);
      if (!byName.has(name)) byName.set(name, { name, number: byName.size, documents: [], pages: 0 });
      const book = byName.get(name);
      Object.assign(doc, { book, first: book.pages });
      book.pages += doc.pages;
      book.documents.push(doc);
    }
    this.all = [...byName.values()];
    this.bySource = new Map(documents.map((doc) => [doc.source, doc]));
  },

  nameOf: (book) => (book.documents.length === 1 ? book.documents[0].source : book.name || "Single pages"),

  // A book's page, counted from 0.
  pageAt(book, index) {
    const doc = book.documents[book.documents.length > 1 ? index : 0];
    return { source: doc.source, page: index - doc.first + 1 };
  },

  find({ source, page }) {
    const doc = this.bySource.get(source);
    return doc && { doc, book: doc.book, index: doc.first + clamp(page, 1, doc.pages) - 1 };
  },

  // The pages after a place, or before it, through one book after another.
  *beyond(place, step) {
    let { book, index } = this.find(place) ?? {};
    while (book) {
      for (index += step; index >= 0 && index < book.pages; index += step) yield this.pageAt(book, index);
      book = this.all[book.number + step];
      index = step > 0 ? -1 : book?.pages;
    }
  },

  isDone(place) {
    return this.bySource.get(place.source).done.includes(place.page);
  },

  note(view) {
    const doc = this.bySource.get(view.source);
    if (doc) doc.done = [...doc.done.filter((page) => page !== view.page), ...(view.done ? [view.page] : [])];
  },
};
