"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from digitize.settings import Layout, PdfRenderer

Scans = Annotated[
    Path, Argument(metavar="SCANS", help="A folder of scans and PDFs, or one file.", readable=False)
]
Out = Annotated[Path, Argument(metavar="OUT", help="The folder of results.")]
Layouts = Annotated[Layout, Option(help="Printed pages, boxes on a form, or scattered characters.")]
Only = Annotated[str, Option(metavar="CHARS", help="Narrow the alphabet of single characters.")]
Recognizer = Annotated[
    str | None, Option(metavar="NAME_OR_PATH", help="A shipped recognizer, or a model file.")
]
Renderer = Annotated[PdfRenderer, Option(help="What draws PDF pages.")]
Workers = Annotated[int | None, Option(min=1, help="Worker processes. By default, one a core.")]
Dask = Annotated[str | None, Option(metavar="ADDRESS", help="Read pages on this Dask cluster.")]
KeepScans = Annotated[bool, Option(help="Keep a copy of each original in OUT/scans.")]
TimeLimit = Annotated[float, Option(metavar="SECONDS", help="Give up on a page after this long.")]
Formats = Annotated[str, Option(metavar="LIST", help="Any of pdf,hocr,alto,txt.")]
