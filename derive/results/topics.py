"""The questions of the built-in topics' documents, from which an entry takes its model and its quantity."""

from __future__ import annotations

import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

_DOCUMENTS = Path(__file__).parents[1] / "lectures" / "documents"
_SECTION = re.compile(r"^## .* \{#(\w+)\}$((?s:.*?))(?=^## |\Z)", re.MULTILINE)
_DIRECTIVE = re.compile(r"<!-- derive: ((?:let|assume) .*?) -->")
_QUESTION = re.compile(r"\$\$\s*([^$]*?)\s*= \?[^$]*?(?:\\label\{(.*)\})?\s*\$\$")


class Question(NamedTuple):
    section: tuple[str, str]  # the topic, and the section's name in it
    given: tuple[str, ...]
    quantity: str


def asked(reference: str) -> Question | None:
    """By topic and section, as in `bias/bessel`. A label picks a later question: `bias/bessel/expectation`."""
    topic, _, rest = reference.partition("/")
    return _questions(topic).get(rest) if re.fullmatch(r"[a-z-]+", topic) else None


@cache
def _questions(topic: str) -> dict[str, Question]:
    path, found = _DOCUMENTS / f"{topic}.md", dict[str, Question]()
    for name, body in _SECTION.findall(path.read_text(encoding="utf-8") if path.is_file() else ""):
        for quantity, label in _QUESTION.findall(body):
            question = Question((topic, name), tuple(_DIRECTIVE.findall(body)), " ".join(quantity.split()))
            found.setdefault(name, question)
            found[f"{name}/{label}"] = question
    return found
