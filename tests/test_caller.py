"""`digitize.read` changes nothing in the program that calls it."""

import subprocess
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor

import pillow_heif
import pytest
from helpers import EXAMPLES
from PIL import Image

import digitize
from digitize.ingest.documents import load_scan

CALLER = """
import gc, logging, os, signal, sys, warnings
import cv2, numpy
from PIL import Image, ImageFile

def state():
    return {
        "pillow": (Image.MAX_IMAGE_PIXELS, ImageFile.LOAD_TRUNCATED_IMAGES, "HEIF" in Image.OPEN),
        "warnings": (list(warnings.filters), warnings.showwarning),
        "logging": (logging.root.level, list(logging.root.handlers)),
        "threads": cv2.getNumThreads(),
        "numpy": (numpy.geterr(), numpy.random.get_state()[1].tolist()),
        "python": (gc.get_threshold(), list(sys.meta_path), sys.getrecursionlimit(), os.getcwd()),
        "signals": [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)],
        "environment": {k: v for k, v in os.environ.items() if k != "ORT_DISABLE_TELEMETRY"},
    }

before = state()
import digitize
for path in sys.argv[1:]:
    for page in digitize.read(path):
        assert page.status != "failed", page.error
        assert [key for key, value in state().items() if value != before[key]] == []
"""


def test_no_setting_changes(tmp_path):
    image = Image.new("RGB", (64, 64), "white")
    pillow_heif.from_pillow(image).save(tmp_path / "a.heic")
    image.save(tmp_path / "a.tif")
    paths = [*tmp_path.iterdir(), EXAMPLES / "booklet.pdf"]
    subprocess.run([sys.executable, "-W", "error", "-c", CALLER, *paths], check=True)


@pytest.mark.filterwarnings("error", "ignore::ResourceWarning")  # Of other tests' sockets.
@pytest.mark.parametrize("ending", ["png", "jpg", "tif", "webp", "gif", "avif"])
def test_a_page_past_pillows_limit_is_read_and_the_limit_stays(tmp_path, monkeypatch, ending):
    Image.new("L", (200, 200), 255).save(path := tmp_path / f"a.{ending}")
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 1000)
    filters = list(warnings.filters)
    assert next(digitize.read(path)).status == "blank"
    with ThreadPoolExecutor(4) as threads:
        assert {scan.width for scan in threads.map(load_scan, [path] * 40)} == {200}
    assert (Image.MAX_IMAGE_PIXELS, warnings.filters) == (1000, filters)


def test_importing_the_flow_loses_nothing_that_its_caller_has_yet_to_finalize():
    program = """
class Log:
    def __del__(self, write=print):
        write("closed")
log = Log()
log.itself = log
import digitize.flows
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.stdout == "closed\n"
