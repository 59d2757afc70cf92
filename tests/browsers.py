"""One way to drive Chromium, through Playwright, and Firefox, through WebDriver BiDi."""

import json
import shutil
import subprocess
import time
from contextlib import contextmanager
from itertools import count

from helpers import eventually

#: Seconds that anything may take on a slow machine.
PATIENCE = 120
#: WebDriver's codes for the keys that have names.
CODES = {
    "Backspace": "\ue003", "Tab": "\ue004", "Enter": "\ue006", "Shift": "\ue008",
    "Control": "\ue009", "Alt": "\ue00a", "Escape": "\ue00c", "Space": " ", "PageUp": "\ue00e",
    "PageDown": "\ue00f", "End": "\ue010", "Home": "\ue011", "ArrowLeft": "\ue012",
    "ArrowUp": "\ue013", "ArrowRight": "\ue014", "ArrowDown": "\ue015",
}  # fmt: skip


class Tab:
    """A user of their own, with storage of their own."""

    def until(self, expression, expected=True):
        deadline = time.monotonic() + PATIENCE
        guarded = f"(() => {{ try {{ return {expression} }} catch (e) {{ return `${{e}}` }} }})()"
        while (found := self.js(guarded)) != expected and time.monotonic() < deadline:
            time.sleep(0.1)
        assert found == expected, expression

    def shows(self, selector, text):
        self.until(f"{one(selector)}.textContent.includes({json.dumps(text)})")

    def box(self, selector):
        self.until(f"{one(selector)}.getBoundingClientRect().width > 0")
        return self.js(f"{one(selector)}.getBoundingClientRect().toJSON()")

    def middle(self, selector):
        box = self.box(selector)
        return round(box["x"] + box["width"] / 2), round(box["y"] + box["height"] / 2)

    def click(self, selector):
        self.box(selector)
        self.js(f"{one(selector)}.scrollIntoView({{block: 'nearest'}}) && null")
        self.drag(*[self.middle(selector)] * 2)


def one(selector):
    return f"document.querySelector({json.dumps(selector)})"


class ChromiumTab(Tab):
    def __init__(self, browser):
        self.page = browser.new_context().new_page()
        self.page.set_default_timeout(PATIENCE * 1000)
        self.errors, self._protocol = [], self.page.context.new_cdp_session(self.page)
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.go, self.reload, self.js = self.page.goto, self.page.reload, self.page.evaluate
        self.type, self.hover = self.page.keyboard.type, self.page.mouse.move
        self.close = self.page.context.close

    def resize(self, width, height):
        self.page.set_viewport_size({"width": width, "height": height})

    def press(self, *chords):
        for chord in chords:
            self.page.keyboard.press(chord)

    def drag(self, start, end):
        self.hover(*start)
        self.page.mouse.down()
        self.hover(*end)
        self.page.mouse.up()

    def wheel(self, point, down):
        self.hover(*point)
        self.page.mouse.wheel(0, down)

    def pinch(self, starts, ends):
        for kind, points in (("touchStart", starts), ("touchMove", ends), ("touchEnd", [])):
            fingers = [{"x": x, "y": y, "id": n} for n, (x, y) in enumerate(points)]
            self._protocol.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})

    def compose(self, text):
        caret = {"selectionStart": len(text), "selectionEnd": len(text)}
        self._protocol.send("Input.imeSetComposition", {"text": text, **caret})

    def key_in_composition(self, code):
        key = {"type": "rawKeyDown", "key": "Process", "code": code, "windowsVirtualKeyCode": 229}
        self._protocol.send("Input.dispatchKeyEvent", key)

    def commit(self, text):
        self._protocol.send("Input.insertText", {"text": text})


