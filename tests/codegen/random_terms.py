"""Random terms of every kind that has array code."""

from __future__ import annotations

import random

from derive import terms as t

D, N = t.size("d"), t.size("N")
SIZES = (t.ONE, D, N)
_OVER = (t.Range(t.index("n"), t.ONE, N),)
SCALARS = (t.Var("a"), t.Var("b"), t.Var("s", domain=t.POSITIVE), t.Var("p", domain=t.UNIT_INTERVAL))
FAMILY, POINTS = t.Var("y_{#}", over=_OVER), t.Var("x_{#}", (D, t.ONE), over=_OVER)
LABELS = t.Var("z_{#}", domain=t.Domain(True, t.ONE, D), over=_OVER)
DEFINITE = {size: t.Var(name, (size, size), traits=("positive definite",)) for name, size in (("S", D), ("K", N))}
ARRAYS = (
    *(t.Var("u", (D, t.ONE)), t.Var("v", (D, t.ONE)), t.Var("w", (N, t.ONE)), t.Var("X", (N, D))),
    *(t.Var("A", (D, D)), t.Var("B", (D, D), traits=("symmetric",)), t.Var("G", (D, D), traits=("diagonal",))),
    *DEFINITE.values(),
)


class RandomTerms:
    def __init__(self, seed: int) -> None:
        self.rng = random.Random(seed)
        self.has_matrices = self.rng.random() < 0.7
        self.indices: list[tuple[t.Var, t.Term]] = []  # those in scope, each with the size that it stays within

    def formula(self) -> t.Term:
        depth, pick = self.rng.choice((2, 3, 3, 4)), self.rng.choice
        if self.rng.random() < 0.25:
            body = self.scalar(depth)
            variables = [v for v in t.variables(body) if not (v.over or v.domain.integer)]
            return t.Derivative(body, pick(variables)) if variables else body
        return self.term(pick(SIZES), pick(SIZES), depth) if self.has_matrices else self.scalar(depth)

    def term(self, rows: t.Term, columns: t.Term, depth: int) -> t.Term:
        return self.scalar(depth) if rows == columns == t.ONE else self.matrix(rows, columns, depth)

    def scalar(self, depth: int) -> t.Term:
        pick, below = self.rng.choice, depth - 1
        if depth <= 0:
            return self._scalar_leaf()

        def inner() -> t.Term:
            return self.scalar(self.rng.randint(0, below))

        size = pick((D, N))
        kinds = [
            lambda: t.Add((inner(), t.neg(inner()))),
            lambda: t.Add((inner(), inner(), inner())),
            lambda: t.Mul((inner(), inner())),
            lambda: t.Div(inner(), self.positive(below)),
            lambda: t.power(inner(), pick((2, 3))),
            lambda: t.Pow(self.positive(below), pick((t.HALF, t.number("-3/2"), SCALARS[0]))),
            lambda: t.apply("log", self.positive(below)),
            lambda: t.apply(pick(("sin", "cos", "tanh", "arctan", "erf", "abs")), inner()),
            lambda: t.apply(pick(("min", "max")), inner(), inner()),
            lambda: t.Cases(((t.Relation(pick(("<", ">")), inner(), t.number("1/7")),), ()), (inner(), inner())),
            lambda: self.positive(depth),
            *[lambda: self._bound(t.Sum, size, lambda: self.scalar(below))] * 3,
        ]
        if self.has_matrices:
            kinds += [
                lambda: t.Trace(self.matrix(size, size, below)),
                lambda: t.Det(self.invertible(size, below)),
                lambda: t.Norm(self.matrix(size, pick(SIZES), below), pick(("1", "2", "2", "inf"))),
                *[lambda: t.Mul((self.matrix(t.ONE, size, below), self.matrix(size, t.ONE, below)))] * 3,
                lambda: t.Entry(self.matrix(size, D, below), (self._subscript(size), self._subscript(D))),
                lambda: self._quadratic_form(size, t.ONE, below),
            ]
        return pick(kinds)()

    def positive(self, depth: int) -> t.Term:
        pick, size, below = self.rng.choice, self.rng.choice((D, N)), depth - 1
        if depth <= 0:
            return pick((*SCALARS[2:], t.TWO, t.sub(t.ONE, SCALARS[3]), N))
        kinds = [
            *[lambda: t.apply("exp", t.apply("sin", self.scalar(below)) if below else self.scalar(0))] * 3,
            lambda: t.Add((t.ONE, self.positive(below))),
            lambda: t.Add((self.positive(below), self.positive(below))),
            lambda: t.Mul((self.positive(below), self.positive(below))),
            lambda: t.Div(self.positive(below), self.positive(below)),
            lambda: t.apply("gamma", self.positive(0)),
            lambda: t.apply("beta", self.positive(0), self.positive(0)),
            lambda: t.Density(t.Law("Normal", (self.scalar(0), self.positive(0))), self.scalar(0)),
            lambda: self._bound(pick((t.Sum, t.Sum, t.Product)), size, lambda: self.positive(below), whole=True),
        ]
        if self.has_matrices:
            kinds.append(lambda: t.Det(self.definite(size, below)))
        return pick(kinds)()

    def matrix(self, rows: t.Term, columns: t.Term, depth: int) -> t.Term:
        pick, below = self.rng.choice, depth - 1
        if depth <= 0:
            return self._matrix_leaf(rows, columns)

        def inner(height: t.Term = rows, width: t.Term = columns) -> t.Term:
            return self.term(height, width, self.rng.randint(0, below))

        middle = pick(SIZES)
        kinds = [
            lambda: t.Add((inner(), t.neg(inner()))),
            lambda: t.Mul((self.scalar(below), inner())),
            *[lambda: t.Mul((inner(rows, middle), inner(middle, columns)))] * 3,
            lambda: t.Transpose(inner(columns, rows)),
            lambda: self._bound(t.Sum, pick((D, N)), lambda: self.matrix(rows, columns, below)),
        ]
        if rows != t.ONE:
            kinds += [
                lambda: t.Mul((t.inverse(self.invertible(rows, below)), inner())),
                lambda: t.Mul((t.Diag(inner(rows, t.ONE)), inner())),
                lambda: self._stack(rows, lambda: self.term(t.ONE, columns, below)),
            ]
        if rows == columns:
            kinds += [
                lambda: t.Pow(self.invertible(rows, below), t.number(pick((-2, -1, -1, 2, 4)))),
                lambda: self._quadratic_form(pick((D, N)), rows, below),
            ]
        if columns != t.ONE:
            blocks = [pick(SIZES), pick(SIZES)]
            kinds += [
                lambda: t.Mul((inner(), t.inverse(self.invertible(columns, below)))),
                lambda: t.Mul(
                    (
                        t.Block((tuple(inner(rows, k) for k in blocks),)),
                        t.Block(tuple((inner(k, columns),) for k in blocks)),
                    )
                ),
            ]
        return pick(kinds)()

    def definite(self, size: t.Term, depth: int) -> t.Term:
        if depth <= 0:
            return DEFINITE[size]
        root = self.matrix(self.rng.choice(SIZES), size, depth - 1)
        return t.Add((t.Mul((t.Transpose(root), root)), t.mul(self.positive(0), t.Identity(size))))

    def invertible(self, size: t.Term, depth: int) -> t.Term:
        if self.rng.random() < 0.5:
            return self.definite(size, depth)
        return t.Add((self.matrix(size, size, depth), t.mul(t.number("22/7"), t.Identity(size))))

    def _quadratic_form(self, size: t.Term, columns: t.Term, depth: int) -> t.Term:
        side = self.matrix(size, columns, depth)
        return t.Mul((t.Transpose(side), t.inverse(self.definite(size, depth - 1)), side))

    def _scalar_leaf(self) -> t.Term:
        leaves = [*SCALARS, t.number(self.rng.choice(("1", "-2", "3/4"))), *[index for index, _ in self.indices]]
        leaves += [t.Member(FAMILY, (self._subscript(N),))] * (4 if self.indices else 1)
        if self.has_matrices:
            leaves += [t.Entry(ARRAYS[0], (self._subscript(D),))] * 2
        return self.rng.choice(leaves)

    def _matrix_leaf(self, rows: t.Term, columns: t.Term) -> t.Term:
        arrays = [*ARRAYS, *[t.Member(POINTS, (self._subscript(N),))] * (4 if self.indices else 1)]
        leaves = [x for array in arrays for x in (array, t.Transpose(array)) if x.shape == (rows, columns)] * 2
        leaves += [t.Filled(t.ONE, (rows, columns))] + [t.Identity(rows)] * (rows == columns)
        return self.rng.choice(leaves)

    def _subscript(self, size: t.Term) -> t.Term:
        fitting = [index for index, within in self.indices if within == size]
        labels = [t.Member(LABELS, (index,)) for index, within in self.indices if within == N and size == D]
        return self.rng.choice(
            [*fitting * 6, *labels * 2, t.ONE, size, *[t.add(t.sub(size, i), t.ONE) for i in fitting]]
        )

    def _bound(self, kind, size, body, whole=False):
        outer = [index for index, within in self.indices if within == size]
        limits = [(t.ONE, size)] * 4
        if not whole:
            limits += [(t.TWO, size), (t.ONE, t.sub(size, t.TWO))]
            limits += [pair for i in outer for pair in ((t.ONE, i), (i, size), (t.ONE, t.sub(i, t.ONE)))]
        return kind(*self._under_index(size, body), *self.rng.choice(limits))

    def _stack(self, size, body):
        return t.Stack(*self._under_index(size, body), size)

    def _under_index(self, size, body):
        index = t.index("ijklm"[len(self.indices)])
        self.indices.append((index, size))
        made = body()
        self.indices.pop()
        return index, made
