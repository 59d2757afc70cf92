// The open line as it is printed: large, level, and with its marks on a rail beneath the picture.
"use strict";

// A line is shown whole if that leaves its words this many pixels high.
const WHOLE_WORD = 28;
// Otherwise they are this high, and the line slides to follow the caret.
const SLIDING_WORD = 44;
// Those of a short line are no higher than this.
const LARGEST_WORD = 64;
// Paper shown above and below the line, in word heights, since a box may miss a matra;
const PRINT_MARGIN = 0.22;
// and at its ends, where a number or a danda may have been missed.
const PRINT_ENDS = 0.6;
// In pixels: the height of the rail,
const RAIL = 4;
// and the gap above it.
const RAIL_GAP = 2;
const RAIL_COLOURS = { unsure: "#f0ad1e", current: "#1d5fb8" };

const printed = {
  // `boxes` are the line's, and `unsure` and `current` those of them to mark, in the page's pixels.
  // Returns how many pixels wide the words are shown.
  draw(view, { angle, boxes, unsure, current } = {}) {
    const canvas = byId("print");
    const [width, height] = [canvas.clientWidth, canvas.clientHeight];
    Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    if (!boxes) return 0;
    const levelled = new Map(boxes.map((box) => [box, this.level(box, angle)]));
    const word = [...levelled.values()].map((box) => box[3] - box[1]).sort((a, b) => a - b)[boxes.length >> 1];
    const rows = this.rows(levelled, word);
    const room = height - RAIL - RAIL_GAP;
    const [length, tallest] = [rows.at(-1).end, Math.max(...rows.map(({ frame }) => frame[3] - frame[1]))];
    const wanted = width / length >= WHOLE_WORD / word ? Math.min(width / length, LARGEST_WORD / word) : SLIDING_WORD / word;
    const scale = Math.min(wanted, room / tallest);
    const along = (box, edge) => rows.find((row) => row.boxes.includes(box)).shift + levelled.get(box)[edge];
    const [focus] = current.length ? current : boxes;
    const slid = clamp((along(focus, 0) + along(focus, 2)) / 2 - width / scale / 2, 0, Math.max(0, length - width / scale));
    const pen = canvas.getContext("2d");
    pen.setTransform(new DOMMatrix().scale(devicePixelRatio).translate(0, room).scale(scale).translate(-slid, 0));
    if (!byId("picture").classList.contains("waiting")) rows.forEach((row) => this.drawRow(pen, view, angle, row));
    for (const [name, marked] of Object.entries({ unsure, current })) {
      pen.fillStyle = RAIL_COLOURS[name];
      for (const box of marked) pen.fillRect(along(box, 0), RAIL_GAP / scale, along(box, 2) - along(box, 0), RAIL / scale);
    }
    canvas.dataset.wordHeight = Math.round(scale * word);
    return scale * Math.min(length - word * PRINT_ENDS, width / scale);
  },

  // The rows of a cell that wraps, or of lines that were joined, are laid end to end.
  rows(levelled, word) {
    const rows = [];
    for (const [box, level] of levelled) {
      const before = levelled.get(rows.at(-1)?.boxes.at(-1));
      if (!before || middleOf(level).y > before[3] && level[0] < before[2]) rows.push({ boxes: [] });
      rows.at(-1).boxes.push(box);
    }
    rows.forEach((row, n) => {
      row.frame = around(row.boxes.map((box) => levelled.get(box))).map((edge, k) => edge + (k < 2 ? -word : word) * (k % 2 ? PRINT_MARGIN : PRINT_ENDS));
      row.shift = (rows[n - 1]?.end ?? 0) - row.frame[0];
      row.end = row.shift + row.frame[2];
    });
    return rows;
  },

  drawRow(pen, view, angle, { frame: [left, top, right, bottom], shift }) {
    pen.save();
    pen.translate(shift, -bottom);
    pen.beginPath();
    pen.rect(left, top, right - left, bottom - top);
    pen.clip();
    pen.rotate((angle * Math.PI) / 180);
    pen.imageSmoothingQuality = "high";
    pen.drawImage(byId("picture"), 0, 0, view.width, view.height);
    pen.restore();
  },

  // A tilted word's box is taller than the word, by the tilt over its length.
  level(box, angle) {
    const { x, y } = new DOMMatrix().rotate(angle).transformPoint(middleOf(box));
    const quarters = Math.round(angle / 90);
    const sides = [box[2] - box[0], box[3] - box[1]];
    const [length, tall] = quarters % 2 ? sides.reverse() : sides;
    const height = Math.max(tall / 2, tall - length * Math.abs(Math.tan(((angle - 90 * quarters) * Math.PI) / 180)));
    return [x - length / 2, y - height / 2, x + length / 2, y + height / 2];
  },
};
