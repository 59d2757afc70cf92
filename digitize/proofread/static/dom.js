// What every part uses. Names and recognised text only ever enter the page as text nodes.
// These are plain scripts, since a browser loads no modules into a page that it opened from disk.
"use strict";

const TOAST_MS = 5000;

const byId = (id) => document.getElementById(id);
const counted = (count, noun) => `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;
const clamp = (value, least, most) => Math.max(least, Math.min(most, value));
const addressOf = (place) => `#${new URLSearchParams(Object.entries(place).filter(([, value]) => value != null))}`;
const samePage = (a, b) => Boolean(a && b) && a.source === b.source && a.page === b.page;
const isPressed = (id) => byId(id).getAttribute("aria-pressed") === "true";
const press = (id, pressed) => byId(id).setAttribute("aria-pressed", Boolean(pressed));
const button = (label, onclick, properties = {}) => element("button", { onclick, ...properties }, label);
const cell = (...children) => element("td", {}, ...children);
const byline = (edit) => `${edit.who || "A file of corrections"}, ${new Date(edit.when).toLocaleString([], { dateStyle: "medium", timeStyle: "short" })}`;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter((child) => child || child === 0));
  return made;
}

function say(id, text) {
  Object.assign(byId(id), { hidden: !text, textContent: text ?? "" });
}

function toast(text) {
  say("toast", text);
  clearTimeout(toast.timer);
  toast.timer = setTimeout(() => say("toast", null), TOAST_MS);
}

// Counts requests, so that the answer to one that has been overtaken can be dropped.
function tickets() {
  let latest = 0;
  return () => {
    const mine = ++latest;
    return () => mine === latest;
  };
}

// An input method uses Enter, Space, digits and arrows for its own candidates.
const isComposing = (event) => event.isComposing || event.keyCode === 229;
