r"""The model that a text states in its sentences, such as "let $y \mid w \sim …$", as directives."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from derive.context.directives import source_of
from derive.context.statements import Outline, Statement
from derive.derivation.working import letters_in
from derive.documents import Document, Formula

# Words after which a law may not mean what it does in a directive.
_OTHERWISE = re.compile(
    r"scale|deviation|precision|truncat|censor|restricted|discrete|\bnot\b|\bdependent|(?<!un)correlated|jointly"
    r"|Exp.*\bmean\b|\bmean\b.*Exp"
)
_SAMPLES = r"{name}_\{{?1\}}?,\\[lc]?dots,{name}_\{{?(\w)\}}?"


def stated_laws(document: Document, section: Sequence[Formula], question: str) -> list[str]:
    """The latest law that these formulas give each name of the question, and each name that such a law uses."""
    laws = {name: (text, sentence) for name, text, sentence in _laws_in(document, section)}
    wanted = sorted(letters_in(question) & set(laws))
    for name in wanted:  # it grows as we go
        wanted += sorted((letters_in(laws[name][0]) & set(laws)).difference(wanted))
    if any(_OTHERWISE.search(f"{laws[name][1]} {laws[name][0]}") for name in wanted):
        return []
    return [f"let {_with_range(name, text, question)}" for name, (text, _) in laws.items() if name in wanted]


def _laws_in(document: Document, section: Sequence[Formula]) -> Iterator[tuple[str, str, str]]:
    """Each with its subject's letter, and the words of its sentence."""
    for event in Outline(document).events:
        if isinstance(event, Statement) and any(event.formula is formula for formula in section):
            text = source_of(event.formula.tokens).rstrip(".,; ")
            subject = re.split(r"\\mid|\||\\sim|[_,]", text)[0]
            if text.count(r"\sim") == 1 and len(names := letters_in(subject)) == 1:
                yield min(names), text, event.sentence.text


def _with_range(name: str, law: str, question: str) -> str:
    """x_1, …, x_N in the law or in the question says how far the family x runs."""
    samples, tight = re.compile(_SAMPLES.format(name=re.escape(name))), re.sub(r"\s+(?![A-Za-z])|(?<=,)\s+", "", law)
    if found := samples.match(tight):
        index = next(letter for letter in "ijkm" if letter not in letters_in(law))
        return f"{name}_{index}{tight[found.end() :]} for {index} = 1..{found[1]}"
    member = re.match(rf"{re.escape(name)}_\{{?([a-z])\}}?", tight)
    found = samples.search("".join(question.split()))
    return f"{law} for {member[1]} = 1..{found[1]}" if member and found else law
