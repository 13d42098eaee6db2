"""The variable that a symbol names: as a directive declares it, or as the text, its use and convention suggest."""

from __future__ import annotations

from dataclasses import replace

from derive.context import facts
from derive.context.facts import Force
from derive.context.matching import index_places
from derive.elaborate import clues, randomness
from derive.elaborate.domains import stated_domain, unstated_domain, whole_number
from derive.elaborate.elaborator import Elaborator, Surroundings
from derive.elaborate.laws import law_of, normal_shape
from derive.elaborate.shapes import guessed_shape, is_covariance, shape_key
from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.base import Form
from derive.forms.choices import Choice
from derive.forms.errors import ReadingError
from derive.forms.queries import find, is_plain, key_of, spell
from derive.terms import (
    LAWS,
    ONE,
    REALS,
    Law,
    Num,
    Range,
    Shape,
    Term,
    Var,
    index,
    matrix_shape,
    same_size,
    shape_of_law,
)
from derive.terms.shapes import require_same


def declared_places(elaborate: Elaborator, symbol: f.Symbol) -> tuple[int, ...] | None:
    """If a directive declares the symbol, the places of its scripts that are indices."""
    declaration = elaborate.scope.declaration(symbol)
    return index_places(declaration, symbol) if declaration else None


def variable(elaborate: Elaborator, symbol: f.Symbol, places: tuple[int, ...] = ()) -> Var:
    """With the `places` of its indices, the family."""
    spelling, declaration = spell(symbol, places), elaborate.scope.declaration(symbol)
    measure = "" if declaration else randomness.measure_of(elaborate, symbol)
    label = rf"{{{spelling}}}^{{[{measure}]}}" if measure else spelling  # under another measure it is another variable
    elaborate.record.spellings[label] = spelling
    if label not in elaborate.variables:
        elaborate.variables[label] = None
        with elaborate.within(Surroundings(unfolding=elaborate.here.unfolding, in_call=True)):
            if declaration:
                made = _declared(elaborate, symbol, declaration, label)
            else:
                made = _guessed(elaborate, symbol, label, places, is_reweighted=bool(measure))
        elaborate.variables[label] = made
    if (found := elaborate.variables[label]) is None:
        raise ReadingError(f"the declaration of {label} rests on itself")
    if found.dims and not symbol.scripts:
        elaborate.inference.learn(clues.WHOLE, symbol.name.unbolded, symbol.name)
    return found


def _declared(elaborate: Elaborator, symbol: f.Symbol, declaration: facts.Fact[facts.Shaped], label: str) -> Var:
    assert isinstance(declaration.subject, f.Symbol)
    written = [script.value for script in declaration.subject.scripts]
    numbered, random = elaborate.believes(symbol, facts.Numbered), elaborate.believes(symbol, facts.Random)
    ranges = sorted(numbered.ranges if numbered else (), key=lambda found: written.index(found.letter))
    indices = {found.letter: index(found.letter.name.latex) for found in ranges}
    with elaborate.within(elaborate.binding(dict[Form, Term](indices.items()))):
        over = tuple(Range(indices[letter], elaborate(low), elaborate(high)) for letter, low, high in ranges)
        sizes = elaborate.use(declaration).forms
        dims = matrix_shape(*map(elaborate, sizes)) if sizes else ()
        law = law_of(elaborate, random.law, declared=True) if random and random.law else None
        domain = stated_domain(elaborate, symbol)
    if random and not law:
        law = Law("independent" if elaborate.believes(symbol, facts.Independent) else "any")
    if law and law.name in LAWS:
        dims = normal_shape(law) if law.name == "Normal" else shape_of_law(law)
    return Var(label, dims, domain, _stated_traits(elaborate, symbol) if dims else (), law, over)


