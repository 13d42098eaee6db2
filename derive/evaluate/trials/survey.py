"""What kind of claim it is, as far as that decides which points to try."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache

from derive import terms as t
from derive.evaluate.arithmetic.budget import Care, meter
from derive.evaluate.arithmetic.failures import NoValue
from derive.evaluate.compiler.binders import LONG_SUM, compiled_limit, is_rough
from derive.evaluate.points.draws import Mood, Style
from derive.evaluate.points.environment import Environment
from derive.evaluate.points.point import Point
from derive.terms.base import terms_in


@dataclass(frozen=True)
class Roles:
    """The parts that integer variables play."""

    dimensions: frozenset[t.Var] = frozenset()
    counts: frozenset[t.Var] = frozenset()  # upper limits
    starts: frozenset[t.Var] = frozenset()  # lower limits
    indices: frozenset[t.Var] = frozenset()
    offset: int = 0  # the largest number in a limit or an index: sizes must pass it for sums not to be empty

    def __or__(self, other: Roles) -> Roles:
        if other is _NO_ROLES or other is self:
            return self
        if self is _NO_ROLES:
            return other
        return Roles(
            self.dimensions | other.dimensions,
            self.counts | other.counts,
            self.starts | other.starts,
            self.indices | other.indices,
            max(self.offset, other.offset),
        )


_NO_ROLES = Roles()
_LARGEST_OFFSET = 200


def _integers(*parts: t.Term | None) -> frozenset[t.Var]:
    """The integer variables in these terms, but for the indices of members such as n_i."""
    found: set[t.Var] = set()
    for part in filter(None, parts):
        if isinstance(part, t.Var):
            found |= {part} if part.domain.integer and not part.dims else set()
        else:
            found |= _integers(*part.children[:1] if isinstance(part, t.Member) else part.children)
    return frozenset(found)


def _offset(*parts: t.Term | None) -> int:
    numbers = [abs(p.value) for part in parts if part is not None for p in part.walk() if isinstance(p, t.Num)]
    return int(max([number for number in numbers if number <= _LARGEST_OFFSET], default=0))


def _own_roles(term: t.Term) -> Roles:
    match term:
        case t.Sum(_, _, low, high) | t.Product(_, _, low, high) | t.Range(_, low, high):
            offset = _offset(low, high if high is not None and high.free else None)
            return Roles(counts=_integers(high), starts=_integers(low), offset=offset)
        case t.Member(_, indices) | t.Entry(_, indices):
            return Roles(indices=_integers(*indices), offset=_offset(*indices))
        case t.Domain(True, _, high) | t.Law("Binomial", (high, _)):
            return Roles(counts=_integers(high))
        case t.Apply("delta", arguments):
            return Roles(indices=_integers(*arguments))
    return _NO_ROLES


@lru_cache(maxsize=1 << 10)
def roles_in(term: t.Term) -> Roles:
    roles = _own_roles(term) | Roles(dimensions=_integers(*term.shape)) if term.shape else _own_roles(term)
    for part in terms_in(term._fields) if isinstance(term, t.Var) else term.children:
        roles |= roles_in(part)
    return roles


@lru_cache(maxsize=1 << 12)
def _declared(free: frozenset[t.Var]) -> frozenset[t.Var]:
    return frozenset(t.variables(*free))


class Survey:
    def __init__(self, *terms: t.Term) -> None:
        self.terms = terms
        self.variables = _declared(frozenset().union(*[term.free for term in terms]))
        roles = _NO_ROLES
        for term in terms:
            roles |= roles_in(term)
        self.dimensions, self.offset = roles.dimensions, roles.offset
        sizes = (roles.dimensions | roles.counts) & self.variables
        # A variable with an upper bound follows its bound, unless the bound is a number.
        self.sizes = sorted((v for v in sizes if not _has_varying_bound(v)), key=_name)
        loose = (roles.indices | roles.starts) & self.variables - sizes
        self.indices = sorted((v for v in loose if v.domain.high is None), key=_name)
        self._roles = roles

    @cached_property
    def tall_order(self) -> list[t.Var]:
        """The sizes from small to large, so that matrices have more rows than columns and X^T X has an inverse."""
        shapes = [variable.dims for variable in self.variables if variable.dims and t.ONE not in variable.dims]
        return sorted(self.sizes, key=lambda size: sum((rows == size) - (columns == size) for rows, columns in shapes))

    @property
    def has_loose_limit(self) -> bool:
        """Whether a sum starts or ends at an index, such as t in x_1 + ... + x_t, that nothing ties to a range."""
        extents = _integers(*[axis.high for variable in self.variables for axis in variable.over]) | self.dimensions
        limits = (self._roles.starts | self._roles.counts & self._roles.indices) & self.variables
        return any(variable.domain.high is None for variable in limits - extents)

    @property
    def has_long_sum(self) -> bool:
        """Whether a sum has so large a number for a limit that it may only be estimated."""
        sums = [part for term in self.terms for part in term.walk() if isinstance(part, t.Sum)]
        with suppress(NoValue), meter.allow(1000, Care(64, 20)):
            ends = [
                compiled_limit(end)(Environment(Point("", Style(Mood.MIXED))))
                for part in sums
                for end in (part.low, part.high)
                if not end.free
            ]
            return any(type(end) is not float and abs(end) > LONG_SUM // 2 for end in ends)
        return False

    @property
    def rough(self) -> bool:
        return any(map(is_rough, self.terms))

    def has(self, *kinds: type) -> bool:
        return any(term.contains(*kinds) for term in self.terms)


def _has_varying_bound(variable: t.Var) -> bool:
    return variable.domain.high is not None and bool(variable.domain.high.free)


def _name(variable: t.Var) -> str:
    return variable.name
