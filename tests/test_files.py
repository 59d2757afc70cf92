import io
import re
import struct
import zipfile
import zlib
from contextlib import closing

import cv2
import numpy as np
import pikepdf
import pillow_heif
import pypdfium2 as pdfium
import pytest
import tifffile
from helpers import EXAMPLES, SHARED, cer, cli, needs_program, needs_shared, save_pages
from pdfs import bilevel, encoded
from PIL import Image, ImageOps

import digitize
from digitize.ingest.documents import load_scan, open_document


@pytest.fixture(scope="module")
def clean(notice):
    image = notice.crop((80, 80, 1160, 500))
    return image, next(digitize.read(image)).text


def exif(orientation):
    tags = Image.Exif()
    tags[0x0112] = orientation
    return tags


def as_alpha(image, tone):
    return Image.merge(
        "LA",
        (Image.new("L", image.size, tone), ImageOps.invert(ImageOps.autocontrast(image, (0, 50)))),
    )


def deep(image):
    return np.asarray(image).astype(np.uint16) * 257


def avif_of_the_general_brand(image, path):
    path.write_bytes(encoded(image, "AVIF", speed=10).replace(b"ftypavif", b"ftypmif1"))


def with_thumbnail(image, path):
    with tifffile.TiffWriter(path) as tiff:
        tiff.write(np.asarray(image.reduce(8)), extratags=[(255, "H", 1, 2)])
        tiff.write(np.asarray(image))


SAVED_AS = {
    "a.jpg": lambda image, path: image.convert("RGB").save(path, progressive=True),
    "CAPITALS.JPEG": lambda image, path: image.save(path),
    "wrong.pdf": lambda image, path: image.save(path, "PNG"),
    "no ending": lambda image, path: image.save(path, "TIFF"),
    "a.jp2": lambda image, path: image.save(path),
    "a.webp": lambda image, path: image.save(path),
    "a.bmp": lambda image, path: image.save(path),
    "a.gif": lambda image, path: image.save(path),
    "a.pbm": lambda image, path: bilevel(image).save(path),
    "a.heic": lambda image, path: pillow_heif.from_pillow(image.convert("RGB")).save(path),
    "g3.tif": lambda image, path: bilevel(image).save(path, compression="group3"),
    "g4.tif": lambda image, path: bilevel(image).save(path, compression="group4"),
    "cmyk.jpg": lambda image, path: image.convert("CMYK").save(path),
    "palette.png": lambda image, path: image.convert("RGB").quantize(8).save(path),
    "alpha.png": lambda image, path: as_alpha(image, 0).save(path),
    "white on clear.png": lambda image, path: as_alpha(image, 255).save(path),
    "16 bits.png": lambda image, path: cv2.imwrite(
        str(path), np.asarray(image).astype(np.uint16) * 257
    ),
    "16 bits, narrow.tif": lambda image, path: cv2.imwrite(
        str(path), np.asarray(image).astype(np.uint16) + 900
    ),
    "48 bits, narrow.png": lambda image, path: cv2.imwrite(
        str(path), np.asarray(image.convert("RGB")).astype(np.uint16)
    ),
    "48 bits, narrow.tif": lambda image, path: cv2.imwrite(
        str(path), np.asarray(image.convert("RGB")).astype(np.uint16)
    ),
    "48 bits, planar.tif": lambda image, path: tifffile.imwrite(
        path, np.stack([deep(image)] * 3), photometric="rgb", planarconfig="separate"
    ),
    "white is zero.tif": lambda image, path: tifffile.imwrite(
        path, ~deep(image), photometric="miniswhite"
    ),
    "mif1.avif": avif_of_the_general_brand,
    "old thumbnail.tif": with_thumbnail,
    "no end mark.jpg": lambda image, path: path.write_bytes(encoded(image, "JPEG")[:-2]),
    "padded.jpg": lambda image, path: path.write_bytes(
        encoded(image, "JPEG")[:-2] + bytes(2000) + b"\xff\xd9"
    ),
    "exif.jpg": lambda image, path: image.rotate(90, expand=True).save(path, exif=exif(6)),
    "exif.tif": lambda image, path: image.rotate(270, expand=True).save(path, exif=exif(8)),
    "mirrored.png": lambda image, path: ImageOps.mirror(image).save(path, exif=exif(2)),
    "false dpi.png": lambda image, path: image.save(path, dpi=(9000, 9000)),
    "camera.jpg": lambda image, path: image.save(
        path, "MPO", save_all=True, append_images=[image.reduce(4)]
    ),
    "a.pdf": lambda image, path: image.save(path),
    "tiny page.pdf": lambda image, path: image.save(path, resolution=2400),
}


