"""Scripts as indices: of a family, or of the entries of a vector or a matrix."""

from __future__ import annotations

from collections.abc import Sequence

from derive.context.facts import FactSource
from derive.elaborate import clues
from derive.elaborate.clues import Rank
from derive.elaborate.domains import whole_number
from derive.elaborate.elaborator import Again, Elaborator, elaborates
from derive.elaborate.shapes import promote
from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.choices import Choice
from derive.forms.errors import ReadingError
from derive.forms.queries import all_names, find, key_of
from derive.terms import INFINITY, INTEGERS, ONE, Domain, Entry, ShapeError, Term, is_vector, length, number

_NUMBERS_SAMPLES = f.symbol("n").name  # x_n is rather a member of a family than an entry of x


def index_of(elaborate: Elaborator, script: f.Script) -> Term:
    if not script.value:
        raise ReadingError(f"{script.text} is not an index")
    return whole_number(elaborate, script.value, INTEGERS)


def index_places(elaborate: Elaborator, symbol: f.Symbol) -> tuple[int, ...]:
    """The scripts that are indices: those places where, somewhere in the relation, this letter has a bound one."""
    places, inference = [], elaborate.inference
    for place, script in enumerate(symbol.scripts):
        key = (symbol.name, len(symbol.scripts), place)
        if script.value and elaborate.mentions_index(script):
            inference.note(clues.INDEX_PLACE, key)
            limits = elaborate.limits.get(elaborate.local(script.value))
            if limits and not any(limit.free & elaborate.limits.keys() for limit in limits):
                inference.learn(clues.PLACE_LIMITS, key, limits)
        is_label = script.letter and (script.letter.is_word or script.text.startswith(r"\mathrm"))
        if script.value and not is_label and inference.shows(clues.INDEX_PLACE, key):
            places.append(place)
    return tuple(places)


def index_values(elaborate: Elaborator, symbol: f.Symbol, places: tuple[int, ...]) -> tuple[Term, ...]:
    for place in places:
        script, key = symbol.scripts[place], (symbol.name, len(symbol.scripts), place)
        if not elaborate.mentions_index(script) and (limits := elaborate.inference.get(clues.PLACE_LIMITS, key)):
            _learn_range(elaborate, script, *limits)
    return tuple(index_of(elaborate, symbol.scripts[place]) for place in places)


def _learn_range(elaborate: Elaborator, script: f.Script, low: Term, high: Term) -> None:
    """A free index runs over what the bound ones in its place do."""
    if (letter := script.letter) and all(part.name != letter.latex for part in low.free | high.free):
        elaborate.inference.learn(clues.RANGE, letter.latex, Domain(True, low, None if high == INFINITY else high))


def is_given(elaborate: Elaborator, symbol: f.Symbol) -> bool:
    """A directive declares or defines it."""
    defined = elaborate.definition_of(symbol)
    return bool(elaborate.scope.declaration(symbol) or (defined and defined[0].source is FactSource.DIRECTIVE))


def entry_of_whole(elaborate: Elaborator, symbol: f.Symbol) -> Term | None:
    """`x_i` where x is a vector, `A_{ij}` where A is a matrix, and `x_{ni}` where x_n is a vector."""
    subscripts = [script for script in symbol.scripts if not script.raised]
    raised = [script for script in symbol.scripts if script.raised]
    for kept in range(len(subscripts) - 1, max(len(subscripts) - 3, -1), -1):
        places, whole = subscripts[kept:], f.Symbol(symbol.name, (*subscripts[:kept], *raised))
        if not all(place.value for place in places):
            continue
        is_settled = is_given(elaborate, whole) or (not elaborate.infers and elaborate.local(whole) is not None)
        owner = whole if is_settled else _guessed_whole(elaborate, symbol, whole, places)
        matrix = elaborate(owner) if owner else ONE
        if owner and matrix.shape and (found := _entry(elaborate, matrix, places, insist=is_given(elaborate, owner))):
            return found
    return None


