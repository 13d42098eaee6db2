"""Definitions that authors rarely write down. They are readings to try, and a verdict that uses one says so."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TypeGuard

from derive.context import facts
from derive.context.facts import Fact, FactSource
from derive.context.matching import Definition, bind, by_moments
from derive.context.recurrences import with_index
from derive.context.scope import Scope
from derive.elaborate.bases import unit_vectors
from derive.elaborate.dependence import implicit_slopes
from derive.elaborate.events import complements, independent_events
from derive.elaborate.lags import is_backward
from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.base import Form
from derive.forms.names import PRIME, Accent, Name
from derive.forms.notation.measures import PLACEHOLDER
from derive.forms.queries import (
    all_names,
    find,
    has,
    head_symbol,
    is_matrix_like,
    is_plain,
    label_of,
    names_in,
    spell,
    variables_of,
)

_COORDINATES = {f.symbol(letter) for letter in "xyz"}
_MUTUAL = ([f.Separator.SEMICOLON], [f.Separator.SEMICOLON, f.Separator.BAR])
_COUNTS = {f.symbol("n").name, f.symbol("N").name}
_DENSITY_LETTERS, _TIME = "pqPQ", f.symbol("t")


def customary_definitions(scope: Scope, sides: Sequence[Form]) -> list[Definition]:
    """But for a name that the text defines, or calls something else."""
    symbols = list(dict.fromkeys(find(f.Symbol, *sides)))
    found = (
        *_sample_means(scope, sides, symbols),
        *_moments(scope, sides, symbols),
        *_spreads_by_moments(scope, sides),
        *_block_transposes(symbols),
        *_differences(scope, symbols),
        *complements(scope, sides),
        *independent_events(scope, sides),
        *_densities_of_distributions(sides),
        *_densities_of_laws(scope, sides),
        *_information(sides),
        *_rates(scope, sides, symbols),
        *_implicit_slopes(scope, sides),
        *_gradients(scope, sides),
        *_laplacians(scope, sides),
        *unit_vectors(sides),
        *_errors_of_estimators(sides),
        *_design_matrix(scope, sides, symbols),
    )
    other = {fact.subject for fact in scope.of_kind(facts.Described) if not fact.property.as_usual}
    other |= {fact.subject for fact in scope.of_kind(facts.Unmodelled)}
    laws = (fact.property for fact in scope.known if isinstance(fact.property, facts.Random | facts.HasMoment))
    # Nothing else gives a vector its stated covariance.
    laws = (
        law
        for law in laws
        if not (
            isinstance(law, facts.HasMoment) and conventions.COVARIANCE in {name.bare for name in names_in(law.value)}
        )
    )
    other |= {symbol for law in laws for symbol in find(f.Symbol, *law.forms)}  # it is the parameter of a stated law
    return [definition for definition in dict.fromkeys(found) if definition.subject not in other]


def _custom(head: Form, value: Form, meaning: str) -> Definition:
    symbol = head_symbol(head)
    assert symbol
    return Fact(head, facts.Equals(value, in_words=f"{spell(symbol)} is {meaning}"), FactSource.CONVENTION)


def _sample_means(scope: Scope, sides: Sequence[Form], symbols: list[f.Symbol]) -> Iterator[Definition]:
    """x̄ is the mean of the x_i that a sum nearby runs over, or that the text lists."""
    samples = [total for total in find(f.Product, *sides) if not isinstance(total.body, f.Symbol)]  # as a likelihood is
    totals: list[f.Binder] = [*find(f.Sum, *sides), *samples]
    runs = [(total.variable, total.low, total.high, total.body) for total in totals]
    if not any(total.low or total.region for total in totals) and all_names(sides).isdisjoint(_COUNTS):
        yield from _means_without_limits(find(f.Sum, *sides), symbols)
    for fact in scope.of_kind(facts.Numbered):
        runs += [(*fact.property.ranges[0], fact.subject)] if fact.subject and fact.force > facts.Force.STALE else []
    for mean in (symbol for symbol in symbols if symbol.name.accents[:1] == (Accent.BAR,)):
        for index, low, high, body in runs:
            letter = mean.name.without(Accent.BAR)
            members = [
                s
                for s in find(f.Symbol, body)
                if s.name == letter and [script.value for script in s.scripts] == [index]
            ]
            if members and low == f.ONE and high and [script.value for script in mean.scripts] in ([], [high]):
                yield _custom(
                    mean, f.Div(f.Sum(index, members[0], low, high), high), f"the mean of the {spell(members[0])}"
                )
                break


def _means_without_limits(totals: Sequence[f.Sum], symbols: list[f.Symbol]) -> Iterator[Definition]:
    """Where nothing names the size of the sample, it is the sum of 1 over it."""
    for mean in (symbol for symbol in symbols if is_plain(symbol) and symbol.name.accents[:1] == (Accent.BAR,)):
        for total in totals:
            own = (one for one in find(f.Symbol, total.body) if one.name == mean.name.without(Accent.BAR))
            if member := next((one for one in own if [s.value for s in one.scripts] == [total.variable]), None):
                value = f.Div(replace(total, body=member), replace(total, body=f.ONE))
                yield _custom(mean, value, f"the mean of the {spell(member)}")
                break


def _moments(scope: Scope, sides: Sequence[Form], symbols: list[f.Symbol]) -> Iterator[Definition]:
    """μ is E[X] and σ² is Var(X), for the X that a subscript names or that alone stands in an expectation."""
    averages: list[f.Expect | f.Covariance] = [*find(f.Expect, *sides), *find(f.Covariance, *sides)]
    inside = list(dict.fromkeys(find(f.Symbol, *(average for average in averages if not average.given))))
    capitals = [symbol for symbol in inside if symbol.name.is_capital and len(symbol.name.letter) == 1]
    random = [symbol for symbol in inside if scope.about(symbol, facts.HasMoment)] or capitals
    random = random or [symbol for symbol in inside if symbol.name.letter in ("x", "y", "z")]
    for symbol in (symbol for symbol in symbols if not symbol.name.accents):
        label = "".join(script.text for script in symbol.scripts).lower()
        owners = [owner for owner in random if not label or _tag(owner, random) == label]
        if len(random) == 2 and label in ("", "".join(_tag(owner, random) for owner in random)):
            yield from _joint_moment(symbol, *random)
        if len(owners) != 1 or (owners[0].name.accents and symbol.name.bare != conventions.MEAN):
            continue  # the σ beside Var(X̄) is that of X
        owner, spread = spell(owners[0]), f.Covariance(owners[0], owners[0])
        if symbol.name.bare == conventions.MEAN:
            custom = _custom(symbol, f.Expect(owners[0]), f"the mean of {owner}")
        elif symbol.name.bare == conventions.COVARIANCE:
            custom = _custom(symbol, spread, f"the covariance of {owner}")
        elif symbol.name.bare in conventions.SCALES:
            custom = _custom(symbol, f.apply("sqrt", spread), f"the standard deviation of {owner}")
        else:
            continue
        # After Y = X + ε, a bare σ may as well belong to ε.
        is_built = not label and any(found.subject == owners[0] for found in scope.definitions)
        yield replace(custom, force=facts.Force.STALE) if is_built else custom


def _tag(owner: f.Symbol, random: Sequence[f.Symbol]) -> str:
    """What stands below its σ: x for X beside Y, and a for R_A beside R_B."""
    has_twin = any(other.name == owner.name and other != owner for other in random)
    is_labelled = has_twin and all_names(owner.scripts).isdisjoint(conventions.INDICES)
    return ("".join(script.text for script in owner.scripts) if is_labelled else owner.name.letter).lower()


def _spreads_by_moments(scope: Scope, sides: Sequence[Form]) -> Iterator[Definition]:
    stated = {found.subject for found in scope.definitions}
    for spread in dict.fromkeys(find(f.Covariance, *sides)):
        if (value := by_moments(spread)).children[0] in stated:
            yield Fact(spread, facts.Equals(value), FactSource.CONVENTION)


def _joint_moment(symbol: f.Symbol, x: f.Symbol, y: f.Symbol) -> Iterator[Definition]:
    both = f"{spell(x)} and {spell(y)}"
    if symbol.name in conventions.SCALES and symbol.scripts:
        yield _custom(symbol, f.Covariance(x, y), f"the covariance of {both}")
    elif symbol.name.latex == r"\rho":
        spread = f.apply("sqrt", f.Mul((f.Covariance(x, x), f.Covariance(y, y))))
        yield _custom(symbol, f.Div(f.Covariance(x, y), spread), f"the correlation of {both}")


def _densities_of_distributions(sides: Sequence[Form]) -> Iterator[Definition]:
    """f_X is the slope of F_X, where the relation differentiates that."""
    slopes = [*find(f.Derivative, *sides), *find(f.Slope, *sides)]
    distributions = {call.function for call in find(f.Call, *slopes) if call.function.name.latex == "F"}
    for call in dict.fromkeys(find(f.Call, *sides)):
        whole = f.Symbol(call.function.name.with_letter("F"), call.function.scripts)
        if (
            call.function.name.latex == "f"
            and call.function.scripts
            and whole in distributions
            and not call.arguments[1:]
        ):
            yield _custom(call, f.Slope(f.Call(whole, call.arguments)), f"the derivative of {spell(whole)}")


def _densities_of_laws(scope: Scope, sides: Sequence[Form]) -> Iterator[Definition]:
    """p(y | θ) after `y ~ law(θ)`. It is not p(y), if θ has a law too; nor is p(θ | y) the prior."""
    for call in dict.fromkeys(find(f.Call, *sides)):
        outcome, conditions = call.arguments[0], all_names(call.arguments[1:])
        if call.function != f.symbol("p") or len(call.outcomes) > 1 or not isinstance(outcome, f.Symbol):
            continue
        for fact in scope.about(outcome, facts.Random):
            law, given = fact.property.law, frozenset(fact.property.given)
            if not law or fact.subject != outcome or fact.force < facts.Force.CURRENT:
                continue
            random = {symbol.name for symbol in find(f.Symbol, law) if scope.about(symbol, facts.Random)}
            is_stated = any(bind(found, call) is not None for found in scope.definitions)
            if given | random <= conditions <= given | names_in(law) and not is_stated:
                yield replace(_custom(call, f.Density(law, outcome), "the density of a stated law"), origin=fact.origin)
                break


def _errors_of_estimators(sides: Sequence[Form]) -> Iterator[Definition]:
    for call in dict.fromkeys(find(f.Call, *sides)):
        match call.function.name.letter.lower(), call.arguments:
            case "bias" | "mse" as word, (f.Symbol(name, scripts) as estimator,) if Accent.HAT in name.accents:
                truth = f.Symbol(name.without(Accent.HAT), scripts)
                bias, square = f.less(f.Expect(estimator), truth), f.Expect(f.Pow(f.less(estimator, truth), f.TWO))
                yield _custom(call, *((bias, "the bias") if word == "bias" else (square, "the mean squared error")))


def _design_matrix(scope: Scope, sides: Sequence[Form], symbols: list[f.Symbol]) -> Iterator[Definition]:
    """X has the vectors x_i for its rows. Some notes take them for its columns, so no alarm rests on this."""
    matrices = [symbol for symbol in symbols if is_plain(symbol) and symbol.name.unbolded.latex == "X"]
    for total in find(f.Sum, *sides) if matrices and not any(has(side, f.Expect) for side in sides) else ():
        vectors = (found.operand for found in find(f.Transpose, total.body))
        members = [s for s in (*vectors, *(s for s in symbols if s.name.is_bold)) if _is_member(s, total.variable)]
        if members and total.low == f.ONE and all(found.subject != matrices[0] for found in scope.definitions):
            rows = f.Table((f.Stack(total.variable, f.Transpose(members[0]), total.low, total.high),))
            yield replace(_custom(matrices[0], rows, "the matrix whose rows are the x_i"), force=facts.Force.STALE)
            return


def _is_member(form: Form, index: Form) -> bool:
    return isinstance(form, f.Symbol) and form.name.unbolded.latex == "x" and [s.value for s in form.scripts] == [index]


def _block_transposes(symbols: list[f.Symbol]) -> Iterator[Definition]:
    for block in symbols:
        if block.name.bare in (conventions.COVARIANCE, *conventions.PRECISIONS) and len(block.scripts) == 2:
            mirror = f.Symbol(block.name, block.scripts[::-1])
            if block.scripts[0].text > block.scripts[1].text and mirror in symbols:
                yield _custom(block, f.Transpose(mirror), f"the transpose of {spell(mirror)}")


def _differences(scope: Scope, symbols: list[f.Symbol]) -> Iterator[Definition]:
    """Δy_t beside y_{t-1}. Some take it forwards, so no alarm rests on this."""
    for change in (symbol for symbol in symbols if symbol.name.letter.startswith(r"\Delta ")):
        now = f.Symbol(change.name.with_letter(change.name.letter.partition(" ")[2]), change.scripts)
        before = with_index(now, _TIME, f.less(_TIME, f.ONE))
        if before != now and any(symbol.name == now.name for symbol in symbols) and is_backward(scope):
            yield replace(_custom(change, f.less(now, before), "the change since t - 1"), force=facts.Force.STALE)


def _rates(scope: Scope, sides: Sequence[Form], symbols: list[f.Symbol]) -> Iterator[Definition]:
    """ẋ, y' and u_x, where the relation differentiates by that variable, or the name is defined in terms of it."""
    by = {place for found in find(f.Derivative, *sides) for place in found.by if is_plain(place)}
    for symbol in symbols:
        name, order = f.Symbol(symbol.name.undifferentiated, symbol.scripts), symbol.name.order
        values = (found.property.value for found in scope.definitions if found.subject == name)
        known = by or {
            part for part in find(f.Symbol, *values) if part.name in conventions.VARIABLES and is_plain(part)
        }
        known = known if PRIME in symbol.name.labels else known & {_TIME}
        letters = tuple(script.value for script in symbol.scripts)
        if order and len(known) == 1 and name not in known:
            value = f.Derivative(name, (*known,) * order, partial=False)
            yield _custom(symbol, value, f"a derivative by {spell(next(iter(known)))}")
        elif order == 1 and PRIME not in symbol.name.labels:
            yield from _by_coordinates(scope, symbol, symbols)
        elif letters and by.issuperset(letters) and symbol.name in conventions.FIELDS:
            yield _custom(symbol, f.Derivative(f.Symbol(symbol.name), letters), "a partial derivative")
        elif letters and (function := _defined_function(scope, symbol.name)) and {*letters} <= {*function.arguments}:
            yield _custom(symbol, f.Derivative(function, letters), "a partial derivative")


