"""What a symbol stands for: a bound name, a definition, a constant, an entry, a member of a family, or a variable."""

from __future__ import annotations

from functools import lru_cache

from derive.context import facts
from derive.context.facts import Force
from derive.elaborate import clues, complex_numbers, dependence, randomness
from derive.elaborate.domains import whole_number
from derive.elaborate.elaborator import Elaborator, elaborates
from derive.elaborate.entries import entry_of_whole, index_of, index_places, index_values, is_given
from derive.elaborate.shapes import is_usual
from derive.elaborate.variables import declared_places, variable
from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.base import Form
from derive.forms.choices import Choice
from derive.forms.errors import ReadingError, Reason, Undeclared
from derive.forms.names import Name
from derive.forms.queries import all_names, find, is_plain, key_of, spell
from derive.terms import INFINITY, ONE, PI, ZERO, Call, E, Filled, Identity, Member, Term, Var, apply, size

_DELTA = f.symbol(r"\delta").name
_P, _Q = f.symbol("p"), f.symbol("q")


@elaborates(f.Symbol)
def symbol(elaborate: Elaborator, form: f.Symbol) -> Term:
    for meaning in (Elaborator.local, Elaborator.defined, _declared, _conjugate, _constant, _unbolded, entry_of_whole):
        if (term := meaning(elaborate, form)) is not None:
            return term
    if not elaborate.infers:
        return _undeclared(elaborate, form)
    if form == _Q and _P in find(f.Symbol, *elaborate.sides) and elaborate.chooses(Choice.COMPLEMENT):
        return elaborate(f.less(f.ONE, _P))
    if form.scripts and not form.name.is_bold:
        elaborate.inference.note(clues.PLAIN_ENTRIES, key_of(form))
    elif form.scripts and elaborate.inference.shows(
        clues.PLAIN_ENTRIES, key_of(plain := f.Symbol(form.name.unbolded, form.scripts))
    ):
        return elaborate(plain)  # the author sets one entry now in bold, now not
    if (
        not form.scripts
        and (bold := _bold_twins(elaborate.sides).get(form.name))
        and elaborate.chooses(Choice.ONE_FONT)
    ):
        return elaborate(bold)
    places = index_places(elaborate, form)
    family = variable(elaborate, form, places)
    indices = index_values(elaborate, form, places)
    if not family.law and (arguments := tuple(map(elaborate, dependence.arguments_of(elaborate, form)))):
        return Call(family.name + f"({', '.join('#' * len(arguments))})", (*indices, *arguments), family.dims)
    found = Member(family, indices) if places else family
    if family.law and elaborate.here.averaging and (points := elaborate.here.averaging.points):
        return Call(family.name.replace("#", "i"), (*points, found), family.dims)
    if family.law:
        has_own_law = not family.law.parameters and family.name == spell(form, places)
        return randomness.with_stated_moments(elaborate, form, found) if has_own_law else found
    return _complex_or_real(elaborate, form, found)


@lru_cache(maxsize=16)
def _bold_twins(sides: tuple[Form, ...]) -> dict[Name, f.Symbol]:
    """A plain letter that only one side has may have lost its bold font."""
    if not any(name.is_bold for name in all_names(sides)):
        return {}
    letters = [list(filter(is_plain, find(f.Symbol, side))) for side in sides]
    twins = {s.name.unbolded: s for side in letters[::-1] for s in side[::-1] if s.name.is_bold}
    shared = set.intersection(*({symbol.name for symbol in side} for side in letters))
    return {name: bold for name, bold in twins.items() if name not in shared | conventions.MAGNITUDES}


def _unbolded(elaborate: Elaborator, form: f.Symbol) -> Term | None:
    twin = _bold_member(elaborate.sides, form) if form.scripts and not form.name.is_bold else None
    return elaborate(twin) if twin and elaborate.chooses(Choice.ONE_FONT) else None


@lru_cache(maxsize=256)
def _bold_member(sides: tuple[Form, ...], plain: f.Symbol) -> f.Symbol | None:
    """The bold x_k that the relation has beside a plain one."""
    if plain.name in conventions.MAGNITUDES or not any(name.is_bold for name in all_names(sides)):
        return None
    members = (symbol for symbol in find(f.Symbol, *sides) if symbol.name.is_bold and symbol.scripts == plain.scripts)
    return next((member for member in members if member.name.unbolded == plain.name), None)


def _complex_or_real(elaborate: Elaborator, form: f.Symbol, term: Var | Member) -> Term:
    return complex_numbers.from_parts(term) if complex_numbers.names_complex(elaborate, form) else term


def _declared(elaborate: Elaborator, form: f.Symbol) -> Term | None:
    if not elaborate.scope.declared:
        return None
    places, declaration = declared_places(elaborate, form), elaborate.scope.declaration(form)
    if places is None or declaration is None:
        return size(form.name.latex) if not form.scripts and form.name in elaborate.scope.sizes else None
    if not places and any(map(elaborate.mentions_index, form.scripts)):
        return None
    if any("ones" in fact.property.traits for fact in elaborate.said(form, facts.HasTraits)):
        return Filled(ONE, tuple(map(elaborate, elaborate.use(declaration).forms)))
    family = variable(elaborate, form, places)
    indices = tuple(index_of(elaborate, form.scripts[place]) for place in places)
    return _complex_or_real(elaborate, form, Member(family, indices) if places else family)


