"""The reader of Jupyter notebooks."""

from __future__ import annotations

import json
import re
from typing import TYPE_CHECKING, Any

from derive.documents.builder import Builder
from derive.documents.files import Format
from derive.documents.model import DocumentError, Genre, Item, Source

if TYPE_CHECKING:
    from derive.documents.projects import Project

_TEXT_MAGIC = re.compile(r"\s*%%(?:latex|markdown)\b")
_RAW_FORMATS = {"latex": Format.LATEX, "restructuredtext": Format.RST, "markdown": Format.MARKDOWN}
_FRONT_MATTER = re.compile(r"\s*---\s*\n[a-z][\w-]*:")


def read_notebook(notebook: Source, items: list[Item], project: Project) -> None:
    """Append the items of each text cell. Cells count from 1, code cells included."""
    for number, cell in enumerate(_cells(notebook.text, notebook.path), 1):
        written = cell.get("source", "") if isinstance(cell, dict) else None
        if isinstance(written, list) and all(isinstance(line, str) for line in written):
            written = "".join(written)
        if not isinstance(written, str):
            raise DocumentError(f"{notebook.path}: not a valid notebook: cell {number} has no text as its source")
        builder = Builder(Source(notebook.path, written, number), items, project.expander)
        if _metadata(cell, "slideshow", "slide_type") in ("slide", "subslide"):
            builder.outline.section(0, 0, Genre.FRAME)
        magic = _TEXT_MAGIC.match(written)
        if form := Format.MARKDOWN if magic else _format(cell, written):
            project.expander.allow_for(len(written))
            project.read_part(builder, form, magic.end() if magic else 0, len(written))
        elif cell.get("cell_type") == "raw":
            builder.pass_over("the raw cell has no format", 0, len(written))
        builder.finish()


def _format(cell: dict[str, Any], written: str) -> Format | None:
    if cell.get("cell_type") == "markdown":
        return Format.MARKDOWN
    if cell.get("cell_type") != "raw":
        return None
    if _FRONT_MATTER.match(written):  # Quarto keeps it in a raw cell
        return Format.MARKDOWN
    return _RAW_FORMATS.get(str(_metadata(cell, "raw_mimetype") or _metadata(cell, "format")).rpartition("/")[2])


def _metadata(cell: dict[str, Any], *keys: str) -> object:
    value = cell.get("metadata")
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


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