def _defined_function(scope: Scope, letter: Name) -> f.Call | None:
    """Of several variables."""
    calls = (found.subject for found in scope.definitions if isinstance(found.subject, f.Call))
    return next((call for call in calls if call.function == f.Symbol(letter) and call.arguments[1:]), None)


def _by_coordinates(scope: Scope, dotted: f.Symbol, symbols: list[f.Symbol]) -> Iterator[Definition]:
    """ẋ after `x = l cos θ`, by the chain rule. With r for l, we could not tell a constant from a lost term."""
    rates = (rate for rate in symbols if rate.name.order == 1 and PRIME not in rate.name.labels)
    moving: dict[Form | None, Form] = {f.Symbol(rate.name.undifferentiated, rate.scripts): rate for rate in rates}
    formula = next((found.property.value for found in scope.definitions if moving.get(found.subject) == dotted), None)
    if not formula or is_matrix_like(formula):
        return
    own = list(dict.fromkeys(find(f.Symbol, formula)))
    terms = [f.Mul((f.Derivative(formula, (part,)), moving[part])) for part in own if part in moving]
    fixed = [part for part in own if part not in moving]
    if terms and all(part.name in conventions.RIGID and not scope.about(part, facts.Varies) for part in fixed):
        proviso = f", with {', '.join(map(spell, fixed))} constant" * bool(fixed)
        yield _custom(dotted, f.added(terms), "a derivative by time" + proviso)


