"""An included file with questions is set into the copy, worked out, in the place of the command that includes it."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence

from derive.documents import Source
from derive.report.sheets.solutions import Copy

_INCLUDE = re.compile(
    r"(?<!\\)%[^\r\n]*|\\(?P<command>input|include)\s*\{(?P<tex>[^{}]+)\}|\{\{<\s*include\s+(?P<quarto>\S+)\s*>\}\}"
)


def set_in_included(copy: Copy, source: Source, sources: Sequence[Source]) -> None:
    """Moves the changes of the files that `source` includes to `source` itself."""
    others = [other for other in sources if other.path != source.path]
    for command in _INCLUDE.finditer(source.text):
        name = os.path.normpath((command["tex"] or command["quarto"] or "").strip())
        named = [x for x in others if f"{os.sep}{os.path.normpath(x.path)}".endswith(_endings(name))]
        if len(named) != 1:
            continue
        set_in_included(copy, named[0], others)
        if splices := copy.splices.pop(named[0], None):
            text = named[0].text
            for start, end, new in sorted(splices, key=lambda splice: splice[:2])[::-1]:
                text = text[:start] + new + text[end:]
            text = re.split(r"(?m)^[ \t]*\\endinput\b", text)[0]
            text = text.removeprefix("\ufeff").replace("\r\n", "\n").rstrip("\n")
            if command["command"]:  # its last line may be a comment
                text = f"\\clearpage\n{text}\n\\clearpage " if command["command"] == "include" else f"{text}\n\\relax "
            copy.put(source, command.start(), command.end(), text)


def _endings(name: str) -> tuple[str, str]:
    tail = os.sep + name.lstrip(os.sep)
    return tail, f"{tail}.tex"
