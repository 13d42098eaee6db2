"""The cheapest way to compute a product: which two parts to multiply last, and where to solve instead of inverting."""

from __future__ import annotations

from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations
from math import prod

from derive.codegen.tensors import algebra as a
from derive.codegen.tensors.nodes import (
    BROADCAST,
    Argument,
    Call,
    Delta,
    Function,
    Index,
    Node,
    Number,
    Operation,
    Operator,
    Product,
    Sum,
)
from derive.codegen.tensors.solves import is_inverse, quadratic_form, solve

_PASS = 10  # what reading or writing an entry costs, in multiplications within a matrix product
_PREFERRED = 0.999  # in a tie the solve comes last, when its right side has been made small
_MULTIPLIED_OUT = 1.4  # the sizes are only guessed, so the author's bracket stays unless opening it plainly pays
_MOST_FACTORS = 7  # beyond this only the author's order is bracketed, since the search grows as 3ⁿ
SAMPLE_COUNTS = ("n", "N", "m", "M", "T")


@dataclass(frozen=True)
class Pair:
    """Two parts, multiplied and added up over `summed`."""

    left: Node
    right: Node
    summed: tuple[Index, ...]


Plan = Pair | Node  # or an equal node that is computed in another way


def typical(size: Node) -> float:
    """A guess at a size, from the letter by which it goes."""
    match size:
        case Number(value):
            return float(value)
        case Argument(parameter) if parameter.fixed:
            return parameter.fixed
        case Argument(parameter):
            return 10 if size is BROADCAST.size else 3000 if parameter.name in SAMPLE_COUNTS else 100
    return max(map(typical, size.children), default=100)


def _volume(indices: Iterable[Index]) -> float:
    return prod(typical(index.size) for index in set(indices))


class Planner:
    """Plans products with coefficient 1 whose factors all have an index."""

    def __init__(self, results: Sequence[Node], computed: Container[str]) -> None:
        parts = [part for result in results for part in result.walk()]
        inputs = [inner for part in parts if isinstance(part, Call) for x in part.arguments for inner in a.terms_of(x)]
        # In log(1 + e^z) - y z, the z is needed anyway.
        outputs = [term for result in results for child in result.children for term in a.terms_of(child)]
        self._needed = {core(node).form for node in inputs} | {x.form for x in map(core, outputs) if is_inverse(x)}
        self._computed = computed
        self._costs: dict[str, float] = {}

    def plan(self, product: Product) -> Plan | None:
        """None for a single factor that is best added up as it is."""
        self._costs.clear()  # more has been computed since
        return min(self._options(product), key=lambda plan: self._price(plan, product))

    def _is_free(self, node: Node) -> bool:
        return node.form in self._needed or node.form in self._computed

    def _options(self, product: Product) -> Iterator[Plan | None]:
        if len(product.factors) == 1:
            yield None
            if isinstance(total := product.factors[0], Sum) and _is_sum_of_results(total, product.summed):
                yield a.add(*[a.multiply(term, summed=product.summed) for term in total.terms])
            return
        pairs = list(_splits(product))
        if whitened := quadratic_form(product):
            yield whitened.node
            if whitened.is_direct and not any(
                isinstance(x, Product) and self._is_free(x) for pair in pairs for x in (pair.left, pair.right)
            ):
                return
        for pair in pairs:
            sides = (pair.left, pair.right), (pair.right, pair.left)
            solves = [
                found for one, other in sides if not self._is_free(one) and (found := solve(one, other, pair.summed))
            ]
            yield solves[0] if solves else pair
            yield from [found for one, other in sides if (found := _distributed(one, other, pair.summed))]

    def _price(self, plan: Plan | None, product: Product) -> float:
        if plan is None:
            return self._cost(product.factors[0]) + _PASS * _volume(product.factors[0].free)
        if isinstance(plan, Node):
            is_multiplied_out = isinstance(plan, Sum) and len(product.factors) > 1
            return (_MULTIPLIED_OUT if is_multiplied_out else _PREFERRED) * self._cost(plan)
        left, right = plan.left, plan.right
        traffic = _PASS * (_volume(left.free) + _volume(right.free) + _volume(product.free))
        arithmetic = _volume((*left.free, *right.free))
        if left.form == right.form:  # computed once, and XᵀX takes half the work
            return self._cost(left) + (traffic + arithmetic) / 2
        return self._cost(left) + self._cost(right) + traffic + arithmetic

    def _cost(self, node: Node) -> float:
        if node.form not in self._costs:
            self._costs[node.form] = 0 if self._is_free(node) else self._fresh_cost(node)
        return self._costs[node.form]

    def _fresh_cost(self, node: Node) -> float:
        own = _PASS * _volume(node.free)
        match node:
            case Argument() | Number() | Call(Function.GROUP):
                return 0
            case Product() if isinstance(inner := core(node), Product):
                return min(self._price(plan, inner) for plan in self._options(inner))
            case Product():
                return self._cost(core(node)) + own
            case Operation(Operator.INVERSE, _, (row, _)):
                return 3 * typical(row.size) * _volume(node.free) + own
            case Operation(Operator.SOLVE | Operator.WHITEN, (_, right_side), (row,)):
                return self._cost(right_side) + typical(row.size) * _volume(node.free) + own
            case Sum(terms):
                groups = [x for term in terms for x in a.as_product(term).factors if _is_group(x)]
                shared = {group.form: group.children[0] for group in groups}
                return sum(map(self._cost, (*terms, *shared.values()))) + own * (len(terms) - 1)
        return sum(map(self._cost, node.children)) + own


