"""Arguments and options that several commands share."""

import os
from collections.abc import Callable
from functools import reduce
from pathlib import Path
from typing import Any, get_args

import click

from digitize.batch.process import VERBOSE, start_log
from digitize.settings import FORMATS, PAGE_TIME_LIMIT, Layout, PdfRenderer, Settings

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]
#: Click checks nothing: a file that cannot be read must cost only itself.
PATH = click.Path(path_type=Path, readable=False)


def _together(*decorators: Decorator) -> Decorator:
    return lambda command: reduce(lambda inner, add: add(inner), reversed(decorators), command)


def recognizer(default: str | None = None) -> Decorator:
    return click.option(
        "--recognizer",
        default=default,
        metavar="NAME_OR_PATH",
        help="A shipped recognizer, or a model file.",
    )


def formats(otherwise: str) -> Decorator:
    text = f"Any of {','.join(FORMATS)}. By default, {otherwise}."
    return click.option("--formats", default="", show_default=False, metavar="LIST", help=text)


def keep_scans(default: bool) -> Decorator:
    return click.option(
        "--keep-scans/--no-keep-scans",
        default=default,
        help="Keep a copy of each original in OUT/scans.",
    )


def _be_verbose(_context: click.Context, _option: click.Parameter, wanted: bool) -> None:
    if wanted:
        os.environ[VERBOSE] = "1"
    start_log()


verbose = click.option(
    "--verbose",
    "-v",
    is_flag=True,
    expose_value=False,
    callback=_be_verbose,
    help="Log each step, the workers' too, on the standard error.",
)
out = click.argument("out", type=PATH, help="The folder of results.")
layout = click.option(
    "--layout",
    type=click.Choice(get_args(Layout)),
    default=Settings.layout,
    help="Printed pages, boxes on a form, or scattered characters.",
)
only = click.option(
    "--only", default="", metavar="CHARS", help="Narrow the alphabet of single characters."
)
workers = click.option(
    "--workers", type=click.IntRange(1), help="Worker processes. By default, one a core."
)
#: The fields of `Settings`.
reading = _together(
    recognizer(),
    layout,
    only,
    click.option(
        "--pdf-renderer",
        type=click.Choice(get_args(PdfRenderer)),
        default=Settings.pdf_renderer,
        help="What draws PDF pages.",
    ),
)
#: The fields of `Request` that `run` and `nightly` treat alike.
running = _together(
    click.argument("scans", type=PATH, help="A folder of scans and PDFs, or one file."),
    out,
    reading,
    formats("none"),
    workers,
    click.option("--dask", metavar="ADDRESS", help="Read pages on this Dask cluster."),
    click.option(
        "--time-limit",
        default=PAGE_TIME_LIMIT,
        metavar="SECONDS",
        help="Give up on a page after this long.",
    ),
)
