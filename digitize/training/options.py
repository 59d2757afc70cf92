"""The arguments that the training steps share."""

from pathlib import Path

import click

PATH = click.Path(path_type=Path)
data_argument = click.argument("data", type=PATH)
work_argument = click.argument("work", type=PATH)
seed_option = click.option("--seed", default=0)
system_fonts_option = click.option("--system-fonts", type=PATH, default="/usr/share/fonts")
