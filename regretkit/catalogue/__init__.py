"""Published statements, as ordinary claim files."""

from pathlib import Path

_FOLDER = Path(__file__).parent

LECTURES = (_FOLDER / "lecture-07", _FOLDER / "lecture-10")  # as printed, and as corrected
LITERATURE = _FOLDER / "literature"
