"""Claims that are likely to be false and to look true: slips in true relations, random terms, and edge cases."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from random import Random

from derive import terms as t

_FUNCTIONS = ("exp", "log", "sqrt", "abs", "sin", "cos", "arctan", "tanh", "sign", "floor", "gamma")


def _places(term: t.Term, path: tuple[int, ...] = ()) -> list[tuple[tuple[int, ...], t.Term]]:
    found = [] if isinstance(term, t.Law | t.Relation) or (isinstance(term, t.Var) and term.over) else [(path, term)]
    for position, child in enumerate(term.children):
        is_name = (isinstance(term, t.Binder) and position == 0) or (isinstance(term, t.Derivative) and position == 1)
        if not is_name and not isinstance(term, t.Identity | t.Filled):
            found += _places(child, (*path, position))
    return found


def _put(term: t.Term, path: tuple[int, ...], new: t.Term) -> t.Term:
    if not path:
        return new
    positions = iter(range(len(term.children)))
    return term.map(lambda child: _put(child, path[1:], new) if next(positions) == path[0] else child)


def _slips(part: t.Term, whole: t.Term, random: Random) -> list[t.Term]:
    alike = [other for _, other in _places(whole) if other.shape == part.shape and other.free <= part.free | whole.free]
    found = [t.neg(part), t.mul(t.TWO, part), random.choice(alike), random.choice(alike), t.transpose(part)]
    if not part.shape:
        found += [t.add(part, random.choice((t.ONE, t.MINUS_ONE))), t.apply(random.choice(_FUNCTIONS[:4]), part)]
    if not part.shape or part.shape[0] == part.shape[1]:
        found.append(t.Pow(part, random.choice((t.MINUS_ONE, t.TWO))))
    match part:
        case t.Num(value):
            found += [t.number(value + 1), t.number(value - 1), t.ZERO, t.number(value / 2)]
        case t.Add(parts) | t.Mul(parts):
            kept = list(parts)
            kept.pop(random.randrange(len(kept)))
            shuffled = random.sample(parts, len(parts))
            found += [kept[0], *_built(type(part), kept), *_built(type(part), shuffled)]
        case t.Div(numerator, denominator):
            found += [numerator, t.mul(numerator, denominator)]
        case t.Apply(_, (argument,)):
            found += [argument, t.apply(random.choice(_FUNCTIONS), argument)]
        case t.Transpose(inner) | t.Pow(inner) | t.Expect(inner):
            found += [inner, inner]
        case t.Sum() | t.Product() | t.Integral() if not part.variable.dims:
            ends = [t.ZERO, t.TWO, t.MINUS_ONE, t.add(part.low, t.ONE) if t.INFINITY not in part.low.walk() else t.ONE]
            found += [replace(part, low=random.choice(ends)), replace(part, high=random.choice((t.INFINITY, t.ONE)))]
    return [new for new in found if new != part and new.shape == part.shape]


def _built(kind: type, parts: list[t.Term]) -> list[t.Term]:
    try:
        return [kind(tuple(parts))] if len(parts) > 1 else []
    except t.ShapeError:
        return []


def slipped(term: t.Term, random: Random) -> t.Term:
    """The term with one small edit."""
    for _ in range(20):
        path, part = random.choice(_places(term))
        if t.INFINITY in part.walk() and not isinstance(part, t.Binder):
            continue
        try:
            return _put(term, path, random.choice(_slips(part, term, random)))
        except (t.ShapeError, IndexError):
            continue
    return term


def _weaker(variable: t.Var, random: Random) -> list[t.Var]:
    found = [replace(variable, traits=traits) for traits in ((), ("symmetric",), ("invertible",)) if variable.traits]
    found = [new for new in found if not new.traits or variable.has(new.traits[0])]
    if variable.has("positive definite"):
        found.append(replace(variable, traits=("positive semidefinite",)))
    domain = variable.domain
    if domain.low is not None and not variable.law:
        found += [replace(variable, domain=replace(domain, low_open=False, high_open=False))]
        found += [replace(variable, domain=random.choice((replace(domain, low=None), replace(domain, high=None))))]
        found += [replace(variable, domain=t.COUNTS)] if domain == t.NATURALS else []
    if variable.law and not variable.dims:
        found.append(replace(variable, law=t.Law(random.choice(("any", "independent")))))
    return [new for new in found if new != variable]


def weakened(claim: t.Claim, random: Random) -> t.Claim:
    """The claim with less assumed, which tries the rules' side conditions."""
    declared = {v for variable in claim.variables for part in (*variable.dims, *variable.over) for v in part.free}
    declared |= {v for variable in claim.variables if variable.law for v in variable.law.free}
    options = [(old, new) for old in claim.variables if old not in declared for new in _weaker(old, random)]
    if claim.assumptions and (not options or random.random() < 0.4):
        return t.Claim(claim.relation, tuple(random.sample(claim.assumptions, len(claim.assumptions) - 1)))
    if not options:
        return claim
    change = dict([random.choice(options)])
    relation, *assumptions = (t.instantiate(part, change) for part in (claim.relation, *claim.assumptions))
    return t.Claim(relation, tuple(assumptions))


