"""The densities p(· | ·) of one joint law."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from derive.context import facts
from derive.elaborate import dependence
from derive.elaborate.elaborator import Elaborator
from derive.elaborate.entries import index_places
from derive.elaborate.inference import Clue
from derive.elaborate.measures import EXHAUSTS, Measure, Partition
from derive.elaborate.randomness import are_all_independent
from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.base import Form
from derive.forms.choices import Choice
from derive.forms.notation.positions import linear, shifted
from derive.forms.queries import all_names, find, has, is_plain, label_of, spell, subject_of
from derive.syntax.vocabulary import GREEK
from derive.terms import ONE, ZERO, Call, Member, Num, Term, Var, div, mul

_MAX_SUMMED = 3
_SUMMED = Clue[Measure | Partition]("by joint law and variable: what the relation sums that variable over")
_SUMMED_VARIABLES = Clue[frozenset[str]]("by joint law: the variables that are summed over")
_F = f.symbol("f")
_LAWS = conventions.PROBABILITIES | conventions.DENSITIES


def joint(elaborate: Elaborator, form: f.Call) -> Term | None:
    """p(a | b) is J(a, b) / J(b), for positive functions J that agree on the variables which the relation sums over."""
    function, inference, owners = form.function, elaborate.inference, _owners(elaborate, form)
    if not (law := function.name.latex if owners else _law(elaborate, form)):
        return None
    # A subscript that varies is one more condition.
    parameters = [s.value for s in function.scripts if s.value and not owners and dependence.varies(elaborate, s)]
    outcomes, conditions = (
        [piece for part in parts for piece in _pieces(elaborate, part)]
        for parts in (form.outcomes, (*form.arguments[len(form.outcomes) :], *parameters))
    )
    arguments = (*outcomes, *conditions)
    roles = owners or [_role(elaborate, argument) for argument in arguments]
    if len(set(roles)) != len(arguments) or "" in roles:
        return None
    shown = [part.right if isinstance(part, f.Relation) and part.sign == "=" else part for part in arguments]
    values = dict(zip(roles, elaborate.as_arguments(shown), strict=True))
    for (role, value), written in zip(values.items(), shown, strict=True):
        if measure := inference.peek(EXHAUSTS, value) or (roles[1:] and _partition(elaborate, written, value)):
            inference.learn(_SUMMED, (law, role), measure)
            inference.collect(_SUMMED_VARIABLES, law, role)
    summed = sorted(inference.get(_SUMMED_VARIABLES, law) or ())[:_MAX_SUMMED]
    elaborate.record.guessed.add(law)
    elaborate.record.notes[f"the densities {law} come from one joint law"] = None
    given = {role: values[role] for role in roles[len(outcomes) :]}
    return div(_marginal(elaborate, law, summed, values), _marginal(elaborate, law, summed, given))


def _owners(elaborate: Elaborator, form: f.Call) -> list[str]:
    """The x and y of `f_{X|Y}(a | b)`. Beside such a density, `f_θ(θ)` is one too."""
    letters = [script.letter for script in form.function.scripts if script.value]
    named = [
        letter.latex.lower()
        for letter in letters
        if letter and (letter.is_capital or f.Symbol(letter) in form.arguments)
    ]
    is_density = form.function.name in conventions.DENSITIES and len(named) == len(letters) == len(form.arguments)
    if not is_density or not named:
        return []
    alike = (
        call.function for call in (form, *find(f.Call, *elaborate.sides)) if call.function.name == form.function.name
    )
    return named if any(script.letter and script.letter.is_capital for one in alike for script in one.scripts) else []


def is_policy(form: f.Call) -> bool:
    """π(a | s), but not the posterior π(θ | x)."""
    first = subject_of(form.arguments[0])
    is_action = first is not None and first.name.letter in ("a", "b", "u", "A")
    return form.function.name == conventions.PI and is_action and form.separators[:1] == (f.Separator.BAR,)


def _law(elaborate: Elaborator, form: f.Call) -> str | None:
    """P, Pr and p are one law. So are f and the π of a parameter, where the relation has conditions."""
    function, first = form.function, subject_of(form.arguments[0])
    if function.name in conventions.PROBABILITIES and not any(map(elaborate.local, function.walk())):
        return spell(function) if function.scripts or function.name.latex == "q" else "p"
    if function.name.with_labels() in conventions.PROBABILITIES and function.name.labels == ("*",):
        return spell(function) if f.Separator.BAR in form.separators else None  # p*(x) may not be normalised
    if is_policy(form):
        is_summed = any(binder.variable == form.arguments[0] for binder in find(f.Binder, *elaborate.sides))
        return spell(function) if is_summed and not any(map(elaborate.local, function.walk())) else None
    is_prior = function == f.Symbol(conventions.PI) and first is not None and first.name.letter in GREEK
    if function != _F and not is_prior:
        return None
    conditional = {call.function for call in find(f.Call, *elaborate.sides) if f.Separator.BAR in call.separators}
    return "p" if function in conditional or (is_prior and conditional) else None


def _stretch(part: Form) -> tuple[object, Form, Form] | None:
    """The letter and the ends of `x_{1:t}`, of `x_1, ..., x_t`, or of a single `x_t`."""
    match part:
        case f.Symbol(name, (f.Script(_, Form() as low), f.Script(":"), f.Script(_, Form() as high))):
            return name, low, high
        case f.Stack(index, f.Symbol(name, (script,)), Form() as low, Form() as high) if script.value == index:
            return name, low, high
        case f.Symbol(name, (f.Script(_, Form() as place),)):
            return name, place, place
    return None


def _pieces(elaborate: Elaborator, part: Form) -> Sequence[Form]:
    """`x_{1:t}` is `x_{1:t-1}, x_t`, where the relation has those two."""
    if not (whole := _stretch(part)) or whole[1] == whole[2]:
        return (part,)
    arguments = (argument for call in find(f.Call, *elaborate.sides) for argument in call.arguments)
    others = {argument: found for argument in arguments if (found := _stretch(argument)) and found[0] == whole[0]}
    for first, (_, low, middle) in others.items():
        for second, (_, following, high) in others.items():
            if (low, high) == whole[1:] and linear(shifted(middle, 1)) == linear(following):
                return first, second
    return (part,)


def _partition(elaborate: Elaborator, written: Form, value: Term) -> Partition | None:
    """In `\\sum_k p(x \\mid z = k) p(z = k)`. The x_i are data, and no cases."""
    counter = value.indices[0] if isinstance(value, Member) and len(value.indices) == 1 else value
    if not isinstance(written, f.Symbol) or not isinstance(counter, Var) or counter not in elaborate.limits:
        return None
    low, high = elaborate.limits[counter]
    is_whole = low in (ZERO, ONE) and (is_plain(written) or written.name.bare not in conventions.DATA)
    is_count = not high.children and not isinstance(high, Num) and not _is_own_case(elaborate, written, high)
    if is_whole and is_count and elaborate.chooses(Choice.PARTITION):
        return Partition(counter, value, low, high)
    return None


def _is_own_case(elaborate: Elaborator, case: f.Symbol, limit: Term) -> bool:
    """Beside P(A_i | B), a sum of the A_j that ends at i leaves out the later cases."""
    members = (symbol for symbol in find(f.Symbol, *elaborate.sides) if symbol.name == case.name)
    letters = {script.letter for member in members for script in member.scripts} & conventions.SURE_INDICES
    return isinstance(limit, Var) and any(letter.latex == limit.name for letter in letters if letter)


def _role(elaborate: Elaborator, argument: Form) -> str:
    """Which variable of the joint law an argument gives the value of."""
    symbol = subject_of(argument)
    symbol = subject_of(elaborate.here.arguments[symbol]) if symbol and symbol in elaborate.here.arguments else symbol
    if symbol is None:  # an event such as X + Y = n or Y > 0 is named by its left side
        if not isinstance(argument, f.Relation) or has(argument.left, f.Apply, f.Binder, f.Opaque, f.Call):
            return ""
        names = find(f.Symbol, argument.left)
        has_value = any(elaborate.local(name) or elaborate.definition_of(name) for name in names)
        are_random = bool(names) and all(name.name.is_capital and not name.scripts for name in names)
        return f"{label_of(argument.left)} {argument.sign}" if are_random and not has_value else ""
    if isinstance(argument, f.Stack):
        return spell(symbol, range(len(symbol.scripts))) + r"\dots"
    role = spell(symbol, index_places(elaborate, symbol))
    return role.lower() if isinstance(argument, f.Relation) and len(symbol.name.latex) == 1 else role


def _marginal(elaborate: Elaborator, law: str, summed: list[str], values: dict[str, Term]) -> Term:
    def at(role: str, point: Term) -> Term:
        return _marginal(elaborate, law, summed, {**values, role: point})

    for role in summed:
        if role not in values and (measure := elaborate.inference.get(_SUMMED, (law, role))):
            return measure.total(elaborate, partial(at, role))
    roles = sorted(values)
    groups = [[role] for role in roles] if roles[1:] and _factorises(elaborate) else [roles]
    return mul(*(_density(law, group, values) for group in groups)) if roles else ONE


def _density(law: str, roles: list[str], values: dict[str, Term]) -> Term:
    label = f"{law}_{{{', '.join(roles).replace('#', 'i')}}}"
    return Call(label, tuple(values[role] for role in roles), positive=True)


def _factorises(elaborate: Elaborator) -> bool:
    """Each argument of the relation's densities is about one variable, and the text calls them independent."""
    if not elaborate.scope.of_kind(facts.Independent):
        return False
    calls = (call for call in find(f.Call, *elaborate.sides) if call.function.name in _LAWS)
    arguments = [argument for call in calls for argument in call.arguments]
    subjects = [subject_of(argument) for argument in arguments]
    values = all_names(argument.right for argument in arguments if isinstance(argument, f.Relation))
    if not all(map(is_plain, subjects)) or any(name.is_capital for name in values):
        return False
    return are_all_independent(elaborate, {symbol.name.latex.lower() for symbol in filter(None, subjects)})
