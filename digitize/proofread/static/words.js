// Lines, their words and boxes, and the smallest edit that turns a line into what was typed.
"use strict";

const UNSURE = 0.9;

const isUnsure = (word) => word.confidence < UNSURE;
const around = (boxes) => [Math.min, Math.min, Math.max, Math.max].map((pick, n) => pick(...boxes.map((box) => box[n])));
const middleOf = ([left, top, right, bottom]) => ({ x: (left + right) / 2, y: (top + bottom) / 2 });
const boxesOf = (words) => [...new Set(words.flatMap((word) => word.boxes))];
// A line that was removed, or has just been drawn, has boxes but no words.
const boxOfLine = (line) => around(line.words.length ? boxesOf(line.words) : line.boxes);
const placeOf = (line, words = line.words) => ({ boxes: words.length ? boxesOf(words) : line.boxes, was: words.map((word) => word.text).join(" ") });

// Gives each line its region, and the page a list of all its lines.
function linked(view) {
  view.lines = view.regions.flatMap((region) => region.lines.map((line) => {
    line.words = line.words.map(([text, confidence, box, column, person]) => ({ text, confidence, boxes: [box], column: column ?? 1, person }));
    return Object.assign(line, { region });
  }));
  return view;
}

// With a tab for each step from one column to the next, starting from `column`.
function textOf(words, column = 1) {
  return words.map((word, n) => ("\t".repeat(word.column - (n ? words[n - 1].column : column)) || (n ? " " : "")) + word.text).join("");
}

// Each word of typed text, and where it starts and ends.
function tokensOf(text, column = 1) {
  return [...text.matchAll(/\S+/g)].map((match) => ({ text: match[0].normalize(), column, from: match.index, to: match.index + match[0].length }));
}

// The edit that makes `line` say `typed`, and vouches for the words `vouched` as well. Null if
// there is nothing to store. The line is changed at once, so that typing need not wait.
function retype(line, typed, vouched = []) {
  const old = line.words;
  const same = (a, b) => a && b && a.text === b.text && a.column === b.column;
  let [start, kept] = [0, 0];
  while (same(old[start], typed[start])) start++;
  while (kept < Math.min(old.length, typed.length) - start && same(old.at(-1 - kept), typed.at(-1 - kept))) kept++;
  let end = old.length - kept;
  if (start === old.length && start === typed.length) {
    if (vouched.every((word) => word.person)) return null;
    end = 0;
  } else if (start === end && old.length) {
    // New words need a place on the scan, and borrow their neighbour's.
    start && (end === old.length || old[start - 1].column === typed[start].column) ? start-- : end++;
  }
  for (const n of vouched.map((word) => old.indexOf(word))) [start, end] = [Math.min(start, n), Math.max(end, n + 1)];
  // Columns count from that of the first word replaced, and so cannot go back before it.
  if (typed[start]?.column < old[start]?.column) start ? start-- : (end = old.length);
  // The words of an edit that is still on its way share their boxes, and go together.
  while (start && old[start - 1].boxes === old[start].boxes) start--;
  while (end < old.length && old[end].boxes === old[end - 1].boxes) end++;
  const place = placeOf(line, old.slice(start, end));
  const fresh = typed.slice(start, typed.length - (old.length - end));
  const edit = { kind: "text", places: [place], texts: [textOf(fresh, start ? old[start].column : 1)] };
  line.boxes = place.boxes;
  old.splice(start, end - start, ...fresh.map(({ text, column }) => ({ text, column, confidence: 1, person: true, boxes: place.boxes })));
  return edit;
}
