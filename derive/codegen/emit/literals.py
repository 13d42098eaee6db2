"""A user's text as a Python string. Nothing else lets it into the source."""

from __future__ import annotations

import textwrap

from derive.codegen.emit.statements import WIDTH


def wrapped(text: str) -> list[str]:
    return textwrap.wrap(" ".join(text.split()), WIDTH - 16, break_on_hyphens=False) or [""]


def docstring(lines: list[str], indent: str) -> str:
    """Raw, so that LaTeX reads as it was written, unless a raw string could not hold it."""
    text = "\n".join(lines)
    is_plain = '"' not in text and not any(line.endswith("\\") for line in lines) and all(map(str.isprintable, lines))
    prefix = "r" if is_plain and "\\" in text else ""
    body = textwrap.indent(text if is_plain else "\n".join(string(line)[1:-1] for line in lines), indent).lstrip()
    return f'{indent}{prefix}"""{body}' + (f'\n{indent}"""' if len(lines) > 1 else '"""')


def string(text: str) -> str:
    return '"' + text.encode("unicode_escape").decode().replace('"', '\\"') + '"'
