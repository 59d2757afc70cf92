"""A PBM, PGM or PPM file may hold many images, one after another. Pillow sees only the first."""

import mmap
import re
from typing import BinaryIO

_NUMBER = rb"(?:\s|#[^\r\n]*+)++(\d+)"
_HEADER = re.compile(rb"P(?:([14])%s%s|([2356])%s%s%s)\s" % ((_NUMBER,) * 5))
_NEXT_OR_COMMENT = re.compile(rb"#[^\r\n]*|P[1-6]\s")
_PADDING = re.compile(rb"[\s\0\x1a]*")


def list_images(file: BinaryIO) -> list[slice | None]:
    """Where each image lies. A last None stands for whatever follows and is no image."""
    images: list[slice | None] = []
    with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        start = 0
        while start < len(data):
            if not (header := _HEADER.match(data, start)):
                return [*images, None]
            kind, width, height, *deepest = (int(field) for field in header.groups() if field)
            if kind < 4:  # Numbers in ASCII, of any length.
                marks = _NEXT_OR_COMMENT.finditer(data, header.end())
                end = next((mark.start() for mark in marks if mark[0][:1] == b"P"), len(data))
                del marks  # It would keep the map from closing.
            else:
                samples = width * (3 if kind == 6 else 1)
                row = -(-width // 8) if kind == 4 else samples * (1 if deepest[0] < 256 else 2)
                end = min(header.end() + row * height, len(data))
            images.append(slice(start, end))
            padding = _PADDING.match(data, end)
            start = padding.end() if padding else end
    return images
