"""Complex numbers. The judges know only reals, so a claim with the unit i in it is split into its two parts."""

from __future__ import annotations

from dataclasses import replace
from functools import reduce

from derive.context import facts
from derive.context.matching import Definition
from derive.elaborate import clues
from derive.elaborate.elaborator import Elaborator
from derive.elaborate.randomness import is_averaged_alone
from derive.elaborate.shapes import is_usual
from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.base import Form
from derive.forms.choices import Choice
from derive.forms.errors import ReadingError, Reason
from derive.forms.names import Accent
from derive.forms.queries import all_names, find, free_names, key_of, operands
from derive.syntax.vocabulary import KET
from derive.terms import (
    ONE,
    TWO,
    ZERO,
    Add,
    Apply,
    Block,
    Call,
    Derivative,
    Div,
    Expect,
    Filled,
    Integral,
    Member,
    Mul,
    Named,
    Num,
    Pow,
    Relation,
    Sum,
    Term,
    Trace,
    Transpose,
    Var,
    add,
    apply,
    div,
    mul,
    neg,
    sub,
    substitute,
)

_KET, _ADJOINTS = f.symbol(KET).name.bare, {r"\dagger", r"\mathrm{H}"}
UNIT = Var(r"\mathrm{i}")
Parts = tuple[Term, Term]
_HIGHEST_POWER = 8


def is_unit(elaborate: Elaborator, symbol: f.Symbol) -> bool:
    if symbol.scripts or symbol.name not in conventions.IMAGINARY_UNITS:
        return False
    if symbol.name not in conventions.INDICES:
        return True
    in_scripts = all_names(script for found in find(f.Symbol, *elaborate.sides) for script in found.scripts)
    if (
        symbol.name in in_scripts
        or not is_usual(elaborate, symbol)
        or elaborate.inference.shows(clues.INTEGER, key_of(symbol))
        or is_averaged_alone(elaborate, symbol)  # the current of ⟨v i⟩ = ⟨v⟩⟨i⟩
    ):
        return False
    if in_play(elaborate) or elaborate.chooses(Choice.IMAGINARY):
        return True
    is_in_modulus = _is_in_modulus(elaborate, symbol) and not elaborate.scope.is_used_as(symbol, facts.Use.INDEX)
    elaborate.record.tentative |= is_in_modulus  # it may yet be a current or a counter
    return is_in_modulus


def _is_in_modulus(elaborate: Elaborator, unit: f.Symbol) -> bool:
    """`|a + ib|`, and not `|2i - 1|`. Were that i real, |a + ib|² = (a + ib)² would pass."""
    sums = (part for bars in find(f.Bars, *elaborate.sides) for part in bars.children if isinstance(part, f.Add))
    return any(unit in product.factors and len(free_names(product)) > 1 for product in find(f.Mul, *sums))


def in_play(elaborate: Elaborator) -> bool:
    if elaborate.has_complex_numbers is None:  # it is asked of every symbol
        elaborate.has_complex_numbers = _in_play(elaborate)
    return elaborate.has_complex_numbers


def _in_play(elaborate: Elaborator) -> bool:
    scope = elaborate.scope
    return (
        scope.speaks_of(facts.Topic.COMPLEX_NUMBERS)
        or scope.speaks_of(facts.Topic.COMPLEX_VALUES)
        or Choice.IMAGINARY in elaborate.choices
        or _KET in {name.bare for name in all_names(elaborate.sides) if name.is_bold}
        or bool(scope.of_kind(facts.Complex))
        or any(map(_defines_complex, scope.definitions))
    )


def _defines_complex(definition: Definition) -> bool:
    """`z = x + iy`, and not `z = x_i`."""
    subject = definition.subject
    if not isinstance(subject, f.Symbol) or subject.name not in conventions.COMPLEX or subject.scripts:
        return False
    symbols = find(f.Symbol, definition.property.value)
    in_scripts = all_names(script for symbol in symbols for script in symbol.scripts)
    units = (
        ({symbol.name for symbol in symbols} - in_scripts)
        & free_names(definition.property.value)
        & conventions.IMAGINARY_UNITS
    )
    return bool(units)


