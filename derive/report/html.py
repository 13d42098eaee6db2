"""The report as one page that needs no network, and as a fragment for Jupyter."""

from __future__ import annotations

import base64
import difflib
import hashlib
import re
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING, Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from derive.engine.findings import FileReport, Finding
from derive.report import plain
from derive.report.headings import arranged, headings_by_path
from derive.report.mathml import typeset
from derive.report.sentences import typeset_within

if TYPE_CHECKING:
    from derive.documents import Document

KINDS = {
    "alarm": "to look at",
    "proved": "proved",
    "tested": "tested",
    "definition": "defined",
    "unchecked": "unchecked",
}
_WORD = re.compile(r"\\[a-zA-Z]+|\\?.")


def render(reports: list[FileReport], documents: Iterable[Document] = ()) -> str:
    """`documents` are those that were checked, which give their headings."""
    script = _asset("filter.js")
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    page = _fill(
        "page.html", reports, verbose=True, headings=headings_by_path(documents), script=script, script_digest=digest
    )
    return page.encode("ascii", "xmlcharrefreplace").decode()  # the same whatever standard output's encoding


def render_fragment(reports: list[FileReport], verbose: bool) -> str:
    return _fill("fragment.html", reports, verbose=verbose, headings={})


def _fill(template: str, reports: list[FileReport], **values: Any) -> str:
    values |= {"reports": reports, "counts": plain.tally(reports), "summary": plain.summary(reports)}
    values |= {"coverage": plain.coverage(reports), "reasons": plain.reasons_unchecked(reports)}
    values |= {"matches": plain.count_matches(reports)}
    return _environment().get_template(template).render(values) + "\n"


def _asset(name: str) -> Markup:
    return Markup((files("derive.report") / "templates" / name).read_text(encoding="utf-8"))


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("derive.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: plain.visible(value) if type(value) is str else value,
    )
    environment.globals |= {"asset": _asset, "kinds": KINDS, "arranged": arranged}
    environment.filters |= {"typeset": typeset, "sentence": typeset_within}
    environment.filters |= {"place": plain.describe_place, "changes": _changes}
    return environment


def _changes(finding: Finding) -> list[tuple[str, str]]:
    """The relation's source in pieces: what the fix removes and what it writes in its place."""
    before, after = (
        _WORD.findall(plain.visible(text)) for text in (finding.text, finding.fix.text if finding.fix else "")
    )
    pieces = []
    for change, start, end, new_start, new_end in difflib.SequenceMatcher(None, before, after).get_opcodes():
        old, new = "".join(before[start:end]), "".join(after[new_start:new_end])
        pieces += [("span", old)] if change == "equal" else [("del", old), ("ins", new)]
    return [(tag, text) for tag, text in pieces if text]
