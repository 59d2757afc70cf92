// The scan: zoom, pan, and drawing a box. Its marks tint the paper, and so never cover ink.
"use strict";

const ZOOM_STEP = 1.4;
// The wheel turns this many pixels to double the size.
const WHEEL_DOUBLING = 400;
// Browsers that count the wheel in lines mean about this many pixels by one.
const WHEEL_LINE = 32;
// The largest zoom, in screen pixels for one of the page's.
const MOST_ZOOM = 8;
// A press that moves fewer pixels than this is a click.
const CLICK_SLACK = 5;
// Pixels kept around the page,
const SCAN_MARGIN = 16;
// and above and below a line that is brought into view.
const REVEAL_MARGIN = 60;
// Print that takes less than this share of the page's width is shown with its margins.
const NARROW_PRINT = 0.4;

// The box around another, once a matrix has moved it.
function mapped([left, top, right, bottom], matrix) {
  const corners = [[left, top], [right, top], [left, bottom], [right, bottom]].map(([x, y]) => matrix.transformPoint({ x, y }));
  return around(corners.map(({ x, y }) => [x, y, x, y]));
}

const scan = {
  // From the page's pixels to the frame's.
  matrix: new DOMMatrix(),
  pointers: new Map(),

  start() {
    const frame = byId("frame");
    const middle = () => ({ x: frame.clientWidth / 2, y: frame.clientHeight / 2 });
    byId("zoom-in").onclick = () => this.zoom(ZOOM_STEP, middle());
    byId("zoom-out").onclick = () => this.zoom(1 / ZOOM_STEP, middle());
    byId("fit").onclick = () => this.fit(!this.whole);
    frame.addEventListener("wheel", (event) => this.wheel(event), { passive: false });
    frame.onpointerdown = (event) => this.down(event);
    frame.onpointermove = (event) => this.move(event);
    frame.onpointerup = frame.onpointercancel = (event) => this.up(event);
    byId("picture").onload = () => (byId("picture").classList.remove("waiting"), this.onpicture());
    byId("picture").onerror = async () => {
      const { view } = this;
      const why = await backend.whyNoPicture(view);
      if (samePage(view, this.view)) say("gone", `No picture: ${why}.`);
    };
    new ResizeObserver(() => this.view?.width && this.frameWidth !== frame.clientWidth && this.fit(this.whole)).observe(frame);
  },

  open(view) {
    this.view = view;
    this.drawing(false);
    say("gone", null);
    byId("sheet").hidden = !view.width;
    byId("picture").classList.add("waiting");
    if (!view.width) return byId("picture").removeAttribute("src");
    Object.assign(byId("sheet").style, { width: `${view.width}px`, height: `${view.height}px` });
    byId("picture").src = backend.picture(view);
    this.fit(this.whole);
  },

  // `marks` are {box, name, onclick}; each is given its `rect`. Later ones lie on top.
  mark(marks) {
    byId("marks").replaceChildren(...marks.map((mark) => (mark.rect = this.rect(mark))));
  },

  rect({ box: [left, top, right, bottom], name, onclick }) {
    const rect = document.createElementNS(byId("marks").namespaceURI, "rect");
    Object.entries({ x: left, y: top, width: right - left, height: bottom - top, class: name }).forEach((pair) => rect.setAttribute(...pair));
    return Object.assign(rect, { chosen: onclick });
  },

  // The whole page, or the width of what is printed on it.
  fit(whole) {
    const { clientWidth, clientHeight } = byId("frame");
    if (!clientWidth) return;
    const turn = new DOMMatrix().rotate(this.view.rotation);
    const page = [0, 0, this.view.width, this.view.height];
    const inked = this.view.regions.length && mapped(around(this.view.regions.map((region) => region.box)), turn);
    const sheet = mapped(page, turn);
    const isNarrow = !inked || inked[2] - inked[0] < NARROW_PRINT * (sheet[2] - sheet[0]);
    const [left, top, right, bottom] = whole || isNarrow ? sheet : inked;
    const [across, down] = [(clientWidth - 2 * SCAN_MARGIN) / (right - left), (clientHeight - 2 * SCAN_MARGIN) / (bottom - top)];
    Object.assign(this, { whole, frameWidth: clientWidth, least: Math.min(clientWidth / (sheet[2] - sheet[0]), clientHeight / (sheet[3] - sheet[1])) / ZOOM_STEP });
    const scale = whole ? Math.min(across, down) : across;
    this.matrix = new DOMMatrix().translate((clientWidth - scale * (right - left)) / 2, SCAN_MARGIN).scale(scale).translate(-left, -top).multiply(turn);
    this.pan(0, 0);
  },

  zoom(factor, { x, y }) {
    const scale = Math.hypot(this.matrix.a, this.matrix.b);
    const allowed = clamp(scale * factor, this.least, Math.max(MOST_ZOOM, scale)) / scale;
    this.matrix = new DOMMatrix().scale(allowed, allowed, 1, x, y).multiply(this.matrix);
    this.pan(0, 0);
  },

  // Some of the page always stays in view.
  pan(x, y) {
    const { clientWidth, clientHeight } = byId("frame");
    const [left, top, right, bottom] = mapped([0, 0, this.view.width, this.view.height], this.matrix);
    this.matrix.e += clamp(x, REVEAL_MARGIN - right, clientWidth - REVEAL_MARGIN - left);
    this.matrix.f += clamp(y, REVEAL_MARGIN - bottom, clientHeight - REVEAL_MARGIN - top);
    byId("sheet").style.transform = this.matrix;
  },

  reveal(box) {
    const { clientWidth, clientHeight } = byId("frame");
    const [left, top, right, bottom] = mapped(box, this.matrix);
    const [pageLeft, pageTop, pageRight, pageBottom] = mapped([0, 0, this.view.width, this.view.height], this.matrix);
    // To the middle, but no further than brings the page's edge into view.
    const shift = (start, end, size, first, last, margin) => {
      if (start >= Math.min(margin, start - first) && end <= size - Math.min(margin, last - end)) return 0;
      const centring = Math.max((size - start - end) / 2, SCAN_MARGIN - start);
      return centring > 0 ? Math.min(centring, SCAN_MARGIN - first) : Math.max(centring, size - SCAN_MARGIN - last);
    };
    this.pan(shift(left, right, clientWidth, pageLeft, pageRight, 0), shift(top, bottom, clientHeight, pageTop, pageBottom, REVEAL_MARGIN));
  },

  drawing(on) {
    press("draw", on);
    byId("frame").classList.toggle("drawing", on);
  },

  pointOf(event) {
    const { left, top } = byId("frame").getBoundingClientRect();
    return { x: event.clientX - left, y: event.clientY - top };
  },

  wheel(event) {
    event.preventDefault();
    if (!this.view?.width) return;
    const [x, y] = [event.deltaX, event.deltaY].map((delta) => delta * (event.deltaMode ? WHEEL_LINE : 1));
    if (event.shiftKey) return this.pan(0, -(y || x));
    Math.abs(x) > Math.abs(y) ? this.pan(-x, 0) : this.zoom(2 ** (-y / WHEEL_DOUBLING), this.pointOf(event));
  },

  down(event) {
    if (event.button || !this.view?.width) return;
    byId("frame").setPointerCapture(event.pointerId);
    this.pointers.set(event.pointerId, this.pointOf(event));
    this.sketch?.remove();
    this.press = this.pointers.size === 1 ? { ...this.pointOf(event), target: event.target, moved: false } : null;
  },

  move(event) {
    const [before, now] = [this.pointers.get(event.pointerId), this.pointOf(event)];
    if (!before) return;
    const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);
    if (this.press && !(this.press.moved ||= distance(this.press, now) > CLICK_SLACK)) return;
    this.pointers.set(event.pointerId, now);
    const other = [...this.pointers.values()].find((point) => point !== now);
    if (other) {
      this.zoom(distance(now, other) / (distance(before, other) || 1), other);
    } else if (this.press && isPressed("draw")) {
      this.sketch?.remove();
      this.sketch = byId("marks").appendChild(this.rect({ box: this.drawn(now), name: "sketch" }));
    } else {
      this.pan(now.x - before.x, now.y - before.y);
    }
  },

  up(event) {
    const { press: pressed } = this;
    this.pointers.delete(event.pointerId);
    this.sketch?.remove();
    if (pressed && event.type === "pointerup") {
      const box = this.drawn(this.pointOf(event));
      if (!pressed.moved) pressed.target.chosen?.();
      else if (isPressed("draw") && box[2] > box[0] && box[3] > box[1]) this.ondrawn(box);
    }
    this.press = null;
  },

  drawn({ x, y }) {
    const box = mapped([this.press.x, this.press.y, x, y], this.matrix.inverse());
    return box.map((edge, n) => clamp(Math.round(edge), 0, n % 2 ? this.view.height : this.view.width));
  },
};
