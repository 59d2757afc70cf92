"""What a file is, by its first bytes: names are often wrong."""

import re
from pathlib import Path

_READABLE = {
    "JPEG": rb"\xff\xd8\xff",
    "PNG": rb"\x89PNG",
    "TIFF": rb"II[*+]\0|MM\0[*+]",
    "JPEG2000": rb"\0\0\0\x0cjP  |\xff\x4f\xff\x51",
    "WEBP": rb"RIFF....WEBP",
    "BMP": rb"BM....\0\0\0\0",
    "GIF": rb"GIF8[79]a",
    "PPM": rb"P[1-6]\s+(#|\d)",
    # The two share the general brands, and are then told apart by the compatible ones.
    "AVIF": rb"....ftyp(avi[fs]|m[is]f1....(\w{4})*?avi[fs])",
    "HEIF": rb"....ftyp(hei[cxms]|hev[cx]|m[is]f1)",
    "PDF": rb".{0,1000}?%PDF-\d",
}
# Archives come first, since one may hold a PDF uncompressed.
_UNREADABLE = {"DjVu": rb"AT&TFORM", "ZIP": rb"PK\x03\x04", "RAR": rb"Rar!", "7z": rb"7z\xbc\xaf"}
_READABLE_ENDINGS = (
    "pdf jpg jpeg jpe jfif png tif tiff jp2 j2k jpx jpf webp bmp gif pbm pgm ppm pnm heic heif avif"
)
_UNREADABLE_ENDINGS = {
    "DjVu": "djvu djv",
    "Word": "doc docx rtf",
    "an office document": "odt odp ods ppt pptx xls xlsx pages",
    "an e-book": "epub mobi",
    "an archive": "zip rar 7z tar gz tgz bz2 xz cbz cbr",
    "PostScript": "ps eps",
    "XPS": "xps oxps",
    "an image format": "jxl jb2 psd pcx tga svg dng cr2 nef arw",
}
_SIGNATURES = {
    name: re.compile(head, re.DOTALL) for name, head in (_UNREADABLE | _READABLE).items()
}
_UNREADABLE_BY_ENDING = {
    ending: name for name, endings in _UNREADABLE_ENDINGS.items() for ending in endings.split()
}


def identify(path: Path) -> tuple[str | None, bool]:
    """The name of the file's format, if it has a known one, and whether it can be read."""
    with path.open("rb") as file:
        head = file.read(1024)
    by_name = _unreadable_by_name(path)
    for name, pattern in _SIGNATURES.items():
        if pattern.match(head):
            if name in _UNREADABLE or (name == "PDF" and by_name and not head.startswith(b"%PDF")):
                return by_name or name, False
            return name, True
    return by_name, False


def is_document(path: Path) -> bool:
    """Whether somebody would expect pages from this file, readable or not."""
    if path.name.startswith(("._", "~$")):  # What macOS and Word leave beside a document.
        with path.open("rb") as file:
            if file.read(4) == b"\0\5\x16\7" or path.name.startswith("~$"):
                return False
    named = _ending(path) in _READABLE_ENDINGS.split() or _unreadable_by_name(path)
    return bool(named or identify(path)[0])


def _ending(path: Path) -> str:
    return path.suffix[1:].lower()


def _unreadable_by_name(path: Path) -> str | None:
    return _UNREADABLE_BY_ENDING.get(_ending(path))
