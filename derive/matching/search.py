"""The search among the results that the text calls up, for those that a relation states."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from derive.context.catalogue import laws_of
from derive.context.facts import Force, Mentions, Nearness, Recalled
from derive.context.links import Link
from derive.forms import constructs as f
from derive.forms.base import Form
from derive.forms.choices import Choice
from derive.forms.errors import ReadingError
from derive.forms.notation import resolve
from derive.forms.queries import find, operands, variables_of
from derive.matching.candidates import Candidate, Fit
from derive.matching.heads import head_of, name_on
from derive.matching.letters import base_of
from derive.matching.objections import fit_of
from derive.matching.objections.model import is_stated
from derive.matching.patterns import Pattern, patterns_of
from derive.matching.quantities import Likeness, is_rule, is_usual_name, likeness, likeness_at_most
from derive.matching.renaming import Expression, Renaming, generic_point, renamings
from derive.matching.values import Values
from derive.matching.writings import expressions_of, in_one_base, substituted, tidied

_NOTATION = (
    *(Choice.OTHER_CALLS, Choice.RAISED_INDICES, Choice.PRIMES_TRANSPOSE, Choice.LONG_DENOMINATOR),
    *(Choice.WIDE_FUNCTIONS, Choice.NARROW_FUNCTIONS, Choice.POWER_INSIDE, Choice.SMALL_T, Choice.PRIMED_BRACKETS),
)
_SIGNS = {":=": "=", r"\equiv": "=", r"\leftarrow": "=", "<": r"\le", ">": r"\ge"}
_REVERSED = {r"\le": r"\ge", r"\ge": r"\le", "=:": "="}
_UPPER_SIGNS = {r"\pm": "+", r"\mp": "-"}
_LABEL = f.symbol(r"\operatorname{quantity}")  # for words that stand where a name would
_MOST_UNFOLDED = 3
_ENOUGH_TO_VOUCH = 3
_SHORT = 8  # parts


class Relation(NamedTuple):
    left: Form
    sign: str
    right: Form


class Prospect(NamedTuple):
    recalled: Recalled
    pattern: Pattern


class Match(NamedTuple):
    fit: Fit
    candidate: Candidate


def sides_of(link: Link, choices: frozenset[Choice] = frozenset()) -> tuple[Form, Form, frozenset[Choice]] | None:
    """With the choices that could change them."""
    notation = link.notation(choices)
    try:
        right = resolve(tuple(_UPPER_SIGNS.get(word, word) for word in link.right), notation)
        if len(link.left) == 1 and link.left[0].startswith(r"\text"):
            return _LABEL, tidied(right.form), right.open_choices
        left = resolve(link.left, notation)
    except (ReadingError, RecursionError):
        return None
    return tidied(left.form), tidied(right.form), left.open_choices | right.open_choices


def relations_of(link: Link, choices: frozenset[Choice] = frozenset()) -> Iterator[Relation]:
    """As it is written, and from right to left unless that would put a name last."""
    if sides := sides_of(link, choices):
        sign = _SIGNS.get(link.sign, link.sign)
        yield Relation(sides[0], sign, sides[1])
        if link.sign not in (":=", r"\leftarrow") and (head_of(sides[1]) or (link.opens and not head_of(sides[0]))):
            yield Relation(sides[1], _REVERSED.get(sign, sign), sides[0])


def choices_of(link: Link) -> list[frozenset[Choice]]:
    sides = sides_of(link)
    return [frozenset(), *(frozenset({choice}) for choice in _NOTATION if not sides or choice in sides[2])]


@lru_cache(maxsize=4096)
def size_of(form: Form) -> int:
    return sum(not isinstance(part, f.Times | f.Mul | f.Add) for part in operands(form))


class Search:
    def __init__(self, link: Link, mentions: Mentions) -> None:
        self.link, self.mentions = link, mentions
        self.prospects = [Prospect(found, pattern) for found in mentions.results for pattern in patterns_of(found)]

    def best(self) -> Match | None:
        """Of the link under each reading of its notation, and with its names written out."""
        link = self.link
        written = [found for choices in choices_of(link) for found in relations_of(link, choices)]
        if not written or not any(map(variables_of, written[0][::2])):
            return None
        relations = dict.fromkeys((*written, *self.unfolded(written[0])))
        found = self.best_of(list(relations), self.prospects)
        if not link.head or link.sign != "=" or (found and found.fit is Fit.AGREES):
            return found
        # In a = b = c, the link from b to c is vouched for if both are what results give for a.
        if last := self.best_of([written[0]._replace(left=link.head)], self.prospects):
            first = self.best_of([Relation(link.head, "=", written[0].left)], self.prospects)
            return last._replace(fit=min(last.fit, first.fit if first else Fit.DOUBTFUL))
        return found

    def best_of(self, relations: Sequence[Relation], prospects: Sequence[Prospect]) -> Match | None:
        matches = (match for relation in relations for match in self._matches(relation, prospects))
        return max(matches, key=_rank, default=None)

    def unfolded(self, relation: Relation) -> Iterator[Relation]:
        values: dict[Form | None, Form] = {}
        for fact in self.link.scope.definitions:
            if fact.force >= Force.CURRENT and not fact.property.special and fact.subject != relation.left:
                values.setdefault(fact.subject, fact.property.value)
        used = [part for part in dict.fromkeys(operands(relation.right)) if part in values][:_MOST_UNFOLDED]
        for chosen in ([part] for part in used) if len(used) < 2 else (*([part] for part in used), used):
            yield relation._replace(right=substituted(relation.right, {part: values[part] for part in chosen}))
        if isinstance(relation.left, f.Expect | f.Covariance):
            yield relation._replace(
                left=substituted(
                    relation.left,
                    {
                        part: values[part]
                        for part in operands(relation.left)
                        if part in values and part != relation.left
                    },
                )
            )
        for fact in self.link.scope.definitions:
            if fact.subject == relation.left and isinstance(fact.property.value, f.Expect | f.Covariance | f.Optimum):
                yield relation._replace(left=fact.property.value)

    def _matches(self, relation: Relation, prospects: Sequence[Prospect]) -> Iterator[Match]:
        for recalled, pattern in prospects:
            if _signs_agree(pattern.sign, relation.sign) and pattern.may_be(relation.left, relation.right):
                for candidate in self._candidates(relation, recalled, pattern):
                    if (fit := self._fit(relation, candidate)) is not Fit.CONTRADICTED:
                        yield Match(fit, candidate)

    def _candidates(self, relation: Relation, recalled: Recalled, pattern: Pattern) -> Iterator[Candidate]:
        for agreement in (*_side_by_side(relation, pattern), *_rearranged(relation, pattern)):
            yield Candidate(recalled, pattern, relation.left, *agreement, self.link.scope, self.mentions)

    def _fit(self, relation: Relation, candidate: Candidate) -> Fit:
        if (fit := fit_of(candidate)) is Fit.CONTRADICTED:
            return fit
        pattern, is_nameless = candidate.pattern, candidate.likeness is Likeness.POSSIBLE
        enough = _ENOUGH_TO_VOUCH + (is_nameless and not pattern.is_convention)
        is_sure = weight_of(candidate) >= enough and _SIGNS.get(pattern.sign, pattern.sign) == relation.sign
        if not is_sure or (is_nameless and self._names_another(relation.left, pattern)):
            fit = Fit.DOUBTFUL
        return min(fit, self._beside_other_laws(candidate), self._beside_other_letters(candidate))

    def _names_another(self, left: Form, pattern: Pattern) -> bool:
        """Its left side is the usual name of another quantity of the same model, or is the word for another result."""
        model, own = pattern.result.called[-1], name_on(left)
        rivals = (
            other for _, other in self.prospects if other.result.called[-1] == model or (own and own.name.is_word)
        )
        return any(is_usual_name(left, other) for other in rivals)

    def _beside_other_laws(self, candidate: Candidate) -> Fit:
        """A short formula for a quantity of one law says little once the text has gone on to another."""
        own, recalled = laws_of(candidate.pattern.result), candidate.recalled
        if size_of(candidate.entry.form) > _SHORT or not own or recalled.of_law is None:
            return Fit.AGREES
        is_displaced = any(
            (other.of_law or 0) > recalled.of_law
            and own.isdisjoint(laws_of(other.result))
            and likeness_at_most(candidate.left, pattern) == candidate.likeness
            for other, pattern in self.prospects
        )
        if recalled.of_law:
            return Fit.DOUBTFUL if is_displaced else Fit.AGREES
        return Fit.CONTRADICTED if is_displaced else Fit.DOUBTFUL

    def _beside_other_letters(self, candidate: Candidate) -> Fit:
        """P + K S K^T is H P H^T + R under a renaming, but it has the very letters of P - K S K^T."""
        written, result = sorted(map(base_of, candidate.written.letters)), candidate.pattern.result
        if written == sorted(map(base_of, candidate.entry.letters)) or is_stated(candidate):
            return Fit.AGREES
        least = max(candidate.likeness, Likeness.TELLING)
        for _, other in self.prospects:
            is_kin = len(written) > 2 or other.result.called[-1] == result.called[-1]
            is_rival = (
                is_kin
                and other.may_be(candidate.left, candidate.written.form)
                and (likeness_at_most(candidate.left, other) or 0) >= least
            )
            if is_rival and written == sorted(map(base_of, other.expressions[0].letters)):
                return (
                    Fit.CONTRADICTED
                    if len(written) > 2 and other.result is not result and not other.is_convention
                    else Fit.DOUBTFUL
                )
        return Fit.AGREES


Agreement = tuple[Expression, Expression, Likeness, Renaming]


def _side_by_side(relation: Relation, pattern: Pattern) -> Iterator[Agreement]:
    if likeness_at_most(relation.left, pattern) is None:
        return
    for entry in pattern.expressions:
        for written in _writings(relation.right, entry):
            for renaming in renamings(entry, written):
                if found := likeness(relation.left, pattern, entry, written, renaming):
                    yield entry, written, *found


def _rearranged(relation: Relation, pattern: Pattern) -> Iterator[Agreement]:
    """A rule may have its terms on either side."""
    left, right = relation.left, relation.right
    if not is_rule(pattern):
        return
    if not 0.6 <= (size_of(left) + size_of(right)) / (size_of(pattern.quantity) + size_of(pattern.value)) <= 1.6:
        return
    for entry in pattern.differences:
        for written in _writings(_difference(left, right), entry):
            for renaming in renamings(entry, written) if not written.lettering.style.closed else ():
                yield entry, written, Likeness.SPELT_OUT, renaming


_difference = lru_cache(maxsize=64)(f.less)


def _writings(side: Form, entry: Expression) -> Iterator[Expression]:
    yield from expressions_of(side)
    if (plain := in_one_base(side)) != side and _holds_in_any_base(entry):
        yield from expressions_of(plain)


@lru_cache(maxsize=1024)
def _holds_in_any_base(entry: Expression) -> bool:
    """It is linear in its logarithms, or but for one term, which is then the quantity that they define."""
    point = generic_point(entry.letters)
    if find(f.Apply, entry.form) and any(part.function == "exp" for part in find(f.Apply, entry.form)):
        return False
    one, two = entry.at(point), entry.at(point, log_unit=2)
    return one is not None and two is not None and Values({}).agree(2 * one, two)


def _signs_agree(ours: str, theirs: str) -> bool:
    ours = _SIGNS.get(ours, ours)
    return ours == theirs or {ours, theirs} == {"=", r"\approx"} or (ours, theirs) == ("=", r"\propto")


def weight_of(candidate: Candidate) -> int:
    """How much speaks for it being this result: how the text calls it up, its left side, its size and its letters."""
    recalled, size = candidate.recalled, min(size_of(candidate.entry.form), size_of(candidate.written.form))
    return weight_of_naming(recalled) + candidate.likeness + weight_of_size(size) + candidate.has_usual_letters


def weight_of_naming(recalled: Recalled) -> int:
    """A law says which result is meant as well as a name does, but for the normal, which is everywhere."""
    by_law = (recalled.of_law or 0) >= Nearness.NEAR and "N" not in laws_of(recalled.result)
    return (recalled.nearness >= Nearness.NEAR) + (recalled.by_name or by_law)


def weight_of_size(size: int) -> int:
    return (size >= 2) + (size >= 4) + (size >= 8) + (size >= 16) - 1


def _rank(match: Match) -> tuple[int, ...]:
    return match.fit, weight_of(match.candidate), match.candidate.recalled.nearness
