"""A chain that is broken over several formulas, as `\\[ a = \\] \\[ = b + \\] \\[ + c \\]` is, made one again.

A display that merely opens with `=` needs none of this: it has whole sides, and `chains` joins it to the one before.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from derive.documents import Formula, Prose
from derive.documents.model import Item, Token
from derive.syntax import ParseError, texts
from derive.syntax import vocabulary as v
from derive.syntax.words import clean, outermost

Words = tuple[str, ...]
_OPERATIONS = frozenset({"+", "-", r"\times", r"\cdot"})
_CARRIED_SIGNS = frozenset({"=", r"\approx", r"\le", r"\ge", "<", ">"})
_LAYOUT = frozenset({*v.GAPS, r"\\"})
_LONGEST_RUN = 40  # formulas


def with_continuations_joined(items: Sequence[Item]) -> Iterator[Item]:
    place = 0
    while place < len(items):
        run, end = _run_from(items, place)
        # In a drill every sum ends in `=`, and the reader is to go on.
        if len(run) > 1 and not _is_unfinished(_words(run[-1])):
            yield _joined(run)
        else:
            yield from items[place:end]
        place = end


def _run_from(items: Sequence[Item], start: int) -> tuple[list[Formula], int]:
    """The formulas from here on that continue each other, and the place after them."""
    first, end = items[start], start + 1
    run = [first] if isinstance(first, Formula) else []
    while 0 < len(run) < _LONGEST_RUN and end < len(items):
        between = items[end]
        place = end + (isinstance(between, Prose) and not between.text.strip())
        following = items[place] if place < len(items) else None
        if not isinstance(following, Formula) or not _continues(run, following):
            break
        run.append(following)
        end = place + 1
    return run, end


def _continues(run: Sequence[Formula], following: Formula) -> bool:
    last = run[-1]
    if last.source is not following.source or last.end > following.start or last.display != following.display:
        return False
    above, below = _words(last), _words(following)
    if not above or not below:
        return False
    if _is_unfinished(above):  # but in a table, `n =` heads a row of values
        return _are_on_two_lines(last, following) or above == ("=",)
    has_relation = any(_relates(_words(formula)) for formula in run)
    if not last.display:
        return below[0] == "=" and above[-1] not in (".", ",") and not has_relation
    # `-y = 3` is an equation of its own.
    is_further_term = below[0] in _OPERATIONS and not _relates(below)
    return is_further_term and has_relation and above[-1] not in (".", ",", ";")


def _are_on_two_lines(first: Formula, second: Formula) -> bool:
    between = first.source.text[first.end : second.start]
    is_broken = first.display or any(mark in between for mark in ("\n", "\\\\", "<br"))
    return is_broken and "&" not in between and "|" not in between


def _relates(words: Words) -> bool:
    return not v.RELATIONS.isdisjoint(outermost(words))


def _is_unfinished(words: Words) -> bool:
    return words[-1] in _CARRIED_SIGNS | _OPERATIONS and words[-2:-1] not in (("^",), ("_",))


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