def mutant(claim: t.Claim, random: Random) -> t.Claim:
    relation = t.unfold(claim.relation)
    claim, kind = t.Claim(relation, claim.assumptions), random.random()
    if kind < 0.3:
        return weakened(claim, random)
    if kind < 0.4 and not relation.left.shape:
        relation = replace(relation, op=random.choice(("<", "<=", ">", ">=", "!=")))
    elif kind < 0.7:
        relation = replace(relation, left=slipped(relation.left, random))
    else:
        relation = replace(relation, right=slipped(relation.right, random))
    return t.Claim(relation, claim.assumptions)


class RandomTerms:
    """Terms over variables of every kind of declaration."""

    def __init__(self, random: Random) -> None:
        self.random = random
        self.n, self.d = t.size("n"), t.size("d")
        domains = {"x": t.REALS, "y": t.REALS, "a": t.POSITIVE, "c": t.NONNEGATIVE, "p": t.UNIT_INTERVAL}
        domains |= {"k": t.COUNTS, "m": t.INTEGERS, "z": t.Domain(True, t.ZERO, t.ONE)}
        self.scalars = [t.Var(name, domain=domain) for name, domain in domains.items()]
        traits = {"A": (), "B": ("invertible",), "S": ("symmetric",), "P": ("positive definite",)}
        traits |= {"Q": ("orthogonal",), "D": ("diagonal",)}
        self.matrices = [t.Var(name, (self.d, self.d), traits=own) for name, own in traits.items()]
        self.vectors = [t.Var(name, (self.d, t.ONE)) for name in "uv"]
        over = (t.Range(t.index("i"), t.ONE, self.n),)
        self.families = [t.Var("f_#", over=over), t.Var("w_#", domain=t.POSITIVE, over=over)]
        x, _, a, _, p = self.scalars[:5]
        laws = [("Normal", x, a), ("Bernoulli", p), ("Poisson", a), ("Gamma", a, t.TWO), ("any",), ("iid",)]
        self.samples = [t.Var(f"{name}_#", law=t.Law(name, tuple(rest)), over=over) for name, *rest in laws]

    def scalar(self, depth: int, leaves: list[t.Term]) -> t.Term:
        pick = self.random.choice
        if depth <= 0:
            return pick([*leaves, *leaves, t.number(pick((-2, -1, 0, 1, 2, 3, Fraction(1, 2))))])

        def part() -> t.Term:
            return self.scalar(depth - pick((1, 1, 2)), leaves)

        exponents = [
            t.TWO,
            t.MINUS_ONE,
            t.HALF,
            t.number(3),
            t.number("-3/2"),
            pick(leaves),
            t.sub(pick(leaves), t.ONE),
        ]
        return pick(
            [
                lambda: t.add(part(), part()),
                lambda: t.sub(part(), part()),
                lambda: t.Mul((part(), part())),
                lambda: t.Mul((part(), part())),
                lambda: t.Div(part(), part()),
                lambda: t.Pow(part(), pick(exponents)),
                lambda: t.apply(pick(_FUNCTIONS), part()),
                lambda: t.apply(pick(_FUNCTIONS[:4]), part()),
                lambda: t.apply(pick(("max", "delta", "binomial")), part(), pick(leaves)),
            ]
        )()

    def matrix(self, depth: int, letters: list[t.Var]) -> t.Term:
        pick = self.random.choice
        if depth <= 0:
            outer = t.mul(pick(self.vectors), t.transpose(pick(self.vectors)))
            return pick([*letters, *letters, t.Identity(self.d), outer, t.Diag(self.vectors[0])])
        a, b = (self.matrix(depth - pick((1, 2)), letters) for _ in range(2))
        scaled = t.Mul((pick(self.scalars[:3]), a))
        return pick([t.add(a, b), t.sub(a, b), t.Mul((a, b)), t.Mul((a, b)), t.Transpose(a), t.inverse(a), scaled])

    def _of_matrices(self) -> t.Term:
        pick, letters = self.random.choice, self.random.sample(self.matrices, 2)
        inner = self.matrix(pick((2, 3)), letters)
        form = t.mul(t.transpose(pick(self.vectors)), inner, pick(self.vectors))
        value = pick([t.Trace(inner), t.Det(inner), form, t.Norm(inner), t.apply("log", t.Det(inner))])
        return pick([inner, value, value, t.Derivative(value, pick([*letters, self.vectors[0]]))])

    def _summed(self, leaves: list[t.Term], families: list[t.Var], depth: int = 2) -> t.Term:
        pick, i = self.random.choice, t.index("ij"[depth - 1])
        low, high = pick((t.ONE, t.ONE, t.TWO)), pick((self.n, self.n, t.sub(self.n, t.ONE), *leaves[2:3]))
        own = [t.Member(family, (i,)) for family in families]
        if not families:
            low = pick((low, t.ZERO, t.number(3), self.scalars[5]))
            high = pick((high, t.add(self.n, t.TWO), t.INFINITY, self.scalars[6]))
        body = self.scalar(2, [*leaves[:2], i, *own, *own])
        if depth > 1 and families and self.random.random() < 0.5:
            body = t.Mul((body, self._summed([*own[:1], leaves[0], i], families, 1)))
        return pick((t.Sum, t.Sum, t.Sum, t.Product if high != t.INFINITY else t.Sum))(i, body, low, high)

    def _expected(self) -> t.Term:
        pick, family = self.random.choice, self.random.choice(self.samples)
        i = t.index("i")
        member, first = t.Member(family, (i,)), t.Member(family, (t.ONE,))
        totals = [t.Sum(i, body, t.ONE, self.n) for body in (member, t.power(member, 2), t.mul(i, member))]
        parts = [first, *totals, t.add(first, totals[0]), self.scalar(2, [first])]
        return pick((t.Expect(t.Mul((pick(parts), pick(parts), pick(parts)))), t.Covariance(pick(parts), pick(parts))))

    def term(self) -> t.Term:
        pick, leaves = self.random.choice, list(self.random.sample(self.scalars, 2))
        s = t.Var("s")
        ends = [t.ZERO, t.ZERO, t.ONE, t.MINUS_ONE, leaves[0]]
        curve = self.scalar(pick((2, 3)), [s, s, leaves[0]])
        weight = pick((t.ONE, t.apply("exp", t.neg(s)), t.apply("exp", t.neg(t.power(s, 2)))))
        return pick(
            [
                lambda: self.scalar(3, leaves),
                lambda: self.scalar(3, leaves),
                self._of_matrices,
                self._of_matrices,
                self._expected,
                lambda: self._summed(leaves, self.families),
                lambda: self._summed(leaves, []),
                lambda: t.Derivative(self.scalar(3, [self.scalars[0], leaves[0]]), self.scalars[0]),
                lambda: t.Integral(s, t.mul(curve, weight), pick([*ends, t.MINUS_INFINITY]), pick([*ends, t.INFINITY])),
                lambda: t.Limit(s, curve, pick((t.ZERO, t.ONE)), pick(("", "+", "-"))),
                lambda: t.Limit(s, curve, t.INFINITY),
            ]
        )()