@pytest.mark.parametrize("name", SAVED_AS)
def test_each_format_reads_like_the_clean_page(name, clean, tmp_path):
    image, text = clean
    SAVED_AS[name](image, tmp_path / name)
    (page,) = digitize.read(tmp_path / name)
    assert (page.error, page.rotation, page.width, page.height) == (None, 0, *image.size)
    assert cer(text, page.text) < 1.5
    assert np.median(page.scan()) > 128, "it is not a negative"


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("ending", ["jpg", "tif", "png", "webp"])
def test_every_orientation_is_shown_as_pillow_shows_it(orientation, ending, tmp_path):
    image = Image.fromarray(np.arange(6, dtype=np.uint8).reshape(2, 3) * 50).resize((48, 32), 0)
    image.save(path := tmp_path / f"a.{ending}", exif=exif(orientation), lossless=True)
    image.getexif()[0x0112] = orientation
    shown = np.asarray(ImageOps.exif_transpose(image)).astype(int)
    assert np.abs(load_scan(path).pixels - shown).max() < 5


@pytest.mark.parametrize("mode", ["1", "L", "RGB", "text"])
def test_each_image_of_a_netpbm_file_is_a_page(mode, tmp_path):
    widths = (9, 20, 33)
    images = [
        b"P1\n# P4 is not meant\n%d 1\n%s\n" % (width, b"0" * width)
        if mode == "text"
        else encoded(Image.new(mode, (width, 5), "white"), "PPM")
        for width in widths
    ]
    (path := tmp_path / "a.pbm").write_bytes(b"".join(images) + b"\n")
    assert tuple(page.width for page in digitize.read(path)) == widths
    path.write_bytes(b"".join(images)[:-4])
    assert [page.status for page in digitize.read(path)] == ["blank", "blank", "failed"]


def test_unequal_resolutions(clean, tmp_path):
    image, text = clean
    image.resize((image.width * 2, image.height)).save(tmp_path / "fax.tif", dpi=(204, 102))
    (page,) = digitize.read(tmp_path / "fax.tif")
    assert cer(text, page.text) < 1.5
    assert (
        page.width
        == 2 * image.width
        > max(word.box.right for word in page.words)
        > 1.8 * image.width
    )


@pytest.mark.parametrize(
    "name", ["a.jpg", "a.webp", "a.bmp", "a.jp2", "g4.tif", "palette.png", "a.heic", "a.pdf"]
)
def test_a_truncated_file_is_not_half_read(name, clean, tmp_path):
    SAVED_AS[name](clean[0], path := tmp_path / name)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    assert [(page.status, page.text) for page in digitize.read(path)] == [("failed", "")]


def test_a_truncated_tiff_keeps_its_whole_pages_and_reports_the_rest(slips, tmp_path):
    save_pages(path := tmp_path / "a.tif", [image for image, _ in slips[:3]])
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    pages = list(digitize.read(path))
    assert pages[0].text == slips[0][1]
    assert {page.status for page in pages[1:]} == {"failed"}