def core(node: Node) -> Node:
    """Without the factors that are the same for every entry."""
    whole = a.as_product(node)
    varying = [factor for factor in whole.factors if set(factor.free) - {BROADCAST}]
    return a.assembled(Fraction(1), varying or [factor for factor in whole.factors if factor.free], whole.summed)


def _splits(product: Product) -> Iterator[Pair]:
    """The first factor stays on the left. Ties go to the earliest split, which keeps the author's order."""
    count = len(product.factors)
    choices = [tuple(range(place, count)) for place in range(count - 1, 0, -1)]
    if count <= _MOST_FACTORS:
        subsets = [found for size in range(1, count) for found in combinations(range(1, count), size)]
        choices = list(dict.fromkeys(choices + subsets))
    for chosen in choices:
        right = [product.factors[place] for place in chosen]
        left = [factor for place, factor in enumerate(product.factors) if place not in chosen]
        in_left, in_right = ({index for factor in side for index in factor.free} for side in (left, right))
        yield Pair(
            a.assembled(Fraction(1), left, [index for index in product.summed if index not in in_right]),
            a.assembled(Fraction(1), right, [index for index in product.summed if index not in in_left]),
            tuple(index for index in product.summed if index in in_left and index in in_right),
        )


def _is_group(node: Node) -> bool:
    return isinstance(node, Call) and node.function is Function.GROUP


def _distributed(total: Node, other: Node, summed: tuple[Index, ...]) -> Node | None:
    """(I - u uᵀ) x as x - u (uᵀ x), which never builds the matrix. A difference of data, as x - μ, is left whole."""
    if not isinstance(total, Sum) or not summed:
        return None
    if not any(len(term.free) > 1 and _is_structured(term) for term in total.terms):
        return None
    shared = other if isinstance(other, Argument) else Call(Function.GROUP, (other,))
    return a.add(*[a.multiply(term, shared, summed=summed) for term in total.terms])


def _is_structured(term: Node) -> bool:
    factors = a.as_product(core(term)).factors
    return len(factors) > 1 or any(isinstance(factor, Delta) or is_inverse(factor) for factor in factors)


def _is_sum_of_results(total: Sum, summed: tuple[Index, ...]) -> bool:
    """Σ (xₙ - μ) is not split, since the two sums would cancel. Σ (log λ - λ xₙ) is."""
    varying = [a.without_coefficient(term)[1] for term in total.terms if set(summed) & set(term.free)]
    return not all(
        isinstance(x, Argument) or (isinstance(x, Operation) and x.operator is Operator.TAKE) for x in varying
    )
