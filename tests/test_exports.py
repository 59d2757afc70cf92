"""What every export promises: a fault costs only itself, and is named."""

import os
import re
import subprocess
from xml.etree import ElementTree
from zipfile import ZipFile

import pypdfium2 as pdfium
import pytest
from books import SAMPLE, store
from helpers import BIN, cli, rows

from digitize.errors import UnreadableError
from digitize.export.exports import export_document
from digitize.settings import FORMATS
from digitize.store.results import Results


def written(results):
    return set(FORMATS) - set(results.outdated_exports(FORMATS))


def test_every_format_is_written(tmp_path):
    export_document(results := store(tmp_path, *SAMPLE), FORMATS)
    assert written(results) == set(FORMATS)
    assert results.whole("txt").read_text("utf-8").count("\f") == len(SAMPLE) - 1


def test_the_whole_alphabet_is_in_every_format(tmp_path):
    words = ["Pāṇini", "Müller", "अ॒ग्निमी॑ळे", "प्र\ua8f3सि\u1cda", "km²", "H₂O", "£5", "\ufffd"]
    printed = "table: " + "\t".join(words).replace("km²", "km^²")
    export_document(results := store(tmp_path, [printed]), FORMATS)
    for kind in FORMATS:
        path = results.export(kind)
        if kind == "pdf":
            text = pdfium.PdfDocument(path)[0].get_textpage().get_text_bounded()
        elif kind in ("epub", "xlsx"):
            with ZipFile(path) as archive:
                text = b"".join(map(archive.read, archive.namelist())).decode()
        else:
            files = [*path.glob("*.xml"), *path.glob("*.hocr")] if path.is_dir() else [path]
            text = "".join(file.read_text("utf-8") for file in files)
        assert [word for word in words if word not in text] == [], kind


def test_a_format_that_cannot_be_written_fails_alone(tmp_path):
    results = store(tmp_path, *SAMPLE)
    for kind in ("md", "hocr"):
        (results.out / kind).write_text("A file is in its folder's place.")
    with pytest.raises(UnreadableError, match=r"^md\b.*hocr: it could not be written"):
        export_document(results, FORMATS)
    for kind in ("md", "hocr"):
        (results.out / kind).unlink()
    assert written(results) == set(FORMATS) - {"md", "hocr"}


@pytest.mark.parametrize("damage", [lambda data: data[:99], lambda data: data[:4] + data[999:]])
def test_a_damaged_result_is_named_and_no_export_is_short_of_it(tmp_path, damage):
    results = store(tmp_path, *SAMPLE)
    results.words_path(2).write_bytes(damage(results.words_path(2).read_bytes()))
    with pytest.raises(UnreadableError, match=r"md, xlsx.*pdf: .*page 2.*damaged"):
        export_document(results, FORMATS)
    assert written(results) == {"txt"}
    results.pages_path.write_bytes(damage(results.pages_path.read_bytes()))
    with pytest.raises(UnreadableError, match="damaged"):
        export_document(results, FORMATS)


def test_a_page_that_has_not_been_read_yet_keeps_its_place(tmp_path):
    results = store(tmp_path, ["paragraph: एक"], ["paragraph+: दो"], ["paragraph+: तीन"])
    kept = results.rows()[::2]
    results.pages_path.unlink()
    results.commit(kept)
    export_document(results, ["txt", "md"])
    assert results.whole("txt").read_text("utf-8") == "एक\n\f\fतीन\n"
    assert "Not read: page 2" in results.whole("md").read_text("utf-8")


def test_a_correction_made_during_an_export_is_in_it(tmp_path):
    class CorrectedMeanwhile(Results):
        def words(self, row):
            words = super().words(row)
            if row.text == "गलत\n":
                store(tmp_path, ["paragraph: सही"])
            return words

    results = store(tmp_path, ["paragraph: गलत"])
    os.utime(results.pages_path, (1, 1))
    export_document(CorrectedMeanwhile(results.out, results.source), ["md"])
    assert "सही" in results.whole("md").read_text("utf-8")


def test_independent_tools_open_hocr_and_alto(examples_read):
    cli("export", examples_read, "--formats", "hocr,alto")
    words = rows(examples_read)[-1]["text"].split()
    hocr, alto = (
        examples_read / "hocr/notice.png/0001.hocr",
        examples_read / "alto/notice.png/0001.xml",
    )
    checked = subprocess.run([BIN / "hocr-spec", hocr], capture_output=True, text=True)
    assert re.findall(r"^\[(OK|WARN|ERROR|FATAL)", checked.stdout, re.MULTILINE) == ["OK"]
    assert [
        e.text for e in ElementTree.parse(hocr).iter() if e.get("class") == "ocrx_word"
    ] == words
    extracted = subprocess.run(
        [BIN / "alto-tools", alto, "-t"], capture_output=True, encoding="utf-8", check=True
    )
    assert extracted.stdout.split() == words


def test_names_stay_text_in_xml(tmp_path):
    results = store(tmp_path, ["heading: एक"], source='<b a="1">&\x01.tif')
    export_document(results, ["hocr", "alto", "mets"])
    paths = [*results.out.rglob("*.hocr"), *results.out.rglob("*.xml")]
    assert len(paths) == 4
    for path in paths:
        assert '<b a="1">&' in "".join(ElementTree.parse(path).getroot().itertext())


def test_an_export_that_was_cut_off_is_done_again(examples_read):
    words = examples_read / "words/booklet.pdf/0002.parquet"
    words.rename(words.with_suffix(".away"))
    cli("export", examples_read, "--formats", "alto", status=1)
    words.with_suffix(".away").rename(words)
    cli("export", examples_read, "--formats", "alto")
    assert len(list((examples_read / "alto/booklet.pdf").iterdir())) == 3


def test_a_missing_scan_is_named_and_costs_only_its_pdf(examples_read, scans):
    (scans / "notice.png").unlink()
    assert "notice.png is gone" in cli("export", examples_read, status=1).stderr
    assert [path.name for path in (examples_read / "pdf").iterdir()] == ["booklet.pdf.pdf"]
    assert (examples_read / "alto/notice.png/0001.xml").exists()
    assert (examples_read / "txt/booklet.pdf.txt").read_text("utf-8").count("\f") == 2
