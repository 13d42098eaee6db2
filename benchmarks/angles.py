"""Claims of trigonometry that hang on a branch or on a sign, for the soundness run."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from random import Random

from derive import terms as t

_INVERSES = {"sin": "arcsin", "cos": "arccos", "tan": "arctan"}


class AngleClaims:
    """`simplify` supplies right-hand sides. The variable x lies in a random interval, open or closed."""

    def __init__(self, random: Random, simplify: Callable[[t.Term], t.Term]) -> None:
        self.random, self.simplify, self.pick = random, simplify, random.choice
        first = random.randint(-6, 6)
        self.low, self.high = (_half_turns(Fraction(k, 4)) for k in (first, first + self.pick((1, 1, 2, 2, 4, 6))))
        self.x = t.Var("x", domain=t.Domain(False, self.low, self.high, random.random() < 0.5, random.random() < 0.5))

    def claim(self) -> t.Claim:
        return t.Claim(self.pick((self._undone, self._signed, self._added, self._integrated))())

    def _angle(self, x: t.Term) -> t.Term:
        slope = t.number(self.pick((1, 1, 1, -1, 2, Fraction(1, 2))))
        return t.add(t.mul(slope, x), self.pick((t.ZERO, t.ZERO, t.ZERO, t.PI, t.mul(t.PI, t.index("m")))))

    def _either_sign(self, term: t.Term) -> t.Term:
        return self.pick((term, t.neg(term)))

    def _undone(self) -> t.Relation:
        name, constant = self.pick(list(_INVERSES)), _half_turns(Fraction(self.random.randint(-20, 20), 7))
        angle = self.pick((self._angle(self.x), self.x, constant))
        left = t.apply(_INVERSES[name], t.apply(self.pick((name, name, "cos")), angle))
        guess = t.add(self._either_sign(angle), _half_turns(self.pick((0, 0, 1, -1))))
        return t.Relation("=", left, self.pick((guess, self.simplify(left))))

    def _signed(self) -> t.Relation:
        angle, name = self._angle(self.x), self.pick(("sin", "cos"))
        wave, double = t.apply(name, angle), t.apply("cos", t.mul(t.TWO, angle))
        square = t.div((t.add if name == "cos" else t.sub)(t.ONE, double), t.TWO)
        if self.random.random() < 0.4:
            return t.Relation(self.pick((">", ">=", "<", "<=", "!=")), wave, t.ZERO)
        size = self.pick((t.apply("sqrt", square), t.apply("abs", wave)))
        return t.Relation("=", size, self.pick((self._either_sign(wave), t.apply("abs", wave))))

    def _added(self) -> t.Relation:
        a, b = (Fraction(self.random.randint(-6, 6), self.random.randint(1, 4)) for _ in range(2))
        left = t.add(*[t.apply("arctan", t.number(value)) for value in (a, b)])
        whole = t.apply("arctan", t.number((a + b) / (1 - a * b))) if a * b != 1 else _half_turns(Fraction(1, 2))
        return t.Relation("=", left, t.add(whole, _half_turns(self.pick((0, 0, 0, 1, -1)))))

    def _integrated(self) -> t.Relation:
        s = t.Var("s")
        wave = t.apply(self.pick(("sin", "cos")), t.mul(t.number(self.pick((1, 2, 3, -1))), s))
        rough = self.pick((t.apply("abs", wave), t.apply("sign", wave), t.apply("sqrt", t.power(wave, 2))))
        smooth = self.pick((t.ONE, s, t.apply("cos", s)))
        body = self.pick((t.mul(rough, smooth), t.mul(t.apply("exp", t.power(s, 4)), wave)))
        left = t.Integral(s, body, self.pick((self.low, t.neg(self.high))), self.high)
        return t.Relation("=", left, self.simplify(left))


def _half_turns(count: Fraction | int) -> t.Term:
    return t.mul(t.number(count), t.PI) if count else t.ZERO
