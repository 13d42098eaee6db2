"""A topic's document, section by section. Each section is one derivation, with a result for each `= ?`.

A section has a heading that ends in `{#name}`, the lecture that it follows, directives, and its questions. Any words
before these set the scene, and any after them conclude. A `\\label` gives a result its key.
"""

from __future__ import annotations

import re
from dataclasses import replace

from derive.derivation import Citation, Derivation
from derive.derivation.questions import questions_in
from derive.documents import read_text
from derive.terms import Term

_SECTION = re.compile(r"^## (.*) \{#(\w+)\}\n\n\*After (\w+), on (.*)\.\*\n((?s:.*?))(?=^## |\Z)", re.MULTILINE)
_LABEL = re.compile(r"\\label\{(.*)\}")


def derivations_in(text: str, sources: dict[str, str]) -> dict[str, Derivation]:
    """`sources` gives each lecture's full title, by its author."""
    lemmas: dict[Term, Term] = {}  # a section may use what an earlier one found
    return {
        name: _derived(title, body, Citation(author, sources[author], subject), lemmas)
        for title, name, author, subject, body in _SECTION.findall(text)
    }


def _derived(title: str, body: str, citation: Citation, lemmas: dict[Term, Term]) -> Derivation:
    questions = list(questions_in(read_text(f"<!-- derive: strict -->\n{body}", kind="markdown")))
    paragraphs = [" ".join(part.split()) for part in body.split("\n\n") if part.strip() and "<!--" not in part]
    displays = [place for place, paragraph in enumerate(paragraphs) if paragraph.startswith("$$")]
    work = questions[0].working(title)
    work.citation, work.lemmas = citation, lemmas
    work.words += paragraphs[: displays[0]]
    for question, place in zip(questions, displays, strict=True):
        label = _LABEL.search(paragraphs[place])
        derivation = question.answer_in(work, label[1].split(", ") if label else ())
    return replace(derivation, conclusion=" ".join([*paragraphs[displays[-1] + 1 :], derivation.conclusion]).strip())
