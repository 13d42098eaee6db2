"""Which definitions to unfold: those that leave the two sides speaking of the same names."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from functools import lru_cache
from typing import NamedTuple

from derive.context.facts import FactSource, Force
from derive.context.matching import Definition, bind, filed_under
from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.base import Form
from derive.forms.queries import bound_by, key_of, names_in, spell

Selection = tuple[Definition, ...]
_Open = list[tuple[frozenset[str], Definition]]  # what could be unfolded next, with the names that it would replace
_MAX_TRIED = 24
_MAX_UNFOLDED = 10
_NO_NAMES = frozenset[str]()
_COUNTED = (f.Symbol, f.Call, f.Opaque, f.Optimum, f.Limit, f.Binder)
_INDICES = conventions.INDICES - {f.symbol("n").name}


class _Use(NamedTuple):
    form: Form
    counts_as: frozenset[str]
    inner: tuple[_Use, ...]
    candidates: Sequence[Definition]
    binds: frozenset[str]
    fixed: frozenset[str] | None  # its names, if no definition could change them


class Unfolding(NamedTuple):
    distance: int  # the number of names that stand on one side only
    definitions: Selection


class Unfolder:
    def __init__(self, definitions: Sequence[Definition]) -> None:
        definitions = list(dict.fromkeys(definitions))  # so that identity, which is quick, tells them apart
        self.given = tuple(definition for definition in definitions if definition.source is FactSource.DIRECTIVE)
        self._filed: dict[Hashable, list[Definition]] = {}
        for definition in definitions:
            self._filed.setdefault(definition.subject and filed_under(definition.subject), []).append(definition)
        self._uses: dict[Form, tuple[_Use, ...]] = {}

    def unfoldings(self, left: Form, right: Form, count: int = 3) -> list[Unfolding]:
        """The best few. That of the directives alone comes first, so that a claim is first tried as an identity."""
        scores: dict[Selection, int] = {}
        frontier, seen = [(0, self.given)], {frozenset(self.given)}
        while frontier and len(scores) < _MAX_TRIED:
            chosen = frontier.pop(0)[1]
            (ours, our_open), (theirs, their_open) = self._names(left, chosen), self._names(right, chosen)
            lonely = ours ^ theirs
            scores[chosen] = len(lonely)
            if sum(not score for score in scores.values()) >= count:
                break
            for names, definition in (*our_open, *their_open):
                wider = (*chosen, definition)
                if (names & lonely or not isinstance(definition.subject, f.Symbol | f.Call)) and frozenset(
                    wider
                ) not in seen:
                    seen.add(frozenset(wider))
                    frontier.append((len(lonely) + len(wider), wider))
            frontier.sort(key=lambda entry: entry[0])
        ranked = sorted(scores, key=lambda chosen: (scores[chosen], len(chosen)))
        # Only on current definitions may an alarm rest.
        surest = next(chosen for chosen in ranked if all(found.force >= Force.CURRENT for found in chosen))
        best = list(dict.fromkeys((*ranked[:count], *[surest] * (surest != self.given))))
        if self.given not in best and scores[self.given] <= scores[best[0]] + 2:
            best.append(self.given)
        best.sort(key=lambda chosen: (chosen != self.given, scores[chosen] - 1.5 * (chosen == surest)))
        found = [Unfolding(scores[chosen], chosen) for chosen in best]
        nearest = min(found, key=lambda unfolding: unfolding.distance).definitions
        return found + self._wider(left, right, nearest, set(map(frozenset, best)))

    def _wider(self, left: Form, right: Form, chosen: Selection, known: set[frozenset[Definition]]) -> list[Unfolding]:
        """A name on both sides may need its definition too: each such one alone, then all of them."""

        def still_open(chosen: Selection) -> list[Definition]:
            found = [definition for side in (left, right) for _, definition in self._names(side, chosen)[1]]
            found = [one for one in found if one.force >= Force.CURRENT or names_in(one.property.value)]
            return list({definition.subject: definition for definition in reversed(found)}.values())

        wider = [(*chosen, definition) for definition in still_open(chosen)[:3]]
        while len(chosen) < len(self.given) + _MAX_UNFOLDED and (more := still_open(chosen)):
            chosen = (*chosen, more[-1])
        found = []
        for candidate in (*wider, chosen):
            if frozenset(candidate) not in known:
                known.add(frozenset(candidate))
                found.append(
                    Unfolding(len(self._names(left, candidate)[0] ^ self._names(right, candidate)[0]), candidate)
                )
        return found

    def _names(self, side: Form, chosen: Selection) -> tuple[frozenset[str], _Open]:
        """The names left once `chosen` is unfolded, and the definitions that could be unfolded next."""
        still_open: _Open = []
        return self._visit(self._uses_in(side), set(map(id, chosen)), (), still_open), still_open

    def _visit(
        self, uses: tuple[_Use, ...], chosen: set[int], inside: tuple[int, ...], still_open: _Open
    ) -> frozenset[str]:
        names = _NO_NAMES
        for form, name, inner, candidates, binds, fixed in uses:
            if fixed is not None:
                names |= fixed
                continue
            candidates = [found for found in candidates if id(found) not in inside] if inside else candidates
            taken = next((found for found in candidates if id(found) in chosen), None)
            is_entered = inner and (not taken or isinstance(form, f.Call | f.Slope))
            own = self._visit(inner, chosen, inside, still_open) if is_entered else _NO_NAMES
            if taken and len(inside) < _MAX_UNFOLDED:
                value = self._visit(self._uses_in(taken.property.value), chosen, (*inside, id(taken)), still_open)
                own |= value.difference(map(_counted, bind(taken, form) or ()))
            elif not taken:
                own |= name
                still_open += [(own, found) for found in candidates]
            names |= own - binds
        return names

    def _uses_in(self, form: Form) -> tuple[_Use, ...]:
        if (known := self._uses.get(form)) is not None:
            return known
        inner = () if isinstance(form, f.Symbol) else form.arguments if isinstance(form, f.Call) else form.children
        uses = tuple({use.form: use for child in inner for use in self._uses_in(child)}.values())
        if isinstance(form, f.Derivative) and isinstance(form.body, f.Symbol):  # a function, without its arguments
            uses = (_use(f.Row((form.body,)), uses[:1], self._filed.get((f.Call, key_of(form.body)), ())), *uses[1:])
        filed = self._filed.get(filed_under(form), ()) if self._filed else ()
        candidates = [found for found in filed if bind(found, form) is not None]
        counts = candidates or isinstance(form, _COUNTED)
        known = self._uses[form] = (_use(form, uses, candidates),) if counts else uses
        return known


def _use(form: Form, inner: tuple[_Use, ...], candidates: Sequence[Definition]) -> _Use:
    name, binds = frozenset({_counted(form)} - {""}), frozenset(map(_counted, bound_by(form)))
    within = [use.fixed for use in inner if use.fixed is not None]
    is_fixed = not candidates and len(within) == len(inner)
    return _Use(form, name, inner, candidates, binds, name.union(*within) - binds if is_fixed else None)


def _is_index(script: f.Script) -> bool:
    """The t of x_t, or the t + l of x_{t+l}. A recurrence tells x_{t+1} from x_t, though."""
    return script.letter in _INDICES or len(names_in(script) & _INDICES) > 1


@lru_cache(maxsize=4096)
def _counted(form: Form) -> str:
    """The name under which a form is counted: x, its bold form, its entries x_i and its change Δx are one."""
    match form:
        case f.Symbol(name, scripts) if name not in conventions.CONSTANTS and (
            scripts or name not in conventions.SURE_INDICES
        ):
            plain = name.unbolded.with_letter(name.letter.removeprefix("\\Delta "))
            return spell(f.Symbol(plain, tuple(script for script in scripts if not _is_index(script))))
        case f.Call(function):
            return "p()" if function.name in conventions.PROBABILITIES else function.name.letter + "()"
        case f.Opaque(label) | f.Optimum(label):
            return label
    return ""