def _cases(op: str, left: t.Term, right: t.Term, then: t.Term, otherwise: t.Term) -> t.Term:
    return t.Cases(((t.Relation(op, left, right),), ()), (then, otherwise))


class EdgeClaims:
    """Claims that fail, if at all, only where something is zero or negative. `simplify` supplies right-hand sides."""

    def __init__(self, random: Random, simplify: Callable[[t.Term, tuple[t.Relation, ...]], t.Term]) -> None:
        self.random, self.simplify, self.pick = random, simplify, random.choice
        self.x, self.y, self.j = t.Var("x"), t.Var("y"), t.index("j")
        self.k = t.Var("k", domain=self.pick((t.NATURALS, t.COUNTS, t.INTEGERS)))
        self.n, self.s = t.size("n"), t.Var("s")

    def _shift(self) -> t.Term:
        return t.number(self.pick((0, 0, 1, -1, 2, -3, 7, 17, -41, Fraction(5, 3), Fraction(-22, 7))))

    def _base(self) -> t.Term:
        x, shift = self.x, self._shift()
        line = t.sub(x, shift)
        return self.pick(
            [
                *[line] * 4,
                t.sub(shift, t.mul(t.TWO, x)),
                t.sub(line, self.y),
                t.sub(t.power(x, 2), t.power(shift, 2)),
                t.apply("abs", line),
                t.sub(t.Var("c", domain=t.NONNEGATIVE), shift),
                t.sub(t.Var("m", domain=t.INTEGERS), t.number(self.pick((0, 3, 19)))),
            ]
        )

    def _exponent(self, index: t.Term) -> t.Term:
        offset = t.number(self.pick((0, 1, -1, -1, -2, 2, -9)))
        return t.add(self.pick((index, index, t.mul(t.TWO, index), t.neg(index), t.sub(self.n, index))), offset)

    def _special(self, base: t.Term) -> t.Term:
        """A factor whose value at the zero of the base is easy to get wrong."""
        pick, j, s = self.pick, self.j, self.s
        power, small = t.Pow(base, self._exponent(self.k)), t.number(pick((0, 1, -1, 2)))
        summand = t.mul(t.Pow(base, self._exponent(j)), pick((t.ONE, j, t.apply("binomial", self.n, j))))
        factorial = t.apply("factorial", pick((j, t.add(j, t.ONE), t.add(t.mul(t.TWO, j), t.ONE))))
        curve = pick(
            (t.apply("exp", t.mul(base, s)), t.apply("cos", t.mul(base, s)), t.power(t.add(t.mul(base, s), t.ONE), 2))
        )
        rough = pick((power, t.mul(base, t.apply("abs", base)), t.Product(j, t.add(base, j), t.ZERO, self.n)))
        partial = pick(
            (t.Div(t.ONE, base), t.power(base, -2), t.Div(base, base), t.mul(base, t.apply("log", base)), power)
        )
        return pick(
            [
                *[power] * 4,
                base,
                t.power(base, 2),
                t.apply(pick(("sign", "abs", "sqrt")), base),
                t.apply("delta", base, t.ZERO),
                *[_cases(pick(("!=", ">", ">=", "<")), base, t.ZERO, partial, small)] * 2,
                t.Sum(j, summand, t.number(pick((0, 1, 2))), self.n),
                t.Sum(j, t.Div(t.ONE, t.add(base, j, t.MINUS_ONE)), t.TWO, t.add(self.n, t.ONE)),
                t.Sum(j, t.Div(t.Pow(base, pick((j, t.mul(t.TWO, j)))), factorial), t.ZERO, t.INFINITY),
                t.Integral(s, curve, t.ZERO, t.ONE),
                t.Derivative(rough, self.x),
                t.apply("binomial", self.n, self.k),
            ]
        )

    def at_a_zero(self) -> t.Claim:
        pick, base = self.pick, self._base()
        a, b, c = (self._special(base) for _ in range(3))
        term = pick(
            [
                t.Div(a, b),
                t.Div(a, b),
                t.Mul((a, b)),
                t.Mul((c, t.Div(a, b))),
                t.Div(a, t.add(t.ONE, b)),
                t.sub(a, b),
                a,
            ]
        )
        op = pick(("=", "=", ">=", "<=", "!="))
        assumptions = (t.Relation(op, base, t.ZERO),) if self.random.random() < 0.15 else ()
        match self.random.randrange(6):
            case 0:
                relation = t.Relation(pick((">", "!=")), t.power(term, 2), t.ZERO)
            case 1:
                relation = t.Relation(pick((">", "!=", ">=", "<=")), term, t.ZERO)
            case 2:  # what is true off the zero, claimed everywhere
                relation = t.Relation("=", term, self.simplify(term, (t.Relation("!=", base, t.ZERO),)))
            case 3:
                relation = t.Relation("=", t.Mul((t.apply("delta", base, t.ZERO), term)), t.ZERO)
            case _:
                relation = t.Relation("=", term, self.simplify(term, assumptions))
        return t.Claim(relation, assumptions)

    def _partial(self, u: t.Term, wrap: Callable[[t.Term], t.Term]) -> t.Term:
        """A function of u that is defined on only a part of the line."""
        pick = self.pick
        operand = wrap(u)
        root, log = t.apply("sqrt", operand), t.apply("log", operand)
        return pick(
            [
                root,
                root,
                log,
                t.power(root, 2),
                t.Pow(operand, t.number(pick(("3/2", "-1/2", "1/3")))),
                t.apply("exp", log),
                t.Div(u, operand),
                _cases(pick((">", ">=", "<")), u, t.number(pick((0, 1))), pick((root, log)), t.ZERO),
            ]
        )

    def under_a_binder(self) -> t.Claim:
        """The right side is that of the same term with |u| under the root, which a careless prover takes it for."""
        pick, seed = self.pick, self.random.random()
        ends = sorted(self.random.sample((-2, -1, 0, 1, 2, 3), 2))
        low, high = map(t.number, ends)
        laws = [("Normal", low, t.ONE), ("Uniform", low, high), ("Exponential", t.TWO), ("Poisson", t.TWO)]
        laws += [("Bernoulli", t.HALF), ("Gamma", t.TWO, t.ONE), ("Beta", t.TWO, t.TWO)]
        name, *parameters = pick(laws)
        random = t.Var("X", law=t.Law(name, tuple(parameters)))
        variable, bind = pick(
            [
                *[(self.s, lambda body: t.Integral(self.s, body, low, high))] * 3,
                (self.s, lambda body: t.Integral(self.s, t.mul(body, t.apply("exp", t.neg(self.s))), low, t.INFINITY)),
                (self.s, lambda body: t.Integral(self.s, body, low, self.y)),
                *[(random, t.Expect)] * 3,
                (self.j, lambda body: t.Sum(self.j, body, low, high)),
                (self.j, lambda body: t.Sum(self.j, body, low, self.n)),
                (self.s, lambda body: t.Limit(self.s, body, low, ("", "+", "-")[ends[1] % 3])),
            ]
        )
        shift = t.number(pick((0, 0, 1, -1, 2)))
        line = t.sub(variable, shift)
        u = pick([line, line, t.neg(line), t.mul(variable, line), t.power(line, 2), t.mul(self.x, line)])
        terms = []
        for wrap in (lambda operand: operand, lambda operand: t.apply("abs", operand)):
            self.random.seed(seed)
            terms.append(bind(self._partial(u, wrap)))
        return t.Claim(t.Relation("=", terms[0], self.simplify(pick(terms), ())))
