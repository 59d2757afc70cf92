"""A damaged file is never taken for a whole one, and whatever a file raises, it alone fails."""

import os
import random
import shutil
import struct
import sys
import zlib
from contextlib import closing, suppress

import numpy as np
import pikepdf
import psutil
import pytest
from helpers import eventually, needs_program, rows, run
from pdfs import add_page, add_scan, bilevel, encoded, image_stream, saved, typed
from pikepdf import Dictionary, Name
from PIL import Image

import digitize
from digitize.errors import UnreadableError
from digitize.ingest.damage import DamageError, check_jbig2
from digitize.ingest.documents import load_scan, open_document

FILTERS = ["DCTDecode", "FlateDecode", "CCITTFaxDecode", "JPXDecode"]


@pytest.fixture(scope="module")
def picture(notice):
    return notice.crop((80, 80, 720, 480))


def zeroed(data, at=None, length=1024):
    at = len(data) // 2 if at is None else at
    return (data[:at] + bytes(length) + data[at + length :])[: len(data)]


def halved(data):
    return data[: len(data) // 2]


def half_zeroed(data):
    """As a download leaves it, which stopped after the file was given its length."""
    return halved(data).ljust(len(data), b"\0")


def scans_of(path):
    """A checksum of each page's pixels, or None for one that fails."""

    def pixels(document, index):
        try:
            return zlib.crc32(document.scan(index).pixels.tobytes())
        except UnreadableError:
            return None

    try:
        with closing(open_document(path)) as document:
            return [pixels(document, index) for index in range(len(document))]
    except UnreadableError:
        return [None]


@pytest.mark.parametrize("footer", [b"", typed("Scanned", top=5)])
@pytest.mark.parametrize("damage", [zeroed, halved, half_zeroed])
@pytest.mark.parametrize("kind", FILTERS)
def test_a_damaged_image_fails_its_page_alone(picture, tmp_path, kind, damage, footer):
    pdf = pikepdf.new()
    add_scan(pdf, picture, kind, damage, footer)
    add_scan(pdf, picture, kind)
    path = saved(pdf, tmp_path, stream_decode_level=pikepdf.StreamDecodeLevel.none)
    with pytest.raises(UnreadableError, match="the page is damaged: its data"):
        load_scan(path)
    assert load_scan(path, 1).width == picture.width


@pytest.mark.parametrize(
    ("kind", "sloppy"),
    [
        ("CCITTFaxDecode", lambda data: data[:-3]),  # No end mark.
        ("CCITTFaxDecode", lambda data: data + bytes(900) + b"stale"),
        ("FlateDecode", lambda data: data[:-4]),  # No checksum.
        ("FlateDecode", lambda data: data + b"\r\n"),
        ("DCTDecode", lambda data: data[:-2]),
        ("DCTDecode", lambda data: data + bytes(900)),
        ("DCTDecode", lambda data: data[:-2] + b"stray bytes" + data[-2:]),
    ],
)
def test_a_sloppy_image_is_not_a_damaged_one(picture, tmp_path, kind, sloppy):
    pdf = pikepdf.new()
    add_scan(pdf, picture, kind)
    add_scan(pdf, picture, kind, sloppy)
    path = saved(pdf, tmp_path, stream_decode_level=pikepdf.StreamDecodeLevel.none)
    assert np.abs(load_scan(path).pixels.astype(int) - load_scan(path, 1).pixels).max() < 3


def test_the_zeros_of_a_blank_jpeg_are_not_damage(tmp_path):
    data = encoded(Image.new("L", (1600, 1600), 255), "JPEG", optimize=True)
    assert bytes(4096) in data
    (tmp_path / "a.jpg").write_bytes(data)
    assert load_scan(tmp_path / "a.jpg").pixels.min() == 255


def test_a_jbig2_segment_must_be_whole():
    data = struct.pack(">IBBBI", 0, 38, 0, 1, 2000) + random.Random(1).randbytes(2000)
    check_jbig2(data)
    for damage in (zeroed, halved):
        with pytest.raises(DamageError):
            check_jbig2(damage(data))


def a_pdf(pictures, folder):
    pdf = pikepdf.new()
    for picture, kind in zip(pictures, FILTERS, strict=False):
        add_scan(pdf, picture, kind)
    add_page(pdf, typed(*(f"{n} {n**9:x}" * 4 for n in range(80, 88))))
    return saved(pdf, folder).read_bytes()


def a_tiff(compression):
    def make(pictures, _folder):
        first, *rest = map(bilevel if "group" in compression else Image.Image.copy, pictures)
        return encoded(first, "TIFF", save_all=True, append_images=rest, compression=compression)

    return make


MAKERS = {
    "pdf": a_pdf,
    "jpeg": lambda pictures, _: encoded(pictures[0], "JPEG"),
    "progressive": lambda pictures, _: encoded(pictures[0], "JPEG", progressive=True),
    "png": lambda pictures, _: encoded(pictures[0], "PNG"),
    **{f"{kind}.tif": a_tiff(kind) for kind in ("group3", "group4", "jpeg", "tiff_adobe_deflate")},
}


@pytest.mark.parametrize("kind", MAKERS)
def test_wherever_a_file_is_cut_or_zeroed_it_fails_or_loses_nothing(picture, tmp_path, kind):
    pictures = [picture.crop((n * 40, 0, n * 40 + 480, 240)) for n in range(3)]
    data, path, chance = MAKERS[kind](pictures, tmp_path), tmp_path / "b", random.Random(kind)
    path.write_bytes(data)
    assert all(whole := scans_of(path))
    ends = range(len(data) - 1500, len(data), 170)  # Where directories and tables are.
    for at in (*ends, *chance.sample(range(len(data)), 20)):
        for damaged in (data[:at], zeroed(data, at, 4096)):
            path.write_bytes(damaged)
            pages = scans_of(path)
            assert None in pages or pages == whole, at
            assert set(pages) <= {None, *whole}, at


def test_a_tiff_cut_inside_a_directory_reports_its_lost_pages(picture, tmp_path):
    data = a_tiff("group4")([picture] * 3, None)
    (tmp_path / "a.tif").write_bytes(data)
    with Image.open(tmp_path / "a.tif") as image:
        image.seek(1)
        second = image.tag_v2.offset
    for kept in (1, 30, 100):
        (tmp_path / "a.tif").write_bytes(data[: second + kept])
        assert [bool(page) for page in scans_of(tmp_path / "a.tif")] == [True, False]


def test_damaged_content_fails(tmp_path):
    pdf = pikepdf.new()
    content = zlib.compress(typed(*(f"{n**9:x}" for n in range(80, 88))))
    add_page(pdf).Contents.write(halved(content), filter=Name.FlateDecode)
    assert next(digitize.read(saved(pdf, tmp_path))).status == "failed"


def test_a_portfolio_is_not_taken_for_its_cover(tmp_path):
    pdf = pikepdf.new()
    add_page(pdf, typed("Open this in Acrobat"))
    pdf.attachments["inner.pdf"] = pikepdf.AttachedFileSpec(pdf, saved(pdf, tmp_path).read_bytes())
    assert next(digitize.read(saved(pdf, tmp_path))).status == "ok"
    pdf.Root.Collection = Dictionary()
    (page,) = digitize.read(saved(pdf, tmp_path))
    assert (page.status, "portfolio" in page.error) == ("failed", True)


@pytest.mark.parametrize("key", ["SMask", "Mask"])
def test_an_image_is_drawn_as_finely_as_its_mask(picture, tmp_path, key):
    pdf, ink = pikepdf.new(), np.asarray(bilevel(picture))
    mask = image_stream(pdf, picture, "CCITTFaxDecode")
    if key == "Mask":
        mask.ImageMask = True
        del mask.ColorSpace
    else:
        mask.Decode = [1, 0]
    page = add_scan(pdf, picture)
    page.Resources.XObject.Scan = image_stream(pdf, Image.new("L", (8, 5)), **{key: mask})
    assert np.mean((load_scan(saved(pdf, tmp_path)).pixels > 128) == ink) > 0.995


def test_what_cannot_be_read_is_a_failed_page(picture, tmp_path):
    pdf = pikepdf.new()
    add_scan(pdf, picture).CropBox = [5000, 5000, 6000, 6000]
    add_scan(pdf, picture)
    assert [page.status for page in digitize.read(saved(pdf, tmp_path))] == ["failed", "ok"]
    huge = np.broadcast_to(np.float32(0), (30_000, 30_000))
    for array in (huge, np.zeros((1, 40_000), np.uint8), np.zeros((0, 5)), np.zeros(9)):
        (page,) = digitize.read(array)
        assert (page.status, bool(page.error)) == ("failed", True)


def test_a_jpeg_that_was_deflated_is_checked_at_both_levels(picture, tmp_path):
    pdf = pikepdf.new()
    for damage in (bytes, zeroed):
        image = add_scan(pdf, picture).Resources.XObject.Scan
        data = damage(zlib.compress(image.read_raw_bytes(), 0))
        image.write(data, filter=[Name.FlateDecode, Name.DCTDecode])
    assert [bool(page) for page in scans_of(saved(pdf, tmp_path))] == [True, False]


@needs_program("pdftoppm")
@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in is a shell script")
def test_pdftoppm_does_not_outlive_a_page_that_timed_out(scans, out, tmp_path, monkeypatch):
    pdf, noted = pikepdf.new(), tmp_path / "pid"
    add_page(pdf)
    saved(pdf, scans)
    (stand_in := tmp_path / "pdftoppm").write_text(
        f'#!/bin/sh\n[ "$1" = -v ] && exec {shutil.which("pdftoppm")} -v\n'
        f"echo $$ > '{noted}'\nexec sleep 600\n"
    )
    stand_in.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    for limit in (3, 15, 60):  # A slow machine may not get as far as starting it.
        run(scans, out, pdf_renderer="poppler", time_limit=limit, force=True)
        if noted.exists():
            break
    assert "time limit" in rows(out)[0]["error"]
    with suppress(psutil.NoSuchProcess):
        drawing = psutil.Process(int(noted.read_text()))
        eventually(lambda: drawing.status() == psutil.STATUS_ZOMBIE)