def _conjugate(elaborate: Elaborator, form: f.Symbol) -> Term | None:
    meant = complex_numbers.as_conjugate(elaborate, form)
    return elaborate(meant) if meant else None


def _constant(elaborate: Elaborator, form: f.Symbol) -> Term | None:
    name, scripts = form.name, form.scripts
    if name in elaborate.scope.declared:
        return None
    if complex_numbers.is_unit(elaborate, form):
        return complex_numbers.UNIT
    if name in conventions.NUMBER_SETS and not scripts:
        raise ReadingError(f"{name.latex} is a set", Reason.UNMODELLED)
    if not scripts and name == conventions.INFINITY:
        return INFINITY
    if not scripts and name in (conventions.PI, *conventions.EULER):
        return None if _is_taken(elaborate, form) else PI if name == conventions.PI else E
    if not all(script.value for script in scripts):
        return None
    if name == _DELTA and len(scripts) == 2 and not elaborate.chooses(Choice.UNKNOWN_DELTA):
        elaborate.record.tentative |= scripts[0] == scripts[1] and not elaborate.mentions_index(form)  # a trace
        return apply("delta", *(index_of(elaborate, script) for script in scripts))
    sizes = [part for script in scripts for part in _dimensions(script)]
    if name in conventions.IDENTITIES and len(sizes) <= 2:
        return _identity(elaborate, form, sizes)
    if name in conventions.ONES | conventions.ZEROS and len(sizes) <= 2:
        elaborate.inference.note(clues.MATRICES)
        dims = [whole_number(elaborate, part) for part in sizes] or [elaborate.fitting_size()]
        columns = elaborate.fitting_size() if name in conventions.ZEROS and not sizes else ONE
        filled = Filled(ZERO if name in conventions.ZEROS else ONE, (dims[0], dims[1] if len(dims) > 1 else columns))
        return filled if filled.shape else filled.value
    return None


def _is_taken(elaborate: Elaborator, form: f.Symbol) -> bool:
    """The notes use π or e for something of their own."""
    if not elaborate.infers:
        return form in (elaborate.inference.get(clues.VARYING) or ())
    inference = elaborate.inference
    if form.name == conventions.PI and _is_a_chance(form, elaborate.sides):
        return True
    if inference.shows(clues.RANK, key_of(form)) or inference.shows(clues.NOT_CONSTANT, form.name):
        return True
    given = any(found.force > Force.STALE or found.property.special for found in elaborate.scope.definitions_of(form))
    described = not is_usual(elaborate, form) or any(
        elaborate.said(form, kind) for kind in (facts.Bounded, facts.Shaped)
    )
    if form in (inference.get(clues.VARYING) or ()):
        return True
    return bool(given or described) and not elaborate.chooses(Choice.OTHER_LETTERS)


def _is_a_chance(letter: f.Symbol, sides: tuple[Form, ...]) -> bool:
    """As log(1 - π) shows."""
    return any(logarithm.operand == f.less(f.ONE, letter) for logarithm in find(f.Log, *sides))


def _identity(elaborate: Elaborator, form: f.Symbol, sizes: list[Form]) -> Term | None:
    is_plain_letter = form.name.latex == "I" and elaborate.infers
    is_entry = len(sizes) == 2 and any(map(elaborate.mentions_index, sizes))  # I_i is an indicator, or a current
    if is_plain_letter and not elaborate.inference.shows(clues.MATRICES) and not is_entry:
        return None
    elaborate.inference.note(clues.MATRICES)
    if len(form.scripts) == 2 and sizes[0] != sizes[1]:
        if elaborate.mentions_index(form):
            return apply("delta", *map(elaborate, sizes))
        return Identity(whole_number(elaborate, f.product(sizes)))
    is_sized = sizes and not elaborate.mentions_index(form)  # under a sum over i, I_i is that of the ith block
    return Identity(whole_number(elaborate, sizes[0]) if is_sized else elaborate.fitting_size())


def _dimensions(script: f.Script) -> list[Form]:
    if isinstance(script.value, f.Mul) and any(isinstance(part, f.Times) for part in script.value.factors):
        return [part for part in script.value.factors if not isinstance(part, f.Times)]
    return [script.value] if script.value else []


def _undeclared(elaborate: Elaborator, form: f.Symbol) -> Term:
    match form.scripts:
        case (*others, f.Script(_, Form() as exponent, True) as last):  # x^{(n)} of a plain x is a power
            base = f.Symbol(form.name, tuple(others))
            if is_given(elaborate, base) and not elaborate.mentions_index(last):
                return elaborate(f.Pow(base, exponent))
        case (f.Script(first, Form() as a, False), f.Script(second, Form() as b, False)) if first.isdigit():
            text = first + second  # x_{2n}, x_{10}
            joined = f.Symbol(form.name, (f.Script(text, f.Number(text) if text.isdigit() else f.Mul((a, b))),))
            if is_given(elaborate, joined):
                return elaborate(joined)
    if form.name.is_word:
        raise ReadingError(f"{form.name.latex} is not a name that derive knows")
    raise Undeclared(spell(form), elaborate.here.averaging is not None)
