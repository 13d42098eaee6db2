"""The tables of macros that MathJax, KaTeX and MyST take, as data or within a script."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator

from derive.documents.builder import Builder
from derive.documents.macros import OPTIONAL, REQUIRED, Macro, placeless
from derive.documents.packages import require
from derive.documents.scope import Definitions
from derive.documents.stream import lex

TABLE = re.compile(r"""(?i)macros["']?\s*[:=]\s*(?=\{)""")  # `macros: {`, or `const texMacros = {`
_PHYSICS = re.compile(r"""["'](?:\[tex\]/)?(physics|braket)(?:\.js)?["']""")
_TEMPLATE = re.compile(r"(String\.raw\s*)?`([^`]*)`")
_LONGEST_TABLE = 200_000  # characters


def entries(data: object) -> Iterator[tuple[str, object]]:
    """Each key with its value, at any depth of mappings and lists. One that YAML repeats by an alias comes once."""
    waiting, seen = [data], set()
    while waiting:
        value = waiting.pop()
        if isinstance(value, dict | list) and id(value) not in seen:
            seen.add(id(value))
            if isinstance(value, dict):
                yield from ((str(key), inner) for key, inner in value.items())
            waiting += reversed(value.values() if isinstance(value, dict) else value)


def define_table(table: object, definitions: Definitions) -> None:
    """Define `{"RR": "\\mathbb{R}", "\\sq": "#1^2", "norm": ["\\|#1\\|", 1], "d": {"macro": "..."}}`."""
    for name, value in table.items() if isinstance(table, dict) else ():
        value = value.get("macro") if isinstance(value, dict) else value
        body, *rest = value if isinstance(value, list) and value else [value]
        if not isinstance(body, str | int | float):
            continue
        stated = str(rest[0]) if rest else max(re.findall(r"(?<![#\\])#([1-9])", str(body)), default="0")
        parameters = [REQUIRED] * (int(stated) if stated in tuple("123456789") else 0)
        if parameters and rest[1:] and isinstance(rest[1], str):
            parameters[0] = OPTIONAL._replace(default=placeless(lex(rest[1])))
        definitions.define("\\" + str(name).removeprefix("\\"), Macro(tuple(lex(str(body))), tuple(parameters)))


def define_from_options(options: object, definitions: Definitions) -> None:
    """Take the macros and packages from a renderer's options, however they are nested."""
    for key, value in entries(options):
        if key.lower() == "macros":
            define_table(value, definitions)
        elif key in ("packages", "load", "extensions", "[+]") and isinstance(value, list):
            for name in value:
                if isinstance(name, str) and (package := _PHYSICS.fullmatch(f"'{name}'")):
                    require(package[1], definitions)


def define_from_script(script: str, definitions: Definitions, builder: Builder, start: int) -> None:
    """Take each `macros: {...}` of some JavaScript as data. A table that only running it could give gets a notice."""
    if "MathJax" in script:
        for package in _PHYSICS.findall(script):
            require(package, definitions)
    for found in list(TABLE.finditer(script))[:10]:
        import json5

        def quoted(template: re.Match[str]) -> str:
            return json.dumps(template[2] if template[1] else template[2].replace("\\\\", "\\"))

        written = _TEMPLATE.sub(quoted, script[found.end() : found.end() + _LONGEST_TABLE])
        try:
            table, error, _ = json5.parse(written, consume_trailing=False)
        except (RecursionError, ValueError):
            table, error = None, "too deep"
        if error:
            builder.notice("the macros of this script can't be read, as they are not plain data", start)
        define_table(table, definitions)
