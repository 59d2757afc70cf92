"""Withdraw what a PDF says of itself that may no longer be true once it has been changed."""

import pikepdf
from pikepdf import Dictionary, Object, Stream

from digitize.ingest.pdf_objects import dictionary, listed

#: How the XMP namespaces of PDF/A, UA, X, E and VT end, and that of the PDF Association's claims.
_STANDARDS = (
    "/pdfa/ns/id/", "/pdfua/ns/id/", "/pdfx/ns/id/", "/pdfe/ns/id/", "/pdfvt/ns/id/",
    "pdfa.org/declarations/",
)  # fmt: skip
#: The same claims as older standards make them, under any namespace or in the file's Info.
_OLDER = ("GTS_PDFXVersion", "GTS_PDFXConformance", "GTS_PDFVTVersion", "ISO_PDFEVersion")


def withdraw_conformance(pdf: pikepdf.Pdf) -> None:
    """We cannot validate the result, so it claims no standard. The other metadata stays."""
    _delete(dictionary(pdf.trailer, "/Info"), *(f"/{key}" for key in _OLDER))
    if not isinstance(packet := pdf.Root.get("/Metadata"), Stream):
        return
    from lxml import etree

    def is_claim(name: str) -> bool:
        namespace, _, key = name.rpartition("}")
        return namespace.endswith(_STANDARDS) or key in _OLDER

    parser = etree.XMLParser(recover=True, resolve_entities=False)
    root = etree.fromstring(packet.read_bytes().strip() or b"?", parser)
    if root is None:
        return
    for element in list(root.iter(etree.Element)):
        for attribute in filter(is_claim, list(element.attrib)):
            del element.attrib[attribute]
        if element is not root and is_claim(element.tag):
            element.getparent().remove(element)
    etree.cleanup_namespaces(root)
    packet.write(etree.tostring(root.getroottree(), encoding="utf-8"))


def withdraw_tags(pdf: pikepdf.Pdf) -> None:
    """They would lead a screen reader to text that has gone, and past the text that has come."""
    _delete(pdf.Root, "/StructTreeRoot", "/MarkInfo")
    for page in pdf.pages:
        _delete(page.obj, "/StructParents")


def withdraw_signatures(pdf: pikepdf.Pdf) -> None:
    """A signature holds only for the bytes that were signed. Its mark stays, as in a print."""
    form = dictionary(pdf.Root, "/AcroForm")
    _delete(pdf.Root, "/Perms", "/DSS", "/Legal")
    _delete(form, "/SigFlags")
    fields, seen = listed(form.get("/Fields")), set()
    fields += [note for page in pdf.pages for note in listed(page.obj.get("/Annots"))]
    while fields:
        field = fields.pop()
        if not isinstance(field, Dictionary) or (field.is_indirect and field.objgen in seen):
            continue
        seen.add(field.objgen)
        fields += listed(field.get("/Kids"))
        if "/ByteRange" in dictionary(field, "/V"):
            del field.V


def _delete(holder: Object, *keys: str) -> None:
    for key in keys:
        if key in holder:
            del holder[key]