def test_a_page_past_the_limit_is_refused_from_its_header(tmp_path):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    for side in (21_000, 90_000):
        header = chunk(b"IHDR" + struct.pack(">IIBBBBB", side, side, 8, 0, 0, 0, 0))
        (tmp_path / "a.png").write_bytes(b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT"))
        assert "400 megapixels" in next(digitize.read(tmp_path / "a.png")).error


def test_other_formats_are_named(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.docx", "w") as archive:
        archive.write(EXAMPLES / "booklet.pdf")
    (tmp_path / "b.pdf").write_bytes((tmp_path / "a.docx").read_bytes())
    (tmp_path / "c.djvu").write_bytes(b"AT&TFORM" + bytes(50))
    (tmp_path / "d.png").touch()
    errors = [next(digitize.read(path)).error for path in sorted(tmp_path.iterdir())]
    assert [re.search("Word|ZIP|DjVu|empty", error)[0] for error in errors] == [
        "Word",
        "ZIP",
        "DjVu",
        "empty",
    ]


def edited_pdf(image, path, edit, **saving):
    image.save(file := io.BytesIO(), "PDF", quality=90)
    with pikepdf.open(file) as pdf:
        edit(pdf.pages[0])
        pdf.save(path, **saving)
    return path


def test_a_lone_image_is_taken_pixel_for_pixel(clean, tmp_path):
    image = bilevel(clean[0])
    image.save(tmp_path / "a.pdf", resolution=211)
    assert (load_scan(tmp_path / "a.pdf").pixels == np.asarray(image.convert("L"))).all()


@pytest.mark.parametrize("turn", [0, 90, 180, 270])
@pytest.mark.parametrize("box", [(0, 0, 1080, 420), (-30, -10, 1100, 450), (40, 25, 900, 440)])
def test_a_lone_jpeg_lies_where_pdfium_draws_it(clean, tmp_path, turn, box):
    def edit(page):
        page.MediaBox, page.Rotate = box, turn

    path = edited_pdf(clean[0], tmp_path / "a.pdf", edit)
    drawn = pdfium.PdfDocument(path)[0].render(grayscale=True).to_numpy()
    assert np.abs(load_scan(path).pixels.astype(int) - drawn).mean() < 0.5


@pytest.mark.parametrize(
    "renderer", ["pdfium", pytest.param("poppler", marks=needs_program("pdftoppm"))]
)
def test_a_pdf_page_is_read_as_a_viewer_shows_it(clean, tmp_path, renderer):
    image, text = clean
    heading, *body = text.splitlines()

    def read(picture, edit):
        return next(
            digitize.read(edited_pdf(picture, tmp_path / "a.pdf", edit), pdf_renderer=renderer)
        )

    page = read(image.rotate(90, expand=True), lambda page: page.rotate(90, relative=False))
    assert (page.rotation, page.width) == (0, image.width)
    assert cer(text, page.text) < 1.5
    top = [0, image.height - 140, image.width, image.height]
    assert read(image, lambda page: setattr(page.obj, "CropBox", top)).text == heading + "\n"
    clip = f"0 {image.height - 140} {image.width} 140 re W n".encode()
    assert read(image, lambda page: page.contents_add(clip, prepend=True)).text == heading + "\n"
    redaction = f"0 g 300 {image.height - 135} 500 120 re f".encode()
    assert cer("\n".join(body), read(image, lambda page: page.contents_add(redaction)).text) < 1.5
    assert read(image, lambda page: setattr(page.obj, "UserUnit", 0.25)).dpi == pytest.approx(288)


def test_a_fine_scan_in_layers_of_jpeg_2000_is_drawn_at_half_size(clean, tmp_path):
    image, text = clean
    fine = image.resize((5001, 5001 * image.height // image.width)).convert("LA")
    fine.save(file := io.BytesIO(), "PDF", resolution=600)  # Pillow keeps alpha as JPEG 2000.
    with pikepdf.open(file) as pdf:
        pdf.pages[0].contents_add(b" 0 0 1 1 re f")
        pdf.save(tmp_path / "a.pdf")
    (page,) = digitize.read(tmp_path / "a.pdf")
    assert 2490 < page.width <= 2500
    assert cer(text, page.text) < 1.5


def test_passwords(clean, tmp_path):
    for password, error in (("", None), ("secret", "the PDF needs a password")):
        path = edited_pdf(
            clean[0], tmp_path / "a.pdf", id, encryption=pikepdf.Encryption("owner", password)
        )
        assert next(digitize.read(path)).error == error


@pytest.mark.parametrize("kept", [0, 0.5])
def test_a_pdf_whose_image_is_damaged_fails(clean, tmp_path, kept):
    def damage(page):
        ((_, image),) = page.Resources.XObject.items()
        data = image.read_raw_bytes()
        image.write(data[: int(len(data) * kept)] or b"not a JPEG", filter=pikepdf.Name.DCTDecode)

    assert next(digitize.read(edited_pdf(clean[0], tmp_path / "a.pdf", damage))).status == "failed"


def test_missing_poppler_says_how_to_install_it():
    done = cli(
        "read", EXAMPLES / "booklet.pdf", "--pdf-renderer", "poppler", env={"PATH": ""}, status=2
    )
    assert "poppler-utils" in done.stderr


@needs_shared
def test_every_odd_file_gives_its_page_count():
    folder = SHARED / "data" / "formats"
    listed = re.findall(
        r"^\| `(.+?)` .*\| (.+?) \|$", (folder / "SOURCES.md").read_text("utf-8"), re.MULTILINE
    )
    assert len(listed) == 43
    for name, count in listed:
        if not count.isdigit():
            assert next(digitize.read(folder / name)).error == "the PDF needs a password"
            continue
        with closing(open_document(folder / name)) as document:
            assert len(document) == int(count), name
            assert all(document.scan(index).pixels.size for index in range(len(document)))
