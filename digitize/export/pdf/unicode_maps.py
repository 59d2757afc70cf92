"""A font's ToUnicode: the map from its codes to the text that copies out."""

from collections.abc import Iterator, Mapping

from pikepdf import Array, Object, Stream, String

from digitize.ingest.pdf_objects import steps_of

_CMAP = """/CIDInit /ProcSet findresource begin 12 dict begin begincmap
/CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def
/CMapName /Adobe-Identity-UCS def /CMapType 2 def
1 begincodespacerange <{}> <{}> endcodespacerange
{}
endcmap CMapName currentdict /CMap defineresource pop end end"""
_LONGEST_BLOCK = 100


def to_unicode(texts: Mapping[int, str], width: int) -> bytes:
    """For codes of `width` bytes."""
    pairs = [f"<{c:0{2 * width}X}> <{t.encode('utf-16-be').hex()}>" for c, t in texts.items()]
    blocks = (pairs[n : n + _LONGEST_BLOCK] for n in range(0, len(pairs), _LONGEST_BLOCK))
    body = "\n".join("\n".join([f"{len(b)} beginbfchar", *b, "endbfchar"]) for b in blocks)
    return _CMAP.format("00" * width, "FF" * width, body).encode()


def texts_of(font: Object) -> dict[int, str]:
    """By code. What is malformed is left out."""
    if not isinstance(stream := font.get("/ToUnicode"), Stream):
        return {}
    texts: dict[int, str] = {}
    for step in steps_of(stream, "endbfchar endbfrange"):
        size = 2 if str(step.operator) == "endbfchar" else 3
        for *codes, target in zip(*[iter(step.operands)] * size, strict=False):
            if all(isinstance(code, String) for code in codes):
                first, last = (int.from_bytes(bytes(codes[n])) for n in (0, -1))
                targets = zip(range(first, last + 1), _targets(target), strict=False)
                texts |= {code: text.decode("utf-16-be", "replace") for code, text in targets}
    return texts


def _targets(target: object) -> Iterator[bytes]:
    """A range lists its texts, or gives the first and counts up in its last byte."""
    if isinstance(target, Array):
        yield from (bytes(text) if isinstance(text, String) else b"" for text in target)
    elif isinstance(target, String) and (first := bytes(target)):
        yield from (first[:-1] + bytes([last]) for last in range(first[-1], 256))
