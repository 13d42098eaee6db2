r"""The model that a text states in its sentences, such as "let $y \mid w \sim …$", as directives."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from derive.context.directives import source_of
from derive.context.statements import Statement
from derive.derivation.working import letters_in

_ALTERED = r"truncat|censor|restricted|folded|rounded|shifted|discrete|\bdi(?:c?e)\b|integers|\bnot\b"
# A law's name, and the words that give it another meaning than a directive does. The first that fits counts.
_RIVALS = (
    (r"Geo", r"fail|before|^(?!.*(?:trials|tosses|flips|rolls|attempts|until))"),
    (r"Neg(?:ative)?Bin|NB", r"trials|tosses|flips|rolls|attempts|^(?!.*failures)"),
    (r"Lap|Inv(?:erse)?Gamma", r"rate|variance|deviation"),
    (r"Exp", r"scale|\bmean\b"),
    (r"", r"scale|deviation|precision"),
)
_ARRAY = re.compile(r"[^=]+\\in\s*\\mathbb\s*\{?R\}?\s*\^.+")
_CHANCE = re.compile(r"(?:Geo|Neg|NB).*[(,](\\?[A-Za-z]+)\)$")
_SAMPLES = r"{name}_\{{?1\}}?,\\[lc]?dots,{name}_\{{?(\w)\}}?"


@dataclass(frozen=True)
class StatedModel:
    directives: tuple[str, ...] = ()
    drawn: tuple[str, ...] = ()  # the names that it gives a law
    roots: tuple[str, ...] = ()  # the random names whose laws rest on no other
    is_layered: bool = False  # some law rests on another random name
    unclear: str = ""  # a law that may not mean what it would in a directive
    first: Statement | None = None


def stated_model(section: Sequence[Statement], question: str, declared: frozenset[str]) -> StatedModel:
    """The latest that these statements say of each name of the question, and of each name that this brings in."""
    laws = {name: s for s in section if s.signs == [r"\sim"] for name in subject_letter(s) - declared}
    for statement in (s for s in section if s.signs == ["="] and not letters_in(" ".join(s.sides[1].texts))):
        name = "".join(statement.sides[0].texts)  # "now let q = 1/2", of a parameter that had a prior
        if name in laws and name not in letters_in(question) and statement.number > laws[name].number:
            del laws[name]
    random = dict(laws)
    for statement in (s for s in section if s.signs in (["="], [":="]) and "?" not in _text(s)):
        name = "".join(statement.sides[0].texts)
        if letters_in(name) - declared - set(laws) == {name} and letters_in(_text(statement)) & set(random) - {name}:
            random[name] = statement  # as y is in y = x + e
    wanted = sorted(letters_in(question) & set(random))
    for name in wanted:  # it grows as we go
        wanted += sorted((letters_in(_text(random[name])) & set(random)).difference(wanted))
    used = {name: statement for name, statement in random.items() if name in wanted}
    drawn = {name: statement for name, statement in used.items() if name in laws}
    roots = tuple(name for name, s in drawn.items() if letters_in(_text(s)) & set(random) == {name})
    letters = letters_in(" ".join(map(_text, used.values()))) - declared - set(used)
    arrays = {name: _text(s) for s in section if _ARRAY.fullmatch(_text(s)) for name in subject_letter(s) & letters}
    chances = {found[1] for s in drawn.values() if (found := _CHANCE.search("".join(s.sides[-1].texts)))} & letters
    texts = [
        *arrays.values(),
        *[rf"{name} \in (0, 1)" for name in sorted(chances)],
        *[_with_range(name, _text(s), question) for name, s in used.items()],
    ]
    return StatedModel(
        tuple(f"let {text}" for text in texts),
        tuple(drawn),
        roots,
        len(roots) < len(drawn),
        next((_text(s) for s in drawn.values() if _is_unclear(s) or _is_left_behind(s, drawn.values())), ""),
        min(used.values(), key=lambda statement: statement.number, default=None),
    )


def _text(statement: Statement) -> str:
    first, last = statement.sides[0].words, statement.sides[-1].words
    return source_of(statement.formula.tokens[first[0].start : last[-1].end]).rstrip(".,; ") if first and last else ""


def subject_letter(statement: Statement) -> frozenset[str]:
    """Its letter, if it has just one."""
    names = letters_in(re.split(r"\\mid|\||\\sim|\\in\b|_", _text(statement))[0])
    return names if len(names) == 1 else frozenset()


def _is_left_behind(law: Statement, laws: Iterable[Statement]) -> bool:
    """It stands in one problem of a list, and a later problem sets up a law with the same letter for a parameter."""
    later = (other for other in laws if other.number > law.sentence.block.last and other.signs == [r"\sim"])
    return any(not re.search(r"\\mid|\|", "".join(other.sides[0].texts)) for other in later)


def _is_unclear(statement: Statement) -> bool:
    law, words = "".join(statement.sides[-1].texts), statement.sentence.text.lower()
    rival = next(rival for name, rival in _RIVALS if re.search(name, law))
    is_unsquared = re.search(r",\\sigma(?:_[^^]+)?\)$", law) and "variance" not in words  # as in N(μ, σ)
    return bool(is_unsquared or re.search(f"{rival}|{_ALTERED}", words, re.DOTALL))


def _with_range(name: str, law: str, question: str) -> str:
    """x_1, …, x_N in the law or in the question says how far the family x runs."""
    samples, tight = re.compile(_SAMPLES.format(name=re.escape(name))), re.sub(r"\s+(?![A-Za-z])|(?<=,)\s+", "", law)
    if found := samples.match(tight):
        index = next(letter for letter in "ijkm" if letter not in letters_in(law))
        return f"{name}_{index}{tight[found.end() :]} for {index} = 1..{found[1]}"
    member = re.match(rf"{re.escape(name)}_\{{?([a-z])\}}?", tight)
    found = samples.search("".join(question.split()))
    return f"{law} for {member[1]} = 1..{found[1]}" if member and found else law
