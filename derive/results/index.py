"""What is needed of each result to find it in a text. It is far quicker to read than the subjects are.

`index.json` is made from the subjects by `python -m derive.results`, and a test keeps it current.
"""

from __future__ import annotations

import json
import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

from derive.results.built_in import results_of, subject_files
from derive.results.entries import Result

INDEX = Path(__file__).with_name("index.json")
_LAW = re.compile(r"\\math(?:rm|cal)\{(N|[A-Z][A-Za-z]+)\}\(")


class Listing(NamedTuple):
    name: str
    file: str  # empty for a course's own
    title: str
    called: tuple[str, ...]
    laws: tuple[str, ...]  # of its model, as the directives spell them
    roles: tuple[str, ...]  # what prose calls its letters
    hypotheses: tuple[str, ...]  # the phrases that admit one of its statements, or rule one out


def listing_of(result: Result, file: str = "") -> Listing:
    laws = _LAW.findall(" ".join((*result.statement.given, result.statement.quantity)))
    roles = {role for found in result.statements for _, said in found.roles for role in said}
    hypotheses = {phrase for found in result.statements for phrase in (*found.only, *found.unless, *found.wanted)}
    return Listing(
        result.name, file, result.title, result.called, *(tuple(sorted(set(own))) for own in (laws, roles, hypotheses))
    )


@cache
def listings() -> tuple[Listing, ...]:
    rows = json.loads(INDEX.read_text(encoding="utf-8"))
    return tuple(
        Listing(name, file, title, tuple(called), tuple(laws), tuple(roles), tuple(hypotheses))
        for name, file, title, called, laws, roles, hypotheses in rows
    )


def index_text() -> str:
    """As the subjects have it now, with a line for each result."""
    rows = (listing_of(result, file) for file in subject_files() for result in results_of(file).values())
    return "[\n" + ",\n".join(json.dumps(row, ensure_ascii=False) for row in rows) + "\n]\n"
