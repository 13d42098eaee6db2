"""A chain that is broken over several formulas, as `\\[ a = \\] \\[ = b + \\] \\[ + c \\]` is, made one again.

A display that merely opens with `=` needs none of this: it has whole sides, and `chains` joins it to the one before.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

from derive.documents import Formula, Prose
from derive.documents.model import Item, Token
from derive.syntax import ParseError, texts
from derive.syntax import vocabulary as v
from derive.syntax.cleaning import clean
from derive.syntax.words import outermost

Words = tuple[str, ...]
_OPERATIONS = frozenset({"+", "-", r"\times", r"\cdot"})
_CARRIED_SIGNS = frozenset({"=", r"\approx", r"\le", r"\ge", "<", ">"})
_LAYOUT = frozenset({*v.GAPS, r"\\"})
_LINE_BREAK = re.compile(r"\n|\\\\|<br")
_ROOM_TO_WRITE = re.compile(r"\\[hv](?:space|fill)|\\(?:big|med)skip")
_WORD = re.compile(r"(?<![\\{a-z])[a-z]{2}", re.IGNORECASE)
_LONGEST_RUN = 40  # formulas


def with_continuations_joined(items: Sequence[Item]) -> Iterator[Item]:
    place = 0
    while place < len(items):
        run, end = _run_from(items, place)
        if len(run) > 1 and not _is_drill(run):
            yield _joined(run)
        else:
            yield from items[place:end]
        place = end


def _run_from(items: Sequence[Item], start: int) -> tuple[list[Formula], int]:
    """The formulas from here on that continue each other, and the place after them."""
    first, end = items[start], start + 1
    run = [first] if isinstance(first, Formula) else []
    while 0 < len(run) < _LONGEST_RUN:
        following, after = _formula_at(items, end)
        if not following or not _continues(run, following, _formula_at(items, after)[0]):
            break
        run.append(following)
        end = after
    return run, end


def _formula_at(items: Sequence[Item], place: int) -> tuple[Formula | None, int]:
    """The one that stands here, or after mere space, and the place after it."""
    ahead = [*items[place : place + 2], None, None]
    is_spaced = isinstance(ahead[0], Prose) and not ahead[0].text.strip()
    found = ahead[is_spaced]
    return (found if isinstance(found, Formula) else None), place + is_spaced + 1


def _continues(run: Sequence[Formula], following: Formula, beyond: Formula | None) -> bool:
    last = run[-1]
    if last.source is not following.source or last.end > following.start or last.display != following.display:
        return False
    above, below, between = _words(last), _words(following), last.source.text[last.end : following.start]
    if not above or not below or _ROOM_TO_WRITE.search(between):
        return False
    if _is_unfinished(above):  # but in a table, `n =` heads a row of values
        is_below = bool(last.display or _LINE_BREAK.search(between)) and not {"&", "|"} & set(between)
        return is_below or above == ("=",)
    has_relation = any(_relates(_words(formula)) for formula in run)
    if not last.display:
        return below[0] == "=" and above[-1] not in (".", ",") and not has_relation and _opens_line(run[0])
    # `-y = 3` is an equation of its own, and a lone `-6` may be anything unless the chain goes on.
    goes_on = below[0] == "+" or (beyond is not None and _words(beyond)[:1] == ("=",))
    is_further_term = below[0] in _OPERATIONS and not _relates(below) and goes_on
    return is_further_term and has_relation and above[-1] not in (".", ",", ";")


def _is_drill(run: Sequence[Formula]) -> bool:
    """Its sums end in `=` for the reader to go on, and the last is as open as the others, or is worked whole."""
    above, last = map(_words, run[-2:])
    return _is_unfinished(last) or (above[-1] in _CARRIED_SIGNS and last[0] != above[-1] and _relates(last))


def _opens_line(formula: Formula) -> bool:
    """In "the sum from $1$ to $10$ $= 55$" the left side is the whole phrase."""
    before = formula.source.text[max(0, formula.start - 200) : formula.start]
    return not _WORD.search(_LINE_BREAK.split(before)[-1])


def _relates(words: Words) -> bool:
    return not v.RELATIONS.isdisjoint(outermost(words))


def _is_unfinished(words: Words) -> bool:
    return words[-1] in _CARRIED_SIGNS | _OPERATIONS and words[-2:-1] not in (("^",), ("_",))


@lru_cache(maxsize=8)
def _words(formula: Formula) -> Words:
    """Without those that only arrange it."""
    try:
        words = texts(clean(formula.tokens))
    except ParseError:
        return ()
    return tuple(word for word in words if word not in _LAYOUT and not _only_arranges(word))


def _only_arranges(word: str) -> bool:
    name = v.environment(word.replace(r"\end{", r"\begin{"))
    return name is not None and not v.is_matrix(name) and not name.endswith("cases")


def _joined(run: Sequence[Formula]) -> Formula:
    tokens = list(run[0].tokens)
    for formula in run[1:]:
        tokens += (Token(mark, formula.start, formula.start) for mark in (r"\\", "&"))
        tokens += formula.tokens
    return replace(run[0], tokens=tuple(tokens), end=run[-1].end)