def names_complex(elaborate: Elaborator, symbol: f.Symbol) -> bool:
    if elaborate.believes(symbol, facts.Complex):
        return True
    if not elaborate.infers or not in_play(elaborate) or elaborate.said(symbol, facts.Bounded):
        return False
    if symbol.name.bare == _KET:
        elaborate.record.tentative = True  # it may be of unit length, or one of a basis
        return True
    if elaborate.scope.speaks_of(facts.Topic.COMPLEX_VALUES) and _is_measured(elaborate, symbol):
        return True
    return symbol.name in conventions.COMPLEX or elaborate.inference.shows(clues.CONJUGATED, key_of(symbol))


def _is_measured(elaborate: Elaborator, symbol: f.Symbol) -> bool:
    """It stands alone between bars or in an inner product, where a real name would behave otherwise."""
    measures = (part for part in operands(*elaborate.sides) if isinstance(part, f.Bars | f.Inner))
    return any(symbol in measure.children for measure in measures)


def as_conjugate(elaborate: Elaborator, symbol: f.Symbol) -> Form | None:
    """What `\\bar z`, `z^*` and `A^\\dagger` mean among complex numbers."""
    name = symbol.name
    if not (name.accents or name.labels):
        return None
    labels = (label for label in name.labels if label not in {"*", *_ADJOINTS})
    plain = f.Symbol(name.without(Accent.BAR).with_labels(*labels), symbol.scripts)
    is_measured = any(f.Bars(plain) in side.walk() for side in elaborate.sides)
    has_modulus = is_measured and (plain.name in conventions.COMPLEX or _meets_its_star(elaborate, symbol, plain))
    if plain == symbol or not (in_play(elaborate) or (has_modulus and elaborate.chooses(Choice.IMAGINARY))):
        return None
    if not _ADJOINTS.isdisjoint(name.labels):
        return f.Conjugate(f.Transpose(plain))
    if has_modulus:
        elaborate.inference.note(clues.CONJUGATED, key_of(plain))
    return f.Conjugate(plain) if names_complex(elaborate, plain) else None


def _meets_its_star(elaborate: Elaborator, starred: f.Symbol, plain: f.Symbol) -> bool:
    """Nobody multiplies an optimum by its own variable, so `c^* c` has a conjugate."""
    products = find(f.Mul, *elaborate.sides) if starred.name.labels == ("*",) else ()
    if elaborate.scope.about(starred, facts.Unmodelled):
        return False
    return any({starred, plain} <= {*product.factors} for product in products)


def from_parts(term: Var | Member) -> Term:
    def part(operator: str) -> Term:
        if isinstance(term, Member):
            return replace(term, family=replace(term.family, name=rf"\operatorname{{{operator}}} {term.family.name}"))
        return replace(term, name=rf"\operatorname{{{operator}}} {term.name}")

    return add(part("Re"), mul(UNIT, part("Im")))


def of_parts(function: Call, is_complex_valued: bool) -> Term:
    """An unknown function of a complex number is two real ones, of its two parts."""
    if not is_complex(function) and not is_complex_valued:
        return function
    arguments = tuple(part for one in function.arguments for part in (_parts(one) if is_complex(one) else (one,)))
    real, imaginary = (
        Call(rf"\operatorname{{{part}}} {function.name.replace('#', '·')}", arguments, function.dims)
        for part in ("Re", "Im")
    )
    return add(real, mul(UNIT, imaginary))


def assigned(name: Term, value: Term) -> dict[Var, Term]:
    """The values of the two parts of a complex name."""
    match name:
        case Add((Var() as real, Mul((unit, Var() as imaginary)))) if unit == UNIT:
            return dict(zip((real, imaginary), _parts(value), strict=True))
    return {}


def is_complex(term: Term) -> bool:
    return UNIT in term.free


def conjugate(term: Term) -> Term:
    return substitute(term, {UNIT: neg(UNIT)})


def modulus(term: Term) -> Term:
    return apply("sqrt", _squared_modulus(_parts(term))) if is_complex(term) else apply("abs", term)


