"""`DIGITIZE_SHARE=0.1` makes the long benchmarks a tenth as large, to try them cheaply."""

import os


def sized(count: int) -> int:
    return max(1, round(count * float(os.environ.get("DIGITIZE_SHARE", "1"))))