def _implicit_slopes(scope: Scope, sides: Sequence[Form]) -> Iterator[Definition]:
    """Only where F is held constant. If it depends on x through y alone, the same quotient has no minus."""
    for slope, value in implicit_slopes(tuple(sides[:2])).items():
        level = find(f.Derivative, value)[0].body
        constants = (found.subject for found in scope.definitions if not variables_of(found.property.value))
        fixed = {head_symbol(subject) or subject for subject in constants if subject}
        if scope.speaks_of(facts.Topic.LEVEL_SETS) or (head_symbol(level) or level) in fixed:
            said = facts.Equals(value, in_words=f"{label_of(level)} is held constant")
            yield Fact(slope, said, FactSource.CONVENTION)


def _laplacians(scope: Scope, sides: Sequence[Form]) -> Iterator[Definition]:
    """∇²φ of a function of the coordinates, where no matrix shows that the Hessian is meant."""
    if not (uses := [use for use in find(f.Derivative, *sides[:2]) if use.by == (None, None)]):
        return
    is_hessian = scope.speaks_of(facts.Topic.SYMMETRY) or any(has(side, f.Det, f.Norm, f.Bars) for side in sides[:2])
    for use in () if is_hessian or any(map(is_matrix_like, sides[:2])) else uses:
        function = head_symbol(use.body)
        head = _defined_function(scope, function.name) if function else None
        if head and use.body in (head, head.function) and {*head.arguments} <= _COORDINATES:
            total = f.Add(tuple(f.Derivative(head, (by, by)) for by in head.arguments))
            yield Fact(use, facts.Equals(total, in_words="∇² is the Laplacian"), FactSource.CONVENTION)