class FirefoxTab(Tab):
    def __init__(self, socket, ids):
        self._socket, self._ids, self.errors = socket, ids, []
        self._user = self.send("browser.createUserContext")
        made = self.send("browsingContext.create", type="window", **self._user)
        self._tab = {"context": made["context"]}

    def send(self, method, **params):
        number = next(self._ids)
        self._socket.send(json.dumps({"id": number, "method": method, "params": params}))
        while (message := json.loads(self._socket.recv(PATIENCE))).get("id") != number:
            entry = message.get("params", {})
            if entry.get("type") == "javascript" and entry["level"] == "error":
                self.errors.append(entry["text"])
        assert message["type"] == "success", message
        return message["result"]

    def close(self):
        self.send("browser.removeUserContext", **self._user)

    def go(self, url):
        self.send("browsingContext.navigate", **self._tab, url=url, wait="complete")

    def reload(self):
        self.send("browsingContext.reload", **self._tab, wait="complete")

    def js(self, expression):
        call = f"(async () => JSON.stringify(await ({expression}) ?? null))()"
        done = self.send("script.evaluate", expression=call, target=self._tab, awaitPromise=True)
        assert done["type"] == "success", done
        return json.loads(done["result"]["value"])

    def resize(self, width, height):
        size = {"width": width, "height": height}
        self.send("browsingContext.setViewport", **self._tab, viewport=size)

    def _perform(self, *sources):
        self.send("input.performActions", **self._tab, actions=sources)

    def _chords(self, chords):
        steps = [
            {"type": kind, "value": CODES.get(key, key)}
            for keys in chords
            for kind, order in (("keyDown", keys), ("keyUp", keys[::-1]))
            for key in order
        ]
        self._perform({"type": "key", "id": "keyboard", "actions": steps})

    def press(self, *chords):
        self._chords([chord.split("+") for chord in chords])

    def type(self, text):
        self._chords([[character] for character in text])

    def _pointer(self, name, kind, start, end=None):
        moves = [{"type": "pointerMove", "x": x, "y": y} for x, y in (start, end or start)]
        down, up = ({"type": step, "button": 0} for step in ("pointerDown", "pointerUp"))
        steps = [moves[0], down, moves[1], up] if end else moves[:1]
        device = {"type": "pointer", "id": name, "parameters": {"pointerType": kind}}
        return device | {"actions": steps}

    def hover(self, x, y):
        self._perform(self._pointer("mouse", "mouse", (x, y)))

    def drag(self, start, end):
        self._perform(self._pointer("mouse", "mouse", start, end))

    def wheel(self, point, down):
        step = {"type": "scroll", "x": point[0], "y": point[1], "deltaX": 0, "deltaY": down}
        self._perform({"type": "wheel", "id": "wheel", "actions": [step]})

    def pinch(self, starts, ends):
        paths = enumerate(zip(starts, ends, strict=True))
        self._perform(*(self._pointer(f"finger{n}", "touch", *path) for n, path in paths))

    # BiDi cannot drive an input method, so these send the events that one would.
    def _compose(self, event, text):
        self.js(f"""((field, text) => {{
            const start = field.composingFrom ??= field.selectionStart;
            field.setRangeText(text, start, field.selectionEnd, "end");
            field.dispatchEvent(new CompositionEvent("{event}", {{data: text, bubbles: true}}));
            field.dispatchEvent(new InputEvent("input", {{isComposing: true, bubbles: true}}));
        }})(document.activeElement, {json.dumps(text)})""")

    def compose(self, text):
        self._compose("compositionstart", text)

    def key_in_composition(self, code):
        key = json.dumps({"key": "Process", "code": code, "isComposing": True, "bubbles": True})
        self.js(f"document.activeElement.dispatchEvent(new KeyboardEvent('keydown', {key}))")

    def commit(self, text):
        self._compose("compositionend", text)


@contextmanager
def chromium(_folder):
    """Yields a function that opens a tab."""
    from playwright.sync_api import sync_playwright

    quiet = ["--disable-background-networking", "--disable-component-update"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)
        yield lambda: ChromiumTab(browser)
        browser.close()


@contextmanager
def firefox(folder):
    """Remote control also turns off Firefox's own calls to the network."""
    from websockets.sync.client import connect

    command = ["firefox-esr", "--headless", "--profile", folder, "--remote-debugging-port=0"]
    silent = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([*command, "--no-remote"], **silent) as process:
        try:
            notice = folder / "WebDriverBiDiServer.json"
            eventually(lambda: notice.exists() and notice.read_text().endswith("}"))
            address = "ws://{ws_host}:{ws_port}/session".format(**json.loads(notice.read_text()))
            with connect(address, proxy=None, open_timeout=PATIENCE, max_size=None) as socket:
                for number, (method, params) in enumerate(
                    [
                        ("session.new", {"capabilities": {}}),
                        ("session.subscribe", {"events": ["log.entryAdded"]}),
                    ]
                ):
                    socket.send(json.dumps({"id": number, "method": method, "params": params}))
                    assert json.loads(socket.recv(PATIENCE))["type"] == "success"
                ids = count(2)
                yield lambda: FirefoxTab(socket, ids)
        finally:
            process.terminate()