def _guessed(elaborate: Elaborator, symbol: f.Symbol, label: str, places: tuple[int, ...], is_reweighted: bool) -> Var:
    elaborate.record.guessed.add(label)
    over = tuple(Range(index(f"i_{place + 1}")) for place in range(len(places)))
    if integers := elaborate.inference.get(clues.INTEGER, key_of(symbol)):
        stated = stated_domain(elaborate, symbol)
        if isinstance(stated.low, Num) and stated.low.value.denominator == 1 and stated.low.value > 0:
            stated = replace(stated, integer=True)
        ranged = elaborate.inference.get(clues.RANGE, label)
        return Var(label, domain=ranged or (stated if stated.integer else integers), over=over)
    is_random = is_reweighted or randomness.is_random(elaborate, symbol, anywhere=True)
    if is_random and not is_reweighted and (said := randomness.stated_law(elaborate, symbol)):
        assert isinstance(said.subject, f.Symbol) and said.property.law
        own = (said.subject.scripts[place].value for place in places)
        indices = {letter: axis.index for letter, axis in zip(own, over, strict=True) if is_plain(letter)}
        with elaborate.within(elaborate.binding(dict[Form, Term](indices.items()))):
            law = law_of(elaborate, said.property.law)
        return Var(label, normal_shape(law) if law.name == "Normal" else (), law=law, over=over)
    dims = _stated_shape(elaborate, symbol, label)
    traits = _traits(elaborate, symbol, dims)
    if is_random and not traits:
        return Var(
            label, dims, law=Law("any") if is_reweighted else randomness.unnamed_law(elaborate, symbol), over=over
        )
    return Var(label, dims, REALS if dims else unstated_domain(elaborate, symbol), traits, over=over)


def _stated_shape(elaborate: Elaborator, symbol: f.Symbol, label: str) -> Shape:
    key, inference = shape_key(symbol), elaborate.inference
    is_stressed = any(fact.property.rectangular for fact in elaborate.said(symbol, facts.Shaped, Force.CURRENT))
    is_set_aside = Choice.OTHER_SHAPES in elaborate.choices and not is_stressed
    shaped = None if is_set_aside else elaborate.believes(symbol, facts.Shaped)
    if shaped is None or (not shaped.dims and inference.shows(clues.RANK, key)):
        return guessed_shape(elaborate, symbol, label)
    if not shaped.dims:
        return ()
    inference.note(clues.MATRICES)
    unnamed = (rf"\operatorname{{{axis}}}({label.replace('#', 'i')})" for axis in ("rows", "cols"))
    shape = tuple(
        whole_number(elaborate, size) if size else inference.size((key, axis), name)
        for axis, (size, name) in enumerate(zip(shaped.dims, unnamed, strict=True))
    )
    if not all(shaped.dims):
        inference.proper.add(shape)
    return matrix_shape(*shape)


def _stated_traits(elaborate: Elaborator, symbol: f.Symbol) -> tuple[str, ...]:
    said = elaborate.said(symbol, facts.HasTraits, Force.STALE)
    return tuple(dict.fromkeys(trait for fact in said for trait in elaborate.use(fact).traits))


def _traits(elaborate: Elaborator, symbol: f.Symbol, dims: Shape) -> tuple[str, ...]:
    stated = _stated_traits(elaborate, symbol) if dims else ()
    if not dims or ONE in dims:
        return tuple(trait for trait in stated if trait == "unit")
    traits = tuple(trait for trait in stated if trait not in ("unit", "ones"))
    if is_covariance(elaborate, symbol) or elaborate.inference.shows(clues.COVARIANCE, key_of(symbol)):
        traits = tuple(dict.fromkeys((*traits, "positive definite")))
    if traits:
        require_same(dims, (dims[0], dims[0]), "make square")
        return traits
    # An author who writes out the transpose in the result does not take the matrix for symmetric.
    is_transposed = any(found.operand == symbol for found in find(f.Transpose, *elaborate.sides[1:]))
    is_usual = symbol.name.bare in conventions.OFTEN_SYMMETRIC
    plausible = is_usual or (elaborate.scope.speaks_of(facts.Topic.SYMMETRY) and not is_transposed)
    return ("positive definite",) if same_size(*dims) and plausible and elaborate.chooses(Choice.SYMMETRIC) else ()


def as_if_free(elaborate: Elaborator, letter: f.Symbol) -> Var:
    """A bound variable has the shape that its letter would have if it were free."""
    places = declared_places(elaborate, letter)
    if places is None and not elaborate.infers:
        return Var(spell(letter))
    guessed = set(elaborate.record.guessed)
    with elaborate.within(replace(elaborate.here, in_call=True)):
        like = variable(elaborate, letter, places or ())
    if not like.dims and like.name not in guessed:  # a scalar that is only ever bound is no guess
        elaborate.record.guessed.discard(like.name)
        if places is None:
            del elaborate.variables[like.name]
    return like