def _gradients(scope: Scope, sides: Sequence[Form]) -> Iterator[Definition]:
    """∇f and ∇²f of a function of several numbers, where the relation lists their entries."""
    uses = [(use, use.body, len(use.by)) for use in find(f.Derivative, *sides) if not any(use.by)]
    slopes: list[tuple[Form, Form, int]] = [(use, use.call, use.order) for use in find(f.Slope, *sides)]
    for use, function, order in (*uses, *slopes) if any(has(side, f.Table) for side in sides[:2]) else ():
        heads = (found.subject for found in scope.definitions if isinstance(found.subject, f.Call))
        head = next((head for head in heads if function in (head, head.function) and head.arguments[1:]), None)
        if head and order <= 2 and all(isinstance(by, f.Symbol) and not by.name.is_bold for by in head.arguments):
            rows = ([(by,)] if order == 1 else [(by, again) for again in head.arguments] for by in head.arguments)
            table = f.Table(tuple(f.Row(tuple(f.Derivative(head, by) for by in row)) for row in rows))
            meaning = f"∇ lists the derivatives of {spell(head.function)} by its arguments"
            yield Fact(use, facts.Equals(table, in_words=meaning), FactSource.CONVENTION)


def _information(sides: Sequence[Form]) -> Iterator[Definition]:
    """Entropy, mutual information and Kullback-Leibler divergence, as the sums or integrals that they abbreviate."""
    under_density = any(average.measure for average in find(f.Expect, *sides))
    binder = f.Integral if under_density or find(f.Integral, *sides) else f.Sum
    for call in dict.fromkeys(find(f.Call, *sides)):
        name, arguments, separators = call.function.name, call.arguments, call.separators
        variables = list(filter(_is_random_name, arguments))
        says_kl = "KL" in "".join(filter(str.isupper, spell(call.function)))
        says_kl |= spell(call.function) == "D" and all(is_plain(law) and law.name.latex in "pq" for law in arguments)
        if says_kl and separators == (f.Separator.DOUBLE_BAR,) and (value := _divergence(*arguments, binder=binder)):
            yield _custom(call, value, "the Kullback-Leibler divergence")
        elif name.letter == "H" and not call.function.scripts and (law := _whole_law(arguments, sides)):
            yield _custom(call, f.Neg(_over(law.outcomes, f.Mul((law, f.Log(law))), binder)), "the entropy")
        elif len(variables) < len(arguments) or call.function.scripts:
            continue
        elif name.letter == "H" or name.latex == r"\mathrm{h}":
            yield _custom(
                call, _entropy(variables, separators, binder if name.letter == "H" else f.Integral), "the entropy"
            )
        elif name.letter == "I" and (value := _mutual_information(variables, separators, binder)):
            yield _custom(call, value, "the mutual information")


