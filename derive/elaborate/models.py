"""Questions about a model whose laws directives give: conditionals, marginals and information. Also optimisers."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar, cast

from derive import terms as t
from derive.context import facts
from derive.elaborate.elaborator import Elaborator
from derive.elaborate.laws import law_of
from derive.elaborate.shapes import fit
from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.base import Form
from derive.forms.choices import Choice
from derive.forms.errors import ReadingError
from derive.forms.names import name
from derive.forms.queries import find, spell
from derive.syntax.vocabulary import COMPARISONS
from derive.terms.models import definition, given_that, sources

T = TypeVar("T", bound=t.Term)
_DIVERGENCES = ("D_{KL}", r"D_{\operatorname{KL}}", r"\operatorname{KL}", r"\mathrm{KL}", r"D_{\mathrm{KL}}")
_SENSES = {"min": "min", "inf": "min", "max": "max", "sup": "max"}
_ENTROPIES = ("H", "h", r"\mathrm{H}", r"\mathbb{H}")
_INFORMATIONS = ("I", r"\mathrm{I}", r"\mathbb{I}")


def _is_modelled(elaborate: Elaborator, form: Form) -> bool:
    """Whether it has a name that a directive makes random, or defines."""
    symbols = find(f.Symbol, form)
    random = (symbol for symbol in symbols if elaborate.scope.declaration(symbol))
    defined = (found[0] for symbol in symbols if (found := elaborate.definition_of(symbol)))
    if any(elaborate.said(symbol, facts.Random) for symbol in random):
        return True
    return any(definition.source is facts.FactSource.DIRECTIVE for definition in defined)


def _has_named_laws(term: t.Term) -> bool:
    return bool(sources(term)) and all(source.law and source.law.name in t.LAWS for source in sources(term))


def _whole(elaborate: Elaborator, form: Form) -> t.Term:
    """`x_1, ..., x_N` is the family x, if that is all of it."""
    if isinstance(form, f.Stack) and form.low and form.high:
        member = elaborate.with_value(form.variable, index := t.index("i"), form.body)
        if isinstance(member, t.Member) and member.indices == (index,):
            (axis,) = member.family.over
            if (axis.low, axis.high) == (elaborate(form.low), elaborate(form.high)):
                return member.family
    return elaborate(form)


def observed(elaborate: Elaborator, forms: Sequence[Form]) -> tuple[t.Observed, ...] | None:
    """None unless each is a random term with named laws, or such a term and its value."""
    found = []
    for form in forms:
        named = form.left if isinstance(form, f.Relation) and form.sign == "=" else form
        if isinstance(named, f.Relation) or not _is_modelled(elaborate, named):
            return None
        subject, value = fit(elaborate, form.children) if named is not form else (_whole(elaborate, form),) * 2
        if not _has_named_laws(subject) or any(map(elaborate.local, find(f.Symbol, named))):
            return None
        found.append(t.Observed(subject, value))
    return tuple(found)


def _inequalities(elaborate: Elaborator, forms: Sequence[Form]) -> t.Term | None:
    """The indicator of an event such as X > a."""
    if not forms or not all(isinstance(form, f.Relation) and COMPARISONS.get(form.sign, "=") != "=" for form in forms):
        return None
    event = elaborate(f.indicator(forms)) if all(_is_modelled(elaborate, form) for form in forms) else None
    return event if event and _has_named_laws(event) else None


def conditional(elaborate: Elaborator, form: f.Expect | f.Covariance) -> t.Term | None:
    if isinstance(form, f.Expect) and not form.measure and (event := _inequalities(elaborate, form.given)):
        return t.Div(t.Expect(t.mul(elaborate(form.body), event)), t.Expect(event))
    if not form.given or form.measure or not (given := observed(elaborate, form.given)):
        return None
    if isinstance(form, f.Expect):
        return t.Conditional(t.Expect(elaborate(form.body)), given)
    return t.Conditional(t.Covariance(elaborate(form.left), elaborate(form.right)), given)


def _well_shaped(term: t.Divergence) -> t.Term:
    """Writing it out raises a `ShapeError` here, where sizes can still be inferred, and not in a judge."""
    definition(term)
    return term


def of_call(elaborate: Elaborator, form: f.Call) -> t.Term | None:
    """p(x | y), H(X | Y), I(X; Y) and D_KL(p || q)."""
    label, count = spell(form.function), len(form.outcomes)
    laws = [argument for argument in form.arguments if isinstance(argument, f.Law)]
    is_declared = all(elaborate.scope.declaration(symbol) for symbol in find(f.Symbol, *laws))
    if len(laws) == len(form.arguments):
        declared = is_declared or not elaborate.infers
        if label in _DIVERGENCES and form.separators == (f.Separator.DOUBLE_BAR,):
            return _well_shaped(t.Divergence(*[law_of(elaborate, law, declared) for law in laws]))
        if label in _ENTROPIES and len(laws) == 1:
            return t.Entropy((law_of(elaborate, laws[0], declared),))
    is_density = form.function.name in conventions.PROBABILITIES and not form.function.scripts
    if not (is_density or label in (*_ENTROPIES, *_INFORMATIONS, *_DIVERGENCES)) or laws:
        return None
    if not (parts := observed(elaborate, form.arguments)):
        return None
    subjects = tuple(part.subject for part in parts)
    if is_density:
        is_event = any(part.subject != part.value and not _is_discrete(part.subject) for part in parts[:count])
        if f.Separator.SEMICOLON in form.separators or (is_event and form.function.name.latex != "p"):
            return None
        return given_that(t.Marginal(parts[:count]), parts[count:])
    if any(part.subject != part.value for part in parts):
        return None
    if label in _ENTROPIES and f.Separator.SEMICOLON not in form.separators:
        return t.Entropy(subjects[:count], subjects[count:])
    own = [
        subject.law for subject in subjects if isinstance(subject, t.Var) and subject.law and not sources(subject.law)
    ]
    if label in _DIVERGENCES and len(own) == len(subjects) == 2:
        return _well_shaped(t.Divergence(*own))
    return t.Information(*subjects) if label in _INFORMATIONS and form.separators == (f.Separator.SEMICOLON,) else None


def _is_discrete(term: t.Term) -> bool:
    return all(variable.law and t.support_of(variable.law).integer for variable in term.free if variable.law)


def _bare(latex: str) -> str:
    return re.sub(r"[{}\s]", "", latex)


def _by_square(term: T, root: t.Var, square: t.Var) -> T:
    """In terms of σ², where σ is not negative."""
    if root in term.free and root.domain.low != t.ZERO:
        raise ReadingError(f"to vary {square.name}, declare {root.name} positive")

    def walk(part: t.Term) -> t.Term:
        if part in (root, t.Pow(root, t.TWO)):
            return t.apply("sqrt", square) if part == root else square
        return walk(part.value) if isinstance(part, t.Named) and root in part.free else part.map(walk)

    return cast(T, walk(term))


def optimum(elaborate: Elaborator, form: f.Optimum) -> t.Term | None:
    """In notes an optimiser is some function of its objective, unless it is asked to be worked out."""
    sense = _SENSES.get(form.operator[-3:])
    below = [_bare(spell(form.variables[0]))] if form.within else _bare(form.under).removeprefix("_").split(",")
    is_plain = [text.removesuffix("^2") for text in below] == [_bare(spell(symbol)) for symbol in form.variables]
    if (elaborate.infers and Choice.OPTIMA not in elaborate.choices) or not sense or not is_plain:
        return None
    body = elaborate(form.body)
    constraints = tuple(
        t.Relation(COMPARISONS[relation.sign], *fit(elaborate, relation.children)) for relation in form.constraints
    )
    present = t.variables(body, *constraints)
    variables = []
    for symbol, text in zip(form.variables, below, strict=True):
        families = [v for v in present if v.over and v.name in (spell(symbol) + end for end in ("_{#}", "^{(#)}"))]
        variable = families[0] if families else elaborate(symbol)
        if not isinstance(variable, t.Var):
            raise ReadingError(f"{spell(symbol)} is not a variable")
        if text.endswith("^2") and not variable.dims:
            root, variable = variable, t.Var(variable.name + "^2", domain=t.POSITIVE)
            body, constraints = (
                _by_square(body, root, variable),
                tuple(_by_square(c, root, variable) for c in constraints),
            )
        elif form.within:
            whole, variable = variable, _confined(elaborate, variable, form.within)
            body, constraints = (
                t.substitute(body, {whole: variable}),
                tuple(cast(t.Relation, t.substitute(c, {whole: variable})) for c in constraints),
            )
        variables.append(variable)
    return t.Optimum(sense, tuple(variables), body, constraints, wants_point="arg" in form.operator)


def _confined(elaborate: Elaborator, variable: t.Var, within: f.Interval) -> t.Var:
    if (
        variable.dims
        or variable.over
        or variable.domain.integer
        or name(variable.name) in conventions.INDICES - conventions.TIMES
    ):
        raise ReadingError("only a real number is optimised over an interval")
    low, high = (elaborate(end) if end else None for end in (within.low, within.high))
    return replace(variable, domain=t.Domain(False, low, high, within.low_open, within.high_open))


def implied(relation: t.Relation) -> list[t.Relation]:
    """The shares of a categorical law add up to 1."""
    laws = [variable.law for variable in t.variables(relation) if variable.law and not variable.over]
    laws += [part for part in relation.walk() if isinstance(part, t.Law)] if t.Law in relation.kinds else []
    named = [law for law in laws if law.name in t.OVER_CATEGORIES and not sources(law)]
    return [need for law in named for need in t.DISTRIBUTIONS[law.name].requires(*law.parameters) if need.op == "="]
