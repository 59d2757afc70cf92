"""The lines of a text file."""

from pathlib import Path

from digitize import script


def sentences(folder: Path, language: str) -> list[str]:
    """The lines of LANGUAGE.txt, spelled as a recognizer should give them."""
    text = (folder / f"{language}.txt").read_text("utf-8")
    mend = script.colons_to_visargas if language == "san" else script.mend_visargas
    return [mend(script.tidy(line)) for line in text.splitlines()]
