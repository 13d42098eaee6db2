"""Reading a normal form back as a term: chains as matrix products, with coefficients collected and factored."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from fractions import Fraction

from derive import terms as t
from derive.prove.normal import chains, matrices, powers, rebuild, signs, sums
from derive.prove.normal.chains import Link, Matrix
from derive.prove.normal.factors import content, primitive
from derive.prove.normal.form import (
    HALF,
    ONE,
    ZERO,
    Atom,
    Monomial,
    Poly,
    Rational,
    from_factors,
    infinite_side,
    make,
    monomial_key,
    partition,
    single,
    total,
    without,
)
from derive.prove.normal.grids import Grid
from derive.prove.readback import layout
from derive.prove.readback.layout import Summand
from derive.prove.scope import Stuck, spend

Alias = Callable[[tuple[t.Term, ...]], t.Term]
_LIGHT = ("symbol", "bound", "base", "pi")
_MOST_FACTORED = 60


class Reader:
    """`names` holds the variables of bound atoms, `aliases` what a stand-in means for given indices."""

    def __init__(self, taken: Iterable[t.Var], names: dict[Atom, t.Var] | None = None) -> None:
        self.taken = frozenset(taken)
        self.names = dict(names or {})
        self.aliases: dict[t.Var, Alias] = {}
        self.done: dict[Poly, t.Term] = {}

    def bind(self, bound: Atom, body: Poly) -> t.Var:
        """A name for the index: that of its family's declaration, if it is free."""
        own = [
            root.over[place].index
            for atom in layout.leaves(body)
            for root, members in [(atom.data, atom.args if atom.kind == "symbol" else atom.args[2:])]
            for place, member in enumerate(members)
            if member.atom is bound
        ]
        like = t.index(own[0].name) if own else t.index("i") if bound.data[1] else t.Var("t")
        around = body.free.union(*[end.free for end in bound.args if end is not None])
        in_use = [name for atom, name in self.names.items() if atom in around and atom is not bound]
        self.done = {p: term for p, term in self.done.items() if bound not in p.free}  # these have its former name
        self.names[bound] = t.fresh(like, [*self.taken, *in_use])
        return self.names[bound]

    def grid(self, grid: Grid) -> t.Term:
        rows = tuple(tuple(self.matrix(block) for block in row) for row in grid.blocks)
        return rows[0][0] if len(grid.cells()) == 1 else t.Block(rows)

    def scalar(self, p: Poly) -> t.Term:
        if p not in self.done:
            spend(len(p.terms))
            self.done[p] = layout.shortest(self._versions(p))
        return self.done[p]

    def _versions(self, p: Poly) -> list[t.Term]:
        if p.number is not None:
            return [t.number(Fraction(p.number))]
        if side := infinite_side(p):
            return [t.INFINITY if side > 0 else t.MINUS_INFINITY]
        if len(p.terms) == 1:
            ((monomial, coefficient),) = p.terms.items()
            return [self._product(coefficient, monomial)]
        versions = [self._collected(p)]
        if len(p.terms) <= _MOST_FACTORED:
            scale, factors = powers.factored(p)
            long = any(a.kind == "base" and sum(map(layout.is_tall, a.args[0].atoms())) > 1 for a in factors)
            if (list(factors.values()) != [1] or abs(scale) != 1) and not (long and len(versions[0].children) > 2):
                versions.insert(0, self._product(scale, factors.items()))
        return versions

    def _collected(self, p: Poly) -> t.Term:
        """A sum with one term for each product of heavy atoms, and logarithms with one coefficient joined."""
        groups = p.collect(lambda atom: atom.kind not in _LIGHT)
        if len(groups) == 1:
            groups = p.collect(lambda atom: atom.kind == "base")
        if len(groups) == 1:
            return layout.added([self.scalar(part) for part in sorted(p.parts(), key=_rank)])
        logs: dict[Poly, list[Poly]] = {}
        parts = []
        for monomial, scale in sorted(groups.items(), key=lambda group: _rank(single(group[0]))):
            if len(monomial) == 1 and monomial[0][0].kind == "log" and monomial[0][1] == 1:
                argument = monomial[0][0].args[0]
                if signs.positive(argument):
                    opposite = -scale in logs
                    logs.setdefault(-scale if opposite else scale, []).append(
                        powers.power(argument, -1) if opposite else argument
                    )
                    continue
            parts.append(self._scaled(scale, [self.scalar(single(monomial))] if monomial else []))
        for scale, arguments in logs.items():
            whole = ONE
            for argument in arguments:
                whole *= argument
            parts.append(self._scaled(scale, [t.apply("log", self.scalar(whole))]))
        return layout.added(parts)

    def _scaled(self, scale: Poly, factors: list[t.Term]) -> t.Term:
        return layout.scaled(self.scalar(scale), factors)

    def _product(self, coefficient: Rational, factors: Iterable[tuple[Atom, Rational]]) -> t.Term:
        exponents: dict[Poly, Poly] = {}
        growth = ZERO
        for atom, own in factors:
            base, raised = powers.inside(atom), ONE * own
            if atom.kind == "exp":
                (monomial,) = atom.args[0].terms
                logs = [a for a, e in monomial if a.kind == "log" and e == 1 and signs.positive(a.args[0])]
                if (product := _as_product(monomial)) is not None:
                    exponents[product[0]] = exponents.get(product[0], ZERO) + product[1] * own
                    continue
                if len(logs) != 1:
                    growth += atom.args[0] * own
                    continue
                base, raised = logs[0].args[0], without(monomial, logs[0]) * own
            elif atom.kind == "power":
                base, raised = atom.args[0], atom.args[1] * own
            exponents[base] = exponents.get(base, ZERO) + raised
        coefficient = layout.absorb_primes(coefficient, exponents)
        together: dict[Poly, list[t.Term]] = {}
        for base, raised in sorted(exponents.items(), key=lambda item: _rank(item[0])):
            term = self._atom(base.atom) if base.atom else self._sum(base)
            if signs.nonnegative(base) or signs.is_integer(raised):
                together.setdefault(raised, []).append(term)
            else:
                together.setdefault(raised, []).append(term if raised.number is None else t.apply("abs", term))
        above: list[t.Term] = []
        below: list[t.Term] = []
        for raised, bases in together.items():
            under = all(c < 0 for c in raised.terms.values())
            size = -raised if under else raised
            whole = signs.is_integer(size) and size.number is not None
            for term in bases if whole else [t.mul(*bases)]:
                raised_term = t.apply("sqrt", term) if size.number == HALF else t.power(term, self.scalar(size))
                (below if under else above).append(raised_term)
        if growth:
            above.append(t.E if growth == ONE else t.apply("exp", self.scalar(growth)))
        return layout.fraction(coefficient, above, below)

    def _sum(self, p: Poly) -> t.Term:
        return self._collected(p) if len(p.terms) > 1 else self.scalar(p)

    def _atom(self, atom: Atom) -> t.Term:
        args = atom.args
        match atom.kind:
            case "symbol":
                return self._variable(atom.data, args)
            case "bound" if atom in self.names:
                return self.names[atom]
            case "pi":
                return t.PI
            case "abs":
                return t.apply("abs", self.scalar(args[0]))
            case "log":
                size = -args[0] if signs.negative(args[0]) else args[0]
                inner = self.scalar(size)
                return t.apply("log", inner if signs.nonnegative(size) else t.apply("abs", inner))
            case "delta" | "step":
                above = total([part for part in args[0].parts() if part.lead > 0])
                sides = self.scalar(above), self.scalar(above - args[0])
                if atom.kind == "delta":
                    return t.apply("delta", *sides)
                return t.Cases(((t.Relation(">", *sides),), ()), (t.ONE, t.ZERO))
            case "apply":
                return self._function(atom.data, args)
            case "call":
                return self._call(atom.data, args)
            case "chain":
                return self._entry(chains.word_of(atom), [self.scalar(slot) for slot in args[:2] if slot is not None])
            case "trace":
                return t.Trace(t.mul(*self._word(chains.word_of(atom))))
            case "det":
                return t.Det(self._letter(args[0]))
            case "mean":
                return t.Expect(self.scalar(args[0]))
            case "sum" | "product":
                body, bounds = rebuild.opened(atom)
                names = [self.bind(bound, body) for bound in bounds]
                term = self.scalar(body)
                for name, bound in zip(names[::-1], bounds[::-1], strict=True):
                    term = (t.Sum if atom.kind == "sum" else t.Product)(name, term, *map(self.scalar, bound.args))
                return term
            case "integral" if atom.data != "space":
                name = self.bind(args[1], args[0])
                binder = t.Sum if atom.data == "series" else t.Integral
                return binder(name, self.scalar(args[0]), *map(self.scalar, args[2:]))
        raise Stuck

    def _function(self, name: str, args: tuple[Poly, ...]) -> t.Term:
        if name == "power":
            return t.Pow(*map(self.scalar, args))
        if name == "gamma" and signs.is_integer(args[0]) and args[0].offset > 0:
            return t.apply("factorial", self.scalar(args[0] - 1))
        if name in ("erf", "sin", "arctan", "arcsin"):
            forms = [self.scalar(args[0]), self.scalar(-args[0])]
            # x - μ reads better than μ - x, and Greek names begin with a backslash.
            greek = [next((v.name for v in form.walk() if isinstance(v, t.Var)), "")[:1] == "\\" for form in forms]
            if (layout.is_negated(forms[0]), greek[0]) > (layout.is_negated(forms[1]), greek[1]):
                return t.neg(t.apply(name, forms[1]))
        if name not in t.FUNCTIONS:
            raise Stuck
        return t.apply(name, *map(self.scalar, args))

    def _call(self, unknown: tuple, args: tuple) -> t.Term:
        name, positive, count, partials = unknown
        arguments = self._arguments(args[:count])
        term: t.Term = t.Call(name, arguments, (), positive)
        for place in partials:
            if any(args[count:]) or not isinstance(arguments[place], t.Var):
                raise Stuck
            if any(arguments[place] in other.free for other in arguments[:place] + arguments[place + 1 :]):
                raise Stuck
            term = t.Derivative(term, arguments[place])
        return term

    def _arguments(self, args: tuple) -> tuple[t.Term, ...]:
        return tuple(self.scalar(arg) if isinstance(arg, Poly) else self._letter(arg) for arg in args)

    def _variable(self, variable: t.Var, members: tuple[Poly, ...]) -> t.Term:
        places = tuple(map(self.scalar, members))
        if variable in self.aliases:
            return self.aliases[variable](places)
        return t.Member(variable, places) if variable.over else variable

    def _entry(self, word: chains.Word, slots: list[t.Term]) -> t.Term:
        product = t.mul(*self._word(word))
        if slots and isinstance(product, t.Transpose):
            return t.Entry(product.matrix, tuple(slots[::-1]))
        return t.Entry(product, tuple(slots)) if slots else product

    def _size(self, size: Poly | None) -> t.Term:
        return t.ONE if size is None else self.scalar(size)

    def _letter(self, letter: Atom) -> t.Term:
        dims = tuple(map(self._size, letter.args[:2]))
        match letter.kind:
            case "matrix":
                return self._variable(letter.data, letter.args[2:])
            case "ones":
                return t.Filled(t.ONE, dims)
            case "function" if letter.data == chains.SYMBOLIC_POWER:
                return t.Pow(*self._arguments(letter.args[2:]))
            case "function":
                return t.Call(letter.data, self._arguments(letter.args[2:]), dims)
        inner = self.matrix(chains.contents(letter))
        return t.Expect(inner) if letter.kind == "moment" else inner

    def _word(self, word: chains.Word) -> list[t.Term]:
        runs: list[Link] = []
        for link in word:
            if runs and runs[-1][:2] == link[:2]:
                link = link._replace(power=link.power + runs.pop().power)
            runs.append(link)
        factors = []
        for letter, transposed, power in runs:
            if power == -1 and chains.has_trait(letter, "orthogonal"):
                transposed, power = not transposed, 1
            term = t.power(self._letter(letter), t.number(Fraction(power)))
            factors.append(t.transpose(term) if transposed else term)
        return factors

    def matrix(self, matrix: Matrix) -> t.Term:
        if matrix.row is None and matrix.column is None:
            return self.scalar(matrix.cell)
        if not matrix.cell:
            return t.zeros((self._size(matrix.rows), self._size(matrix.columns)))
        common, rest = content(matrix.cell)
        front = from_factors([(atom, e) for atom, e in common.items() if not matrix.varies(atom)])
        front *= abs(Fraction(primitive(rest)[0]))
        versions = []
        for scale in dict.fromkeys((ONE, front)):
            groups = powers.divide(matrix.cell, scale).collect(matrix.varies)
            parts = [Summand(self.scalar(c), self._factors(matrix, monomial)) for monomial, c in groups.items()]
            versions.append(layout.scaled(self.scalar(scale), layout.common_factors(parts)))
        return layout.shortest(versions)

    def _factors(self, matrix: Matrix, monomial: Monomial) -> list[t.Term]:
        """The matrices whose product has this monomial as its entry."""
        row, column = matrix.row, matrix.column
        if word := chains.as_word(matrix.holding(single(monomial))):
            return self._word(word)
        if row is None:
            return [layout.transposed(factor) for factor in self._factors(matrix.transposed(), monomial)[::-1]]
        if not monomial:
            return [t.Filled(t.ONE, (self._size(matrix.rows), self._size(matrix.columns)))]
        if len(monomial) == 1 and monomial[0][0].kind == "sum" and monomial[0][1] == 1:
            return self._summed(matrix, monomial[0][0])
        if column is None:
            return [t.Stack(self.bind(row, single(monomial)), self.scalar(single(monomial)), self._size(matrix.rows))]
        entry = matrices.diagonal_of(matrix.holding(single(monomial)))
        if entry is not None:
            return [t.Identity(self._size(matrix.rows)) if entry == ONE else t.Diag(self.matrix(Matrix(entry, row)))]
        left, rest = partition(monomial, lambda atom: column not in atom.free)
        right, both = partition(rest, lambda atom: row not in atom.free)
        down, across = Matrix(single(left), row), Matrix(single(right), column)
        if not both:
            return self._factors(down, left) + self._factors(across.transposed(), right)
        if both == monomial:
            raise Stuck
        ends = [[t.Diag(self.matrix(end))] if end.cell != ONE else [] for end in (down, across)]
        return ends[0] + self._factors(matrix, both) + ends[1]

    def _summed(self, matrix: Matrix, atom: Atom) -> list[t.Term]:
        body, bounds = rebuild.opened(atom)
        if len(body.terms) != 1:
            raise Stuck
        (monomial,) = body.terms
        for index in bounds if matrix.column is not None else ():
            for factor, exponent in monomial:
                word = chains.word_between(factor, matrix.row, index) if exponent == 1 else None
                rest = without(monomial, factor)
                if word and matrix.row not in rest.free:
                    others = [bound for bound in bounds if bound is not index]
                    if factor.free.isdisjoint(others):
                        return [
                            *self._word(word),
                            self.matrix(Matrix(sums.sum_over(others, rest), index, matrix.column)),
                        ]
        names = [self.bind(bound, body) for bound in bounds]
        inside, outside = partition(monomial, matrix.varies)
        factors = self._factors(matrix, inside)
        before, middle, after = layout.around(factors, lambda factor: not factor.free.isdisjoint(names))
        term = self._scaled(single(outside) * body.lead, middle)
        for name, bound in zip(names[::-1], bounds[::-1], strict=True):
            term = t.Sum(name, term, *map(self.scalar, bound.args))
        return [*before, term, *after]


def _rank(p: Poly) -> tuple[object, ...]:
    """Numbers and π first in a product; the highest degree first in a sum; else by name."""
    monomial = max(p.terms, key=monomial_key)
    names = sorted(atom.data.name.lstrip("\\") if atom.kind == "symbol" else "~" for atom, _ in monomial)
    heavy = any(atom.kind not in _LIGHT for atom, _ in monomial)
    return p.number is None, bool(p.free), len(p.terms) > 1, heavy, -sum(e for _, e in monomial), names


def _as_product(monomial: Monomial) -> tuple[Poly, Poly] | None:
    """The base and exponent with which exp(c Σ log f) is (Π f)^c."""
    for atom, exponent in monomial:
        log = atom.args[0].atom if atom.kind == "sum" and len(atom.args) == 2 and exponent == 1 else None
        if log is not None and log.kind == "log" and signs.positive(log.args[0]):
            return make("product", None, (log.args[0], atom.args[1]), atom.args[1:]).poly, without(monomial, atom)
    return None
