"""The facts that small formulas give: `x \\in S`, `X \\sim law`, `0 < p < 1`, `\\{x_n\\}_{n=1}^N`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import takewhile

from derive.context import facts
from derive.context.clauses import Mood, reach_of
from derive.context.directives import SIGNS
from derive.context.facts import Fact, Force, Gap, Property, Reach
from derive.context.sets import listed, membership
from derive.context.statements import Statement
from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.base import Form
from derive.forms.choices import Choice
from derive.forms.errors import ReadingError
from derive.forms.names import name
from derive.forms.notation import Notation, resolve
from derive.forms.notation.resolver import Words
from derive.forms.queries import all_names, has, is_plain, is_whole, spelled, variables_of
from derive.syntax import ParseError, parse
from derive.syntax.vocabulary import is_name

NAMES = r"@\d++(?:(?:,? and |, ?(?:\.\.\.,? ?)?)@\d++)*"  # a list of formulas in a sentence
STOPS = (
    "of|with|for|to|in|on|at|by|from|as|that|which|whose|such|so|then|where|if|when|while|since|because|than|but|is|are"
    "|be|can|may|must|will|let|we|it|over|under|between|whereas|hence|has|have|given|into|via|using"
)
BE = r"(?:be|is|are|denotes?|being|represents?|(?:is|are) (?:assumed|taken|known) to be)"
_LONGEST_NAMES = 24  # words
_ORDERS = {"<": "<", r"\le": r"\le", ">": "<", r"\ge": r"\le"}
_LASTING = (facts.Shaped, facts.Numbered, facts.Random, facts.HasMoment, facts.Described, facts.Complex)
_OTHER_ALGEBRA = re.compile(r"\\mathbb\{[HOF]\}|\\mathbb\{Z\}[_/]|GF|\\mathfrak|^S_|^G$|\\mathcal\{[LB]\}\(")
_MATRICES = re.compile(r"^(?:\\\w+\{)?(?:M|Mat|S?[OU]|[SG]L)\}?[(_]")
_ROTATIONS = re.compile(r"(?:\\\w+\{)?S?O\}?\([^,]*\)$")
_SPECIAL_MATRICES = re.compile(r"^(S?[OU]|[SG]L|\\operatorname\{(S?[OU]|[SG]L)\})[(_]|\\mathbb\{S\}|\\Delta")
IS_OPERATOR = re.compile(r"(d|\\partial)/\1\\?\w+|\\frac\{(d|\\partial)\}\{\2\\?\w+\}|\\(?:tanh|sin|cos|exp|log|ln)")
# Not `normal(m, s)`, which takes its deviation in Stan and its variance in some books.
_LOWER_CASE_LAW = re.compile(r"\\operatorname\{(bernoulli|binomial|poisson|exponential|uniform|gamma|beta)\}")
_DEFINITE = {r"\succ": "positive definite", r"\succeq": "positive semidefinite"}
ALTERED = re.compile(r"\b(truncat|censor|conditioned|restricted|folded|rounded|shifted)")  # of a law
_ANY_INDEX, _NOWHERE = f.symbol("i"), Reach(0, 0, 0)


def about(
    symbol: f.Symbol,
    said: Property,
    by: Statement | None = None,
    mood: Mood = Mood.GIVEN,
    reach: Reach = _NOWHERE,
) -> Fact:
    """The fact, with the reach that its clause gives it. What is said of x_i is said of every x_j."""
    if by:
        reach = reach_of(by.sentence, by.place, Mood.GIVEN if isinstance(said, _LASTING) else mood)
    letters = tuple(script.letter for script in symbol.scripts if script.letter in conventions.INDICES)
    return Fact(symbol, said, indices=tuple(filter(None, letters)), reach=reach, origin=by.number if by else None)


def subjects_of(statement: Statement, notation: Notation) -> list[f.Symbol]:
    """The names in `x`, `x, y` or `x_1, ..., x_n`, which may go on with `\\in` or another sign."""
    return _names(statement.sides[0].texts, notation)


def _names(words: Words, notation: Notation) -> list[f.Symbol]:
    parts: list[Form] = []
    with suppress(ParseError, ReadingError):
        parts = listed(words, notation) if 0 < len(words) <= _LONGEST_NAMES else []
    symbols = [part for part in parts if isinstance(part, f.Symbol)]
    if f.DOTS in parts and symbols and len(symbols[0].scripts) == 1:
        return [f.Symbol(symbols[0].name, (f.Script("i", _ANY_INDEX, symbols[0].scripts[0].raised),))]
    return symbols if len(symbols) == len(parts) else []


def facts_in_formula(statement: Statement, mood: Mood, notation: Notation) -> list[Fact]:
    found: list[Fact] = []
    if mood is not Mood.DENIED:
        for rule in _RULES:
            with suppress(ParseError, ReadingError):
                found += rule(statement, mood, notation)
    return found


def _membership(statement: Statement, mood: Mood, notation: Notation) -> Iterator[Fact]:
    if r"\in" not in statement.signs or statement.signs[: statement.signs.index(r"\in")] not in ([], ["="]):
        return
    words = statement.sides[statement.signs.index(r"\in") + 1].texts
    text = spelled(words)
    for symbol in subjects_of(statement, notation):
        if text in SIGNS:
            yield about(symbol, facts.Unmodelled(Gap.PROPERTY, f"in {text}"), statement, mood)
        elif said := membership(words, notation):
            yield from (about(symbol, part, statement, mood) for part in said)
        elif _OTHER_ALGEBRA.search(text):
            yield about(symbol, facts.Unmodelled(Gap.ALGEBRA, f"in {text}"), statement, Mood.GIVEN)
        elif _ROTATIONS.match(text):
            rotation = (
                facts.Shaped((None, None)),
                facts.HasTraits(("orthogonal",)),
                facts.Unmodelled(Gap.PROPERTY, f"in {text}"),
            )
            yield from (about(symbol, part, statement, mood) for part in rotation)
        elif _MATRICES.search(text):
            yield about(symbol, facts.Shaped((None, None)), statement, mood)
            if _SPECIAL_MATRICES.search(text):
                yield about(symbol, facts.Unmodelled(Gap.PROPERTY, f"in {text}"), statement, mood)
        elif _SPECIAL_MATRICES.search(text) or words[0] == r"\{":
            yield about(symbol, facts.Unmodelled(Gap.PROPERTY, f"in {text}"), statement, mood)


def _maps_and_sets(statement: Statement, mood: Mood, notation: Notation) -> Iterator[Fact]:
    """After `S, T : V → V` or `A ⊆ Ω`, a product of those capitals is no product of numbers."""
    words = tuple(word for side in statement.sides for word in side.texts)
    is_set = statement.signs[:1] in ([r"\subseteq"], [r"\subset"])
    is_map = r"\to" in (*words, *statement.signs) and ":" in (*words, *statement.signs)
    if is_set or is_map:
        head = statement.sides[0].texts
        gap = facts.Unmodelled(Gap.ALGEBRA, "a set" if is_set else "a map")
        subjects = _names(head[: head.index(":")] if ":" in head else head, notation)
        yield from (about(symbol, gap, statement) for symbol in subjects if symbol.name.is_capital)


def _operator(statement: Statement, mood: Mood, notation: Notation) -> Iterator[Fact]:
    """After `D = d/dx` or `σ = tanh`, the name is no number, and has none of its usual meanings."""
    if statement.signs in (["="], [":="]) and IS_OPERATOR.fullmatch("".join(statement.sides[1].texts)):
        yield from as_operators(statement, notation)


def as_operators(statement: Statement, notation: Notation) -> Iterator[Fact]:
    gap = facts.Unmodelled(Gap.ALGEBRA, "an operator")
    return (_from_next(about(symbol, gap, statement), statement) for symbol in subjects_of(statement, notation))


def _definiteness(statement: Statement, mood: Mood, notation: Notation) -> Iterator[Fact]:
    """A supposed `A ≻ 0`. Of a vector, the sign speaks of the entries."""
    trait = _DEFINITE.get("".join(statement.signs))
    subjects = [symbol for symbol in subjects_of(statement, notation) if symbol.name.is_capital] if trait else []
    if (
        trait
        and statement.sides[1].texts in (("0",), (r"\mathbf{0}",))
        and mood in (Mood.GIVEN, Mood.CASE, Mood.REASON)
    ):
        said = (facts.Shaped((None, None)), facts.HasTraits((trait,)))
        yield from (about(symbol, one, statement, mood) for symbol in subjects for one in said)


def _arguments(statement: Statement, mood: Mood, notation: Notation) -> Iterator[Fact]:
    """A mention of `f(x, y)` says what f depends on."""
    words = statement.sides[0].texts
    if not statement.signs and len(words) <= _LONGEST_NAMES and words[1:2] == ("(",) and "," in words:
        match resolve(words, notation).form:
            case f.Call(function, arguments) if function.name not in conventions.PROBABILITIES:
                if len(plain := tuple(filter(is_plain, arguments))) == len(arguments):
                    yield about(function, facts.DependsOn(plain), statement)


def outcome_words(side: Words) -> Words:
    """The k of `k | θ`."""
    return tuple(takewhile(lambda word: word not in ("|", r"\mid"), side))


def _law(statement: Statement, mood: Mood, notation: Notation) -> Iterator[Fact]:
    if statement.signs[:1] != [r"\sim"]:
        return
    outcome = outcome_words(statement.sides[0].texts)
    subjects, law = _names(outcome, notation), None
    with suppress(ReadingError):
        law = resolve(_capitalised(statement.sides[-1].texts), notation).form
    text = statement.sentence.text.lower()
    discrete = re.search(r"\b(die|dice|discrete|integers?)\b", text)
    if not isinstance(law, f.Law) or ALTERED.search(text) or (law.name == "Uniform" and discrete):
        unknown = facts.Unmodelled(Gap.HYPOTHESIS, f"distributed as {spelled(statement.sides[-1].texts)}")
        yield from (about(symbol, said, statement, mood) for symbol in subjects for said in (facts.Random(), unknown))
        return
    yield from facts_of_parameters(law, statement)
    law, settled = as_stated(law, text)
    conditions = statement.sides[0].texts[len(outcome) :]
    random = facts.Random(law, tuple(name(word) for word in conditions if is_name(word)))
    yield from (about(symbol, random, statement, mood) for symbol in subjects)
    reach = reach_of(statement.sentence, statement.place, Mood.GIVEN)
    if settled:
        yield Fact(None, facts.Settles(settled, False), reach=reach)
    if re.search(r"i\W*i\W*d|ind", statement.chain.signs[0].note):
        group = facts.Independent(tuple(symbol.name for symbol in subjects))
        yield from (about(symbol, group, statement, Mood.GIVEN) for symbol in subjects)


def _capitalised(law: Words) -> Words:
    """After ∼, `binomial(n, p)` is no coefficient, and `beta(a, b)` no function."""
    found = _LOWER_CASE_LAW.fullmatch("".join(law[:1]))
    return (rf"\operatorname{{{found[1].capitalize()}}}", *law[1:]) if found else law


def _law_of_density(statement: Statement, mood: Mood, notation: Notation) -> Iterator[Fact]:
    """`p(θ | y) = Beta(θ | a, b)` says as much as `θ | y ~ Beta(a, b)`."""
    if set(statement.signs) != {"="} or statement.sides[0].texts[:2] != ("p", "("):
        return
    head, value = (resolve(side.texts, notation).form for side in (statement.sides[0], statement.sides[-1]))
    if isinstance(head, f.Call) and len(head.outcomes) == 1 and isinstance(outcome := head.outcomes[0], f.Symbol):
        law = value.law if isinstance(value, f.Density) and value.point == outcome else value
        if isinstance(law, f.Law):
            fact = about(outcome, facts.Random(law, tuple(sorted(all_names(head.arguments[1:])))), statement, mood)
            yield _from_next(fact, statement)


def _from_next(fact: Fact, statement: Statement) -> Fact:
    """An equation is no evidence for itself."""
    return replace(fact, reach=fact.reach._replace(first=statement.number + 1))


def _moment(statement: Statement, mood: Mood, notation: Notation) -> Iterator[Fact]:
    """A supposed `E[ε] = 0` or `Var(ε) = σ²I` bears on every formula in ε."""
    if statement.signs != ["="] or mood is not Mood.GIVEN or len(statement.sides[0].words) > _LONGEST_NAMES:
        return
    moment, value = (resolve(side.texts, notation).form for side in statement.sides)
    if isinstance(moment, f.Expect | f.Covariance) and not moment.given and not has(value, f.Expect, f.Covariance):
        subject, *others = dict.fromkeys(moment.children)
        if isinstance(subject, f.Symbol) and not others and subject.name not in variables_of(value):
            said = (facts.HasMoment(value, isinstance(moment, f.Expect)), facts.Random())
            yield from (_from_next(about(subject, found, statement, mood), statement) for found in said)


def as_stated(law: f.Law, text: str) -> tuple[f.Law, Choice | None]:
    """The law by rate and by variance, whichever the sentence says that it is by; and the choice that this settles."""
    *others, last = law.parameters
    if law.name in ("Gamma", "Exponential"):
        by_scale = re.search(r"\bscale\b" + r"|\bmean\b(?! is)" * (law.name == "Exponential"), text)
        if re.search(r"\brate\b|inverse scale", text):
            return law, Choice.SCALES_FOR_RATES
        if by_scale:  # that settles nothing: the next law may well be by its scale too, and not say so
            return f.Law(law.name, (*others, f.Div(f.ONE, last))), None
    if law.name == "Normal" and not has(last, f.Pow):
        if re.search(r"(?<!inverse )\bvariance\b", text):
            return law, Choice.DEVIATION_FOR_VARIANCE
        if re.search(r"standard deviation|\bs\.?d\b", text):
            return f.Law(law.name, (*others, f.Pow(last, f.TWO))), Choice.DEVIATION_FOR_VARIANCE
        if re.search(r"\b(precision|inverse variance)\b", text) and is_plain(last):
            return f.Law(law.name, (*others, f.Pow(last, f.MINUS_ONE))), None
    return law, None


def facts_of_parameters(law: f.Law, statement: Statement) -> Iterator[Fact]:
    for place, parameter in enumerate(law.parameters):
        said: Property = facts.Bounded(low=f.ZERO, low_open=True)
        if not isinstance(parameter, f.Symbol) or law.name == "Uniform" or (law.name, place) == ("Normal", 0):
            continue
        if (law.name, place) == ("Binomial", 0):
            said = facts.Bounded(True, f.ONE)
        elif law.name in ("Bernoulli", "Binomial"):
            said = facts.Bounded(False, f.ZERO, f.ONE, True, True)
        elif parameter.name.is_capital:
            said = facts.HasTraits(("positive definite",))
        yield about(parameter, said, statement)


def _bounds(statement: Statement, mood: Mood, notation: Notation) -> Iterator[Fact]:
    """A bound by numbers says where a name lies. Any other inequality that the text supposes is assumed."""
    signs, sides = statement.signs, [side.texts for side in statement.sides]
    supposed = mood in (Mood.GIVEN, Mood.CASE, Mood.REASON)
    if not signs or not set(signs) <= {*_ORDERS, r"\ne"} or (statement.is_displayed and not supposed):
        return
    if set(signs) <= {">", r"\ge"}:
        signs, sides = [_ORDERS[sign] for sign in reversed(signs)], sides[::-1]
    ends = [listed(side, notation) for side in sides]
    numbers = [len(end) == 1 and not variables_of(end[0]) for end in ends]
    subjects = _names(sides[numbers.index(False)], notation) if numbers.count(False) == 1 else []
    if subjects and set(signs) <= {"<", r"\le"} and numbers in ([True, False], [False, True], [True, False, True]):
        low, high = (
            end[0] if is_number and f.INFINITY not in end[0].walk() else None
            for end, is_number in ((ends[0], numbers[0]), (ends[-1], numbers[-1]))
        )
        bounds = facts.Bounded(False, low, high, bool(low) and signs[0] == "<", bool(high) and signs[-1] == "<")
        yield from (about(symbol, bounds, statement, mood) for symbol in subjects)
    elif supposed and all(len(end) == 1 for end in ends):
        reach = reach_of(statement.sentence, statement.place, mood, statement.sentence.block)
        for sign, left, right in zip(signs, ends, ends[1:], strict=False):
            yield Fact(f.Relation(sign, *left, *right), facts.Holds(), reach=reach, origin=statement.number)


def _numbering(statement: Statement, mood: Mood, notation: Notation) -> Iterator[Fact]:
    """`\\{x_n\\}_{n=1}^N` and `x_1, ..., x_N` say how the family is numbered."""
    for words in (side.texts for side in statement.sides if r"\{" in side.texts[:1] or r"\dots" in side.texts):
        tree = parse(words)
        if tree.kind == "scripted" and tree.children[1].text == "=" and tree.children[2]:
            parts = (tree.children[0].children[0], *tree.children[1].children, tree.children[2])
            head, index, low, high = (resolve(words[part.start : part.end], notation).form for part in parts)
        elif tree.kind == "list" and (members := listed(words, notation))[-2:-1] == [f.DOTS]:
            ends = [script.value for end in (members[0], members[-1]) for script in getattr(end, "scripts", ())]
            if len(ends) != 2 or not is_whole(ends[0]) or not ends[1]:
                continue
            head, index, low, high = _names(words, notation)[0], _ANY_INDEX, ends[0], ends[1]
        else:
            continue
        if isinstance(head, f.Symbol) and is_plain(index) and [script.value for script in head.scripts] == [index]:
            fact = about(head, facts.Numbered((facts.IndexRange(index, low, high),)), statement)
            yield Fact(head, fact.property, fact.source, (index.name,), Force.CURRENT, fact.reach, fact.origin)


_RULES = (
    _membership,
    _maps_and_sets,
    _operator,
    _definiteness,
    _law,
    _law_of_density,
    _moment,
    _bounds,
    _numbering,
    _arguments,
)
