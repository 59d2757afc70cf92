"""Random operations on a small archive, which must agree with a simple model after each."""

import hashlib
import io
import json
import os
import random
import time
from dataclasses import dataclass, field
from functools import cache

import pyarrow.parquet as pq
import pytest
from helpers import cli, eventually, rows, run, run_elsewhere, save_pages, session_of
from PIL import Image, ImageOps

import digitize

#: Set DIGITIZE_SEEDS=20 for a long trial.
SEEDS = int(os.environ.get("DIGITIZE_SEEDS", "1"))
OPERATIONS = ("add", "rename", "replace", "remove", "damage", "correct", "kill", "switch_model")
ROUNDS = 2
MODELS = ("hog-line", "hog-mlp")


@dataclass
class Scan:
    data: bytes
    #: The text that a person gave, by page.
    corrected: dict = field(default_factory=dict)
    #: What last read it.
    model: str = ""

    @property
    def sha256(self):
        return hashlib.sha256(self.data).hexdigest()

    def texts(self):
        return [
            self.corrected.get(n, text) for n, text in enumerate(reading(self.data, self.model), 1)
        ]


@cache
def reading(data, model):
    image = Image.open(io.BytesIO(data))
    return [
        next(digitize.read(image.seek(n) or image.copy(), recognizer=model)).text
        for n in range(image.n_frames)
    ]


class Archive:
    """Each operation changes the real folders and the model alike."""

    def __init__(self, scans, out, slips, rng):
        self.scans, self.out, self.slips, self.rng = scans, out, slips, rng
        self.model, self.made = MODELS[0], 0
        #: By name: the files in SCANS, and what OUT should hold. Then what replaced/ should.
        self.files, self.held, self.replaced = {}, {}, []

    def add(self, name=None):
        name, pages = name or self.unused_name(), []
        for _ in range(self.rng.choice((1, 1, 3, 6))):
            self.made += 1  # No two pages have the same pixels.
            image = self.rng.choice(self.slips)[0]
            pages.append(ImageOps.expand(image, (0, 0, self.made, 0), image.getpixel((0, 0))))
        (self.scans / name).parent.mkdir(exist_ok=True)
        save_pages(self.scans / name, pages)
        self.files[name] = self.held[name] = Scan((self.scans / name).read_bytes())
        return name

    def rename(self, old=None):
        old, new = old or self.any_file(), self.unused_name()
        (self.scans / new).parent.mkdir(exist_ok=True)
        (self.scans / old).rename(self.scans / new)
        self.files[new] = self.held[new] = self.files.pop(old)
        del self.held[old]
        if self.rng.random() < 0.3:
            self.add(old)

    def replace(self):
        name = self.any_file()
        self.replaced.append((name, self.held[name]))
        self.add(name)

    def remove(self):
        if len(self.files) > 1:
            (self.scans / (name := self.any_file())).unlink()
            del self.files[name]

    def damage(self):
        tree = self.rng.choice(("pages", "words", "text"))
        path = self.rng.choice(sorted((self.out / tree / self.any_file()).iterdir()))
        data = path.read_bytes()
        path.unlink() if self.rng.random() < 0.3 else path.write_bytes(data[: len(data) // 2])

    def correct(self):
        """Each page has one line. The scan may have been removed."""
        row = self.rng.choice([row for row in rows(self.out) if row["text"].count("\n") == 1])
        scan, number = self.held[row["source"]], row["page"]
        if number in scan.corrected:
            return
        words = pq.read_table(self.out / "words" / row["source"] / f"{number:04}.parquet")
        boxes = [
            [w[edge] for edge in ("left", "top", "right", "bottom")] for w in words.to_pylist()
        ]
        text = f"सुधार {self.rng.randrange(1000)}"
        entry = {key: row[key] for key in ("sha256", "page", "width", "height")}
        path = self.out.with_name("corrections.json")
        path.write_text(
            json.dumps({"format": 1, "corrections": [entry | {"boxes": boxes, "text": text}]})
        )
        cli("correct", self.out, path)
        scan.corrected[number] = text + "\n"

    def kill(self):
        """While it reads a new file, and the old ones again. The new one may then be renamed."""
        name = self.add()
        with run_elsewhere(self.scans, self.out, recognizer=self.model, force=True) as process:
            eventually(lambda: (self.out / "text" / name).exists() or process.poll() is not None)
            time.sleep(self.rng.random() * 0.03)
            process.kill()
            eventually(lambda: not session_of(process), 10)
        if self.rng.random() < 0.5:
            self.rename(name)

    def switch_model(self):
        self.model = MODELS[1 - MODELS.index(self.model)]

    def any_file(self):
        return self.rng.choice(sorted(self.files))

    def unused_name(self):
        self.made += 1
        return f"{self.rng.choice(('', 'a/', 'z/'))}{self.made}.tif"

    def run_and_check(self):
        assert not run(self.scans, self.out, recognizer=self.model).failures
        for scan in self.files.values():
            scan.model = self.model
        check(self.out, self.held)
        assert {path.parent.name for path in self.out.glob("replaced/*/pages")} == {
            scan.sha256 for _, scan in self.replaced
        }
        for name, scan in self.replaced:
            check(self.out / "replaced" / scan.sha256, {name: scan})


def check(folder, held):
    """The rows, the text files and the words all say what the model does, and nothing else."""
    expected = {
        (name, number): text
        for name, scan in held.items()
        for number, text in enumerate(scan.texts(), 1)
    }
    found = rows(folder)
    assert [((row["source"], row["page"]), row["text"]) for row in found] == sorted(
        expected.items()
    )
    for row in found:
        assert (row["sha256"], row["recognizer"]) == (
            held[row["source"]].sha256,
            held[row["source"]].model,
        )
    assert {
        (path.parent.relative_to(folder / "text").as_posix(), int(path.stem)): path.read_text(
            "utf-8"
        )
        for path in folder.glob("text/**/*.txt")
    } == expected
    words = {}
    for word in pq.read_table(folder / "words").to_pylist():
        words.setdefault((word["source"], word["page"]), []).append(word["text"])
    assert words == {page: text.split() for page, text in expected.items() if text}


@pytest.mark.parametrize("seed", range(SEEDS))
def test_the_archive_agrees_with_its_model(scans, out, slips, seed):
    rng = random.Random(seed)
    archive = Archive(scans, out, slips, rng)
    archive.add()
    for operation in ("add", *rng.sample(OPERATIONS * ROUNDS, len(OPERATIONS) * ROUNDS)):
        print(operation)
        getattr(archive, operation)()
        archive.run_and_check()