def as_real(relation: Relation) -> Relation:
    if not is_complex(relation):
        return relation
    left, right = _parts(relation.left), _parts(relation.right)
    if _is_zero(left[1]) and _is_zero(right[1]):
        return Relation(relation.op, left[0], right[0])
    if relation.op != "=":
        raise ReadingError("complex numbers have no order", Reason.UNMODELLED)
    return Relation("=", Block((left,)), Block((right,)))


def _zero_like(term: Term) -> Term:
    return Filled(ZERO, term.shape) if term.shape else ZERO


def _is_zero(term: Term) -> bool:
    return term == _zero_like(term)


def _sum(*terms: Term) -> Term:
    return add(*([term for term in terms if not _is_zero(term)] or terms[:1]))


def _product(left: Term, right: Term) -> Term:
    whole = right if left == ONE else left if right == ONE else mul(left, right)
    return _zero_like(whole) if _is_zero(left) or _is_zero(right) else whole


def _negated(term: Term) -> Term:
    return term if _is_zero(term) else neg(term)


def _times(left: Parts, right: Parts) -> Parts:
    (a, b), (c, d) = left, right
    return _sum(_product(a, c), _negated(_product(b, d))), _sum(_product(a, d), _product(b, c))


def _squared_modulus(parts: Parts) -> Term:
    return _sum(*(_product(part, part) for part in parts))


def _reciprocal(parts: Parts) -> Parts:
    size = _squared_modulus(parts)
    return (div(ONE, parts[0]), ZERO) if _is_zero(parts[1]) else (div(parts[0], size), neg(div(parts[1], size)))


def _parts(term: Term) -> Parts:
    if not is_complex(term):
        return term, _zero_like(term)
    match term:
        case Var():
            return ZERO, ONE
        case Named():
            return _parts(term.value)
        case Add():
            real, imaginary = zip(*map(_parts, term.children), strict=True)
            return _sum(*real), _sum(*imaginary)
        case Mul():
            return reduce(_times, map(_parts, term.children))
        case Div():
            return _times(_parts(term.children[0]), _reciprocal(_parts(term.children[1])))
        case Pow(Apply("exp", (inside,)), exponent) if _is_whole(exponent):
            return _parts(apply("exp", mul(inside, exponent)))
        case Pow(base, Num(value)) if value.denominator == 1 and 0 < abs(value) <= _HIGHEST_POWER and not term.shape:
            raised = reduce(_times, [_parts(base)] * abs(int(value)))
            return raised if value > 0 else _reciprocal(raised)
        case Pow(base, exponent) if _is_whole(exponent) and not term.shape:
            x, y = _parts(base)
            size = apply("sqrt", _squared_modulus((x, y)))
            angle = mul(TWO, exponent, apply("arctan", div(y, add(size, x))))
            return mul(Pow(size, exponent), apply("cos", angle)), mul(Pow(size, exponent), apply("sin", angle))
        case Apply("exp" | "sin" | "cos" as function, (inside,)) if not term.shape:
            return _elementary(function, *_parts(inside))
        case Transpose() | Trace() | Expect() | Block():
            return term.map(lambda child: _parts(child)[0]), term.map(lambda child: _parts(child)[1])
        case Sum() | Integral() | Derivative() if sum(map(is_complex, term.children)) == 1 and is_complex(term.body):
            real_part, imaginary_part = _parts(term.body)
            return replace(term, body=real_part), replace(term, body=imaginary_part)
    raise ReadingError("this function of a complex number is not known", Reason.UNMODELLED)


def _is_whole(exponent: Term) -> bool:
    """Any other power of a complex number has several values."""
    numbers = all(part.value.denominator == 1 for part in exponent.walk() if isinstance(part, Num))
    plain = all(isinstance(part, Num | Var | Add | Mul | Named) for part in exponent.walk())
    return numbers and plain and all(name.domain.integer for name in exponent.free)


def _elementary(function: str, x: Term, y: Term) -> Parts:
    if function == "exp":
        size = ONE if _is_zero(x) else apply("exp", x)
        return _product(size, apply("cos", y)), _product(size, apply("sin", y))
    even, odd = apply("cosh", y), apply("sinh", y)
    if function == "sin":
        return mul(apply("sin", x), even), mul(apply("cos", x), odd)
    return mul(apply("cos", x), even), sub(ZERO, mul(apply("sin", x), odd))
