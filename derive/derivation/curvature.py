"""Why a stationary point is the optimum: the function curves the right way, or it has no other such point."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

from derive import terms as t
from derive.derivation.reading import declaration
from derive.derivation.unknowns import Unknown
from derive.derivation.working import Working
from derive.prove import Effort
from derive.rewrite.algebra import definition_of, densities_written, logs_split, then
from derive.rewrite.arranging import Monomial, neat, summands, total
from derive.rewrite.asking import Assumptions, NoValue, provable, simplest, value_of

_KINKED = ("abs", "sign", "floor", "ceil", "min", "max", "tan")


@dataclass(frozen=True)
class Sense:
    optimum: str
    shape: str
    sign: str  # of the curvature


MAXIMUM, MINIMUM = Sense("maximum", "concave", "<"), Sense("minimum", "convex", ">")


def logged_parts(form: t.Term, variables: Sequence[t.Var], index: t.Var | None) -> list[t.Term]:
    """What has an unknown in it, and has its logarithm or root taken. Of a family, the typical member speaks."""
    opened = then(t.unfold, densities_written, logs_split)(form)
    bound = {part.variable for part in opened.walk() if isinstance(part, t.Sum | t.Product)}
    parts = [
        part.arguments[0] for part in opened.walk() if isinstance(part, t.Apply) and part.function in ("log", "sqrt")
    ]
    varying = [part for part in parts if not part.free.isdisjoint(variables) and not isinstance(part, t.Det)]
    return [t.substitute(part, dict.fromkeys(bound, index)) if index else part for part in varying]


def is_smooth(form: t.Term, slope: t.Term, unknown: Unknown, assumptions: Assumptions) -> bool:
    """Curvature says nothing across a kink, a pole or a gap. Where log(a x + b) is defined is an interval."""
    variable = unknown.variable
    parts = [part for part in form.walk() if variable in part.free]
    if any(isinstance(part, t.Cases) or (isinstance(part, t.Apply) and part.function in _KINKED) for part in parts):
        return False
    if any(isinstance(part, t.Norm) and part.order != "2" for part in parts):
        return False
    products = [Monomial.of(part) for part in slope.walk() if isinstance(part, t.Div | t.Pow)]
    poles = {base for product in products for base, power in product.powers.items() if power < 0}
    logged = logged_parts(form, [variable], unknown.index)

    def is_harmless(part: t.Term) -> bool:
        if any(provable(op, part, t.ZERO, assumptions) for op in "><"):
            return True
        gradient = t.Derivative(part, unknown.place)
        is_logged = any(provable("=", part, side, assumptions) for one in logged for side in (one, t.neg(one)))
        return is_logged and provable("=", twice := t.Derivative(gradient, unknown.place), t.zeros(twice.shape))

    return all(is_harmless(part) for part in (*poles, *logged) if variable in part.free)


def curves_everywhere(work: Working, slopes: dict[Unknown, t.Term], sense: Sense, subject: str) -> bool:
    """Steps that show the function with these derivatives to be concave, or convex, in all the unknowns together."""
    try:
        start, curvature, directions = _curvature(work, slopes)
    except (NoValue, t.ShapeError):
        return False
    op = next((op for op in (sense.sign, sense.sign + "=") if _holds(op, curvature, work.assumptions)), None)
    if op is None:
        return False
    work.given += map(declaration, directions)
    along = f", in any direction ${', '.join(direction.name for direction in directions)}$" * bool(directions)
    work.start(start)
    work.step("differentiate again" + along, curvature)
    work.step(f"so {subject} is {sense.shape}, and the stationary point is its {sense.optimum}", t.ZERO, op)
    return True


def _holds(op: str, curvature: t.Term, assumptions: Assumptions) -> bool:
    return provable(op, curvature, t.ZERO, assumptions, Effort.FULL if "=" in op else Effort.QUICK)


def _curvature(work: Working, slopes: dict[Unknown, t.Term]) -> tuple[t.Term, t.Term, list[t.Var]]:
    """The second derivative along a direction, as it is asked for and as it comes out."""
    places = [unknown.place for unknown in slopes]
    first, slope = places[0], next(iter(slopes.values()))
    if len(places) == 1 and not first.shape:
        asked: t.Term = t.Derivative(slope, first)
        return asked, simplest(value_of(asked, work.assumptions), work.assumptions), []
    directions: list[t.Var] = []
    for place in places:
        names = (
            "uvhwst" if not place.shape else "VUH" if not t.is_vector(place) else [rf"\mathbf{{{x}}}" for x in "uvh"]
        )
        if places[1:] and not place.shape:
            names = [f"{letter}_{{{len(directions) + 1}}}" for letter in names]
        directions.append(t.Var(work.unused(names, *slopes.values(), *directions), place.shape))

    def along(parts: Sequence[t.Term]) -> t.Term:
        products = [t.mul(t.transpose(one), part) for one, part in zip(directions, parts, strict=True)]
        return t.add(*[t.Trace(product) if product.shape else product for product in products])

    if len(places) == 1 and t.is_vector(first):
        asked = t.mul(t.transpose(directions[0]), t.Derivative(slope, first), directions[0])
    else:
        asked = along([t.Derivative(along(list(slopes.values())), place) for place in places])
    return asked, simplest(value_of(asked, work.assumptions), work.assumptions), directions


def is_only_turning_point(work: Working, unknown: Unknown, slope: t.Term, best: t.Named, sense: Sense) -> bool:
    """For a function of one number whose derivative has just this zero."""
    if unknown.place.shape:
        return False
    try:
        curvature = value_of(t.Derivative(slope, unknown.place), work.assumptions)
    except NoValue:
        return False
    there = unknown.put(curvature, best)
    for opened, scaled in product((definition_of(best), t.unfold), (there, t.mul(t.power(best, 2), there))):
        value = simplest(opened(scaled), work.assumptions)
        if provable(sense.sign, value, t.ZERO, work.assumptions):
            work.start(t.Derivative(slope, unknown.place))
            work.step("differentiate again", curvature)
            work.start(scaled)
            work.step(f"the second derivative at ${t.to_latex(best)}$" + ", times a square" * (scaled != there), value)
            work.step(f"so the only stationary point is a {sense.optimum}", t.ZERO, sense.sign)
            return True
    return False


def by_eigenvalues(work: Working, form: t.Term, unknown: t.Var, best: t.Named, sense: Sense) -> bool:
    """For a function -c (log det X + tr(X⁻¹B)) of a definite X, and likewise of its inverse."""
    log_det = t.apply("log", t.Det(unknown))
    weight = total(neat(t.Div(part, log_det)) for part in summands(form) if log_det in Monomial.of(part).powers)
    shrinks = provable(sense.sign, weight, t.ZERO, work.assumptions)
    scale = simplest(t.neg(weight) if shrinks else weight)

    def loss(other: t.Term) -> t.Term:
        ratio = t.mul(t.inverse(unknown), other) if shrinks else t.mul(t.inverse(other), unknown)
        return neat(t.mul(scale, t.add(t.apply("log", t.Det(ratio)), t.neg(t.Trace(ratio)), unknown.dims[0])))

    varying = total(part for part in summands(form) if unknown in part.free)
    any_other = t.Var(work.unused("BCHQ", form), unknown.dims, traits=("positive definite",))
    name, estimate = t.to_latex(unknown), t.to_latex(best)
    with work.trial() as trial:
        work.start(t.Add((varying, t.neg(Unknown(unknown).put(varying, best)))))
        work.step(f"the terms in ${name}$, less their values at ${estimate}$", loss(best))
        work.given.append(declaration(any_other))
        work.start(loss(any_other))
        reason = rf"for any definite ${any_other.name}$, such as ${estimate}$, each eigenvalue of the product has "
        work.step(reason + rf"$\log \lambda \le \lambda - 1$; so this is the {sense.optimum}", t.ZERO, sense.sign + "=")
    return trial.proved