def _is_random_name(form: Form) -> TypeGuard[f.Symbol]:
    """X or X_1. The P of H(P) is a law."""
    letter = form.name.latex if isinstance(form, f.Symbol) else ""
    is_capital = len(letter) == 1 and letter.isupper() and letter not in _DENSITY_LETTERS
    return is_capital and all(not script.raised for script in form.children if isinstance(script, f.Script))


def _mutual_information(
    variables: Sequence[f.Symbol], separators: tuple[f.Separator, ...], binder: type[f.Binder]
) -> Form | None:
    """I(A; B | C) is H(A, C) + H(B, C) - H(A, B, C) - H(C), where each letter may be a list."""
    marks = (f.Separator.SEMICOLON,) if separators == (f.Separator.COMMA,) else separators
    if [mark for mark in marks if mark is not f.Separator.COMMA] not in _MUTUAL:
        return None
    middle = marks.index(f.Separator.SEMICOLON) + 1
    end = marks.index(f.Separator.BAR) + 1 if f.Separator.BAR in marks else len(variables)
    first, second, given = variables[:middle], variables[middle:end], variables[end:]

    def joint(*names: f.Symbol) -> Form:
        distinct = list(dict.fromkeys(names))
        return _entropy(distinct, (f.Separator.COMMA,) * (len(distinct) - 1), binder) if names else f.ZERO

    return f.Add((joint(*first, *given), joint(*second, *given), f.Neg(joint(*variables)), f.Neg(joint(*given))))


