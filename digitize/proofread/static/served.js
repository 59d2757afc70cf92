// The desk's backend: `digitize proof`. The report has `offline.js` in its place.
"use strict";

// An edit that has had no answer for this long is sent again, which is harmless.
const PATIENCE_MS = 30000;
// A request of fewer characters than this may go on after its tab is closed.
const OUTLIVES_TAB = 16000;

const backend = {
  writable: true,

  // An error with a `status` is the desk's own refusal; any other means that it was not reached.
  async ask(path, query, options) {
    const response = await fetch(`${path}?${new URLSearchParams(query)}`, options).catch((error) => {
      throw new Error("the desk does not answer", { cause: error });
    });
    if (!response.ok) throw Object.assign(new Error(await response.text()), { status: response.status });
    return response.status === 204 ? null : response.json();
  },

  post(path, body, options) {
    return this.ask(path, {}, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body), ...options });
  },

  hello: () => backend.ask("hello"),
  work: () => backend.ask("work"),
  documents: () => backend.ask("documents"),
  search: (word, fuzzy) => backend.ask("search", { word, fuzzy: fuzzy ? 1 : "" }),
  // Null if the page is still at the version `known`.
  page: ({ source, page }, known = "") => backend.ask("page", { source, page, known }),
  choices: ({ source, page }, signal) => backend.ask("choices", { source, page }, { signal }),
  instances: (sources, word, inside) => backend.post("instances", { sources, word, inside }),
  store: (entry) => backend.post("edits", entry, { signal: AbortSignal.timeout(PATIENCE_MS), keepalive: JSON.stringify(entry).length < OUTLIVES_TAB }),
  picture: ({ source, page, sha256 }) => `picture?${new URLSearchParams({ source, page, sha256 })}`,
  crop: (place, box) => `${backend.picture(place)}&box=${box}`,
  whyNoPicture: (view) => fetch(backend.picture(view)).then((response) => (response.ok ? "it could not be shown" : response.text()), () => "the desk does not answer"),
};
