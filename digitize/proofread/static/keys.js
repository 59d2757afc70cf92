// Keys and buttons. A key is known by its place, so that it works with a Devanagari layout too.
"use strict";

// Each has its `keys`, what it `does`, and its `action`, which returns false to let the key through.
// It may have a `button`, and be only for `writing`, or only for an open `line`.
const COMMANDS = [
  { keys: ["Tab"], does: "Next unsure word, on any page", button: "unsure", action: () => proof.nextUnsure(1) },
  { keys: ["Shift+Tab"], does: "The unsure word before", action: () => proof.nextUnsure(-1) },
  { keys: ["Space"], does: "The selected unsure word is right", writing: true, action: () => Boolean(bench.offered) && editing.confirmWord() },
  { keys: ["Ctrl+Space"], does: "The word at the caret is right", button: "confirm", writing: true, line: true, action: () => editing.confirmWord() },
  { shown: "1 to 5", does: "Another reading of the selected word; with Alt, of the word at the caret", writing: true },
  { keys: ["Enter", "NumpadEnter"], does: "The line or cell is right: go to the next", action: () => editing.confirmLine() },
  { keys: ["ArrowDown"], shown: "↓", does: "Next line", action: () => proof.step(1) },
  { keys: ["ArrowUp"], shown: "↑", does: "The line before", action: () => proof.step(-1) },
  { keys: ["PageDown"], does: "Next page", button: "next", action: () => proof.turn(1) },
  { keys: ["PageUp"], does: "The page before", button: "previous", action: () => proof.turn(-1) },
  { keys: ["Ctrl+Enter"], does: "The page is done: turn it", writing: true, action: () => (editing.markDone(true), proof.turn(1)) },
  { keys: ["Ctrl+KeyZ"], does: "Undo", button: "undo", writing: true, action: () => editing.undo() },
  { keys: ["Ctrl+Shift+KeyZ", "Ctrl+KeyY"], does: "Redo", writing: true, action: () => editing.redo() },
  { keys: ["Shift+Enter"], does: "Split the line or cell at the caret", button: "split", writing: true, line: true, action: () => editing.split() },
  { keys: ["Alt+KeyJ"], does: "Join it with the next", button: "join", writing: true, line: true, action: () => editing.join() },
  { keys: ["Alt+KeyX"], does: "Remove the line", button: "remove", writing: true, line: true, action: () => editing.removeLine() },
  { keys: ["Alt+KeyN"], does: "Add a line, by drawing on the scan", button: "draw", writing: true, action: () => scan.drawing(!isPressed("draw")) },
  { keys: ["Alt+KeyA"], does: "Mend the word through the book", button: "everywhere", writing: true, line: true, action: () => recurring.open() },
  { keys: ["Alt+KeyR"], does: "Raise the digits before the caret, as a footnote's mark", writing: true, action: () => bench.raise() },
  { keys: ["Alt+KeyH"], does: "History", button: "history", action: () => past.open() },
  { keys: ["Ctrl+KeyG"], does: "Type in Latin letters", button: "latin", writing: true, anywhere: true, action: () => latin.toggle() },
  { keys: ["Ctrl+KeyK"], does: "Search", anywhere: true, action: () => byId("query").select() || byId("query").focus() },
  { keys: ["Escape"], does: "Drop what was typed; again, leave the field", action: () => keys.escape() },
].filter((command) => backend.writable || !command.writing);

const keys = {
  start() {
    for (const command of COMMANDS) {
      if (command.button) byId(command.button).onclick = () => this.run(command);
      const shown = command.shown ?? command.keys[0].replace("Key", "");
      byId("key-list").append(element("tr", {}, cell(element("kbd", {}, shown)), cell(command.does)));
    }
    byId("done").onclick = () => editing.markDone(!proof.view.done);
    byId("help").onclick = () => byId("keys").showModal();
    for (const dialog of document.querySelectorAll("dialog")) {
      dialog.querySelector(".close").onclick = () => dialog.close();
      dialog.onclose = () => bench.focus();
    }
    // The field keeps its focus and its caret while the rest of the page is used.
    for (const id of ["paging", "tools", "scan", "text", "print"]) {
      byId(id).onmousedown = (event) => void (event.target.closest("input, select") || event.preventDefault());
    }
    document.onkeydown = (event) => isComposing(event) || this.answer(event) === false || event.preventDefault();
  },

  answer(event) {
    if (event.getModifierState("AltGraph") && !event.altKey) return false;
    const name = [(event.ctrlKey || event.metaKey) && "Ctrl", event.altKey && "Alt", event.shiftKey && "Shift", event.code || event.key].filter(Boolean).join("+");
    const command = COMMANDS.find((candidate) => candidate.keys?.includes(name));
    if (command?.anywhere) return this.run(command);
    if (!proof.view || ![bench.field, document.body].includes(event.target) || document.querySelector("dialog[open]")) return false;
    const [, alt, digit] = name.match(/^(Alt\+)?(?:Digit|Numpad)([1-9])$/) ?? [];
    if (digit) return (Boolean(alt) || bench.digitsChoose) && bench.choose(digit - 1);
    return command ? this.run(command) : false;
  },

  run(command) {
    return (!command.line || Boolean(bench.line?.words.length)) && command.action();
  },

  escape() {
    if (isPressed("draw")) scan.drawing(false);
    else if (bench.isDirty) bench.revert();
    else byId("unsure").focus();
  },
};