def _whole_law(arguments: Sequence[Form], sides: Sequence[Form]) -> f.Call | None:
    """The density in `H(q(z))`, and for `H(π(· | s))` the π(a | s) that the relation has."""
    law = arguments[0]
    if (
        arguments[1:]
        or not isinstance(law, f.Call)
        or law.function.name not in (*conventions.PROBABILITIES, conventions.PI)
    ):
        return None
    if law.arguments[0] != PLACEHOLDER:
        is_bound = any(binder.variable in law.outcomes for binder in find(f.Binder, *sides))
        is_averaged = any(average.measure for average in find(f.Expect, *sides))
        return law if all(map(is_plain, law.outcomes)) and (is_bound or is_averaged) else None  # else H(p) is binary
    calls = (call for call in find(f.Call, *sides) if call != law and is_plain(call.arguments[0]))
    return next(
        (call for call in calls if (call.function, call.arguments[1:]) == (law.function, law.arguments[1:])), None
    )


def _over(values: Sequence[Form], body: Form, binder: type[f.Binder]) -> Form:
    for value in reversed(values):
        body = binder(value, body)
    return body


def _entropy(variables: Sequence[f.Symbol], separators: tuple[f.Separator, ...], binder: type[f.Binder]) -> Form:
    values = tuple(replace(variable, name=f.symbol(variable.name.latex.lower()).name) for variable in variables)
    joint = f.Call(f.symbol("p"), values, (f.Separator.COMMA,) * len(separators))
    return f.Neg(_over(values, f.Mul((joint, f.Log(f.Call(f.symbol("p"), values, separators)))), binder))


def _divergence(*laws: Form, binder: type[f.Binder]) -> Form | None:
    letters = [law.name.latex.lower() for law in laws if is_plain(law) and law.name.latex in _DENSITY_LETTERS]
    first, second = (f.Call(f.symbol(letter), (f.symbol("x"),)) for letter in letters) if len(letters) == 2 else laws
    if not isinstance(first, f.Call) or not isinstance(second, f.Call) or first.arguments[0] != second.arguments[0]:
        return None
    body = f.Mul((first, f.Log(f.Div(first, second))))
    return _over(first.outcomes, body, binder) if all(isinstance(one, f.Symbol) for one in first.outcomes) else None