def _guessed_whole(
    elaborate: Elaborator, symbol: f.Symbol, whole: f.Symbol, places: Sequence[f.Script]
) -> f.Symbol | None:
    inference, name = elaborate.inference, symbol.name.unbolded
    if not elaborate.infers or inference.shows(clues.RANK, key_of(symbol)):
        return None
    if whole.scripts:
        return _member_beside(elaborate, whole, places)
    bound, usual = index_places(elaborate, symbol), conventions.INDICES - {_NUMBERS_SAMPLES}
    usual |= all_names(index for entry in find(f.Entry, *elaborate.sides) for index in entry.indices)
    if not all(place in bound or script.letter in usual for place, script in enumerate(symbol.scripts)):
        return None
    if elaborate.local(whole) is not None or elaborate.definition_of(whole):
        return whole
    owner = inference.get(clues.WHOLE, name)
    if not owner and len(places) == 2:
        owner = inference.get(clues.WHOLE, name.with_letter(name.letter.upper()))
    if not owner or (symbol.name.is_bold and len(places) == 1 and not elaborate.chooses(Choice.BOLD_ENTRIES)):
        return None
    return f.Symbol(owner)


def _member_beside(elaborate: Elaborator, whole: f.Symbol, places: Sequence[f.Script]) -> f.Symbol | None:
    """The x_i of `x_{ij}` or `x_j^{(i)}`, if the relation has that too."""
    if len(places) != 1 or places[0].letter not in conventions.SURE_INDICES or whole.name.is_capital:
        return None
    written = find(f.Symbol, *elaborate.sides, *(found.property.value for found in elaborate.unfolded))
    alike = (s for s in written if s.name.unbolded == whole.name.unbolded and key_of(s)[1] == key_of(whole)[1])
    return next((f.Symbol(member.name, whole.scripts) for member in alike), None)


def _entry(elaborate: Elaborator, matrix: Term, places: Sequence[f.Script], insist: bool) -> Term | None:
    is_unnamed = elaborate.inference.is_unnamed
    if len(places) == 1 and not is_vector(matrix):
        if is_unnamed(matrix.shape[1]):
            raise ShapeError("a matrix has no entry with one index", (matrix.shape[1], ONE))
        if not insist:
            return None
        raise ReadingError("one index into a matrix may mean a row or a column")
    if len(places) == 2 and is_vector(matrix):
        if not insist:
            return None
        if all(place.text.isdigit() for place in places):
            return Entry(matrix, (number(places[0].text + places[1].text),))
    extents = [length(matrix)] if len(places) == 1 else matrix.shape
    indices = tuple(index_of(elaborate, place) for place in places)
    for place, value, extent in zip(places, indices, extents, strict=False) if elaborate.infers else ():
        if not elaborate.mentions_index(place):
            _learn_range(elaborate, place, ONE, extent)
            continue
        low, high = elaborate.limits.get(value, (ONE, extent))
        if low == ONE and high != extent and (is_unnamed(extent) or is_unnamed(high)):
            raise ShapeError("a sum does not run over the whole vector", (extent, high))
    return Entry(matrix, indices)


@elaborates(f.Entry)
def indexed_expression(elaborate: Elaborator, form: f.Entry) -> Term:
    matrix = elaborate(form.matrix)
    is_entry = all(script.letter in conventions.INDICES for script in form.indices)
    if (
        not matrix.shape
        and is_entry
        and promote(elaborate, form.matrix, Rank.MATRIX if form.indices[1:] else Rank.VECTOR)
    ):
        raise Again
    if not matrix.shape and elaborate.infers:  # a place where it is taken, a label, or what is held fixed
        elaborate.record.tentative = True
        letters = find(f.Symbol, *(script.value for script in form.indices if script.value))
        below = " ".join(script.text for script in form.indices)
        return elaborate(f.Opaque(f"(#)_{{{below}}}", (form.matrix, *filter(elaborate.local, letters))))
    found = _entry(elaborate, matrix, form.indices, insist=True) if matrix.shape else Entry(matrix, ())
    assert found is not None
    return found
