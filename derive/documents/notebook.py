"""The reader of Jupyter notebooks."""

from __future__ import annotations

import json
import re

from derive.documents.expansion import Expander
from derive.documents.markdown import MarkdownReader
from derive.documents.model import DocumentError, Item, Source

_TEXT_MAGIC = re.compile(r"\s*%%(?:latex|markdown)\b")


def read_notebook(text: str, path: str, items: list[Item], expander: Expander) -> None:
    """Append the items of each text cell. Cells count from 1, code cells included."""
    for number, cell in enumerate(_cells(text, path), 1):
        written = cell.get("source", "") if isinstance(cell, dict) else None
        if isinstance(written, list) and all(isinstance(line, str) for line in written):
            written = "".join(written)
        if not isinstance(written, str):
            raise DocumentError(f"{path}: not a valid notebook: cell {number} has no text as its source")
        if cell.get("cell_type") == "markdown" or _TEXT_MAGIC.match(written):
            source = Source(path, written, number)
            MarkdownReader(source, items, expander).read()


def _cells(text: str, path: str) -> list:
    try:
        notebook = json.loads(text.removeprefix("\ufeff"))
    except json.JSONDecodeError as error:
        raise DocumentError(f"{path}:{error.lineno}:{error.colno}: not a valid notebook: {error.msg}") from None
    except (RecursionError, ValueError):
        raise DocumentError(
            f"{path}: not a valid notebook: its JSON is nested too deeply or holds a huge number"
        ) from None
    cells = notebook.get("cells") if isinstance(notebook, dict) else None
    if not isinstance(cells, list):
        raise DocumentError(f"{path}: not a notebook of format 4: it has no list of cells")
    return cells
