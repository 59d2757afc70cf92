"""The book as CommonMark, with GitHub's tables and footnotes."""

import re
from collections.abc import Iterable, Iterator

from digitize.atomic import replacing
from digitize.export.book import Block, Figure, Mark, Note, PageBreak, Raised, Run, Table, Text
from digitize.export.book.assembly import blocks_of
from digitize.export.book.runs import is_bullet
from digitize.export.volume import Volume
from digitize.export.xml import superscript

_MARKUP = re.compile(r"[\\`*\[\]|~#${^<&_]")
_ENTITIES = {"<": "&lt;", "&": "&amp;"}
#: What would open a list, a quotation, a rule or a definition.
_OPENS_BLOCK = re.compile(r"^(?:[0-9]+(?=[.)](?:\s|$))|(?=[-+=>:]))")
_NUMBER = re.compile(r"(0|[1-9][0-9]{0,3})([.)])")


def write_markdown(volume: Volume) -> None:
    blocks = blocks_of(volume.pages(), volume.hyphens)
    with (
        replacing(volume.results.whole("md")) as temporary,
        temporary.open("w", encoding="utf-8", newline="\n") as file,
    ):
        for n, piece in enumerate(_Markdown().pieces(blocks)):
            file.write("\n" * bool(n) + piece + "\n")


class _Markdown:
    def __init__(self) -> None:
        self._due: list[Note] = []
        self._written: set[str] = set()
        #: The marker that a reader would give the next item, within a numbered list.
        self._next_marker: str | None = None

    def pieces(self, blocks: Iterable[Block]) -> Iterator[str]:
        for block in blocks:
            is_item = isinstance(block, Text) and block.role == "list"
            if not is_item:
                yield from self._notes()
                self._next_marker = None
            yield self._block(block)
        yield from self._notes()

    def _notes(self) -> Iterator[str]:
        due, self._due = self._due, []
        return (f"[^{note.name}]: {self._line(note.text)}" for note in due)

    def _block(self, block: Block) -> str:
        match block:
            case PageBreak():
                return self._inline([block])
            case Note():  # Readers drop a footnote that nothing refers to.
                return f"<small>{self._inline([f'{block.mark} '.lstrip(), *block.text])}</small>"
            case Figure():
                caption = f"\n\n{self._text(block.caption)}" if block.caption else ""
                return rf"*\[{block.description}\]*{caption}"
            case Table():
                return self._table(block)
            case Text():
                return self._text(block)

    def _text(self, text: Text) -> str:
        if text.role == "heading":
            return f"{'#' * text.level} {self._inline(text.lines[0])}"
        if text.role == "list":
            return self._item(text.marker, text.lines[0])
        return "> " * (text.role == "margin") + "  \n".join(map(self._line, text.lines))

    def _item(self, marker: str, run: Run) -> str:
        """Readers count a numbered list themselves, so one is used only while they would agree."""
        number = _NUMBER.fullmatch(marker)
        if number and self._next_marker in (None, marker):
            self._next_marker = f"{int(number[1]) + 1}{number[2]}"
            return f"{marker} {self._line(run)}"
        self._next_marker = None
        return f"- {self._line(run if is_bullet(marker) else [f'{marker} ', *run])}"

    def _table(self, table: Table) -> str:
        rows = [[self._inline(cell.text) for cell in row] for row in table.rows]
        rows[:0] = [[""] * len(rows[0])] * table.is_form
        rows.insert(1, ["---"] * len(rows[0]))
        return "\n".join(f"| {' | '.join(row)} |" for row in rows)

    def _line(self, run: Run) -> str:
        return _OPENS_BLOCK.sub(r"\g<0>\\", self._inline(run))

    def _inline(self, run: Run) -> str:
        parts = [""]
        for part in run:
            match part:
                case str():
                    # After a mark, these would make it a link or a definition.
                    guard = parts[-1].startswith("[^") and part.startswith(("(", ":"))
                    parts.append("\\" * guard + _escaped(part))
                case Raised():
                    parts.append(superscript(part.text, _escaped))
                case PageBreak():
                    parts.append(f"<!-- page {part.page} -->")
                case Mark():
                    parts[-1] = re.sub("!$", r"\\!", parts[-1])
                    parts.append(f"[^{part.note.name}]")
                    if part.note.name not in self._written:
                        self._written.add(part.note.name)
                        self._due.append(part.note)
        return "".join(parts)


def _escaped(text: str) -> str:
    return _MARKUP.sub(lambda found: _ENTITIES.get(found[0], f"\\{found[0]}"), text)
