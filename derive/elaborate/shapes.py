"""Whether a name of unstated shape is a scalar, a vector or a matrix: by its font, its case and its use."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from derive.context import facts
from derive.context.facts import Topic, Use
from derive.elaborate import clues
from derive.elaborate.clues import Rank
from derive.elaborate.elaborator import Again, Elaborator
from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.base import Form
from derive.forms.names import Accent, Name
from derive.forms.queries import Key, find, has, is_plain, key_of, signed_terms
from derive.terms import ONE, ZERO, Filled, Shape, Term, matrix_shape

Head = f.Symbol | f.Call


def shape_key(head: Head) -> Key | tuple[Key]:
    """Uses with one key have one shape: x_i and x_j, but not x_i and x."""
    return (key_of(head.function),) if isinstance(head, f.Call) else key_of(head)


def is_usual(elaborate: Elaborator, symbol: f.Symbol) -> bool:
    """Whether a convention for this letter may hold: the text has not called it something else."""
    described = elaborate.scope.about(symbol, facts.Described)
    unmodelled = any(
        fact.property.gap > facts.Gap.HYPOTHESIS for fact in elaborate.scope.about(symbol, facts.Unmodelled)
    )
    return (
        described[0].property.as_usual and (not unmodelled or symbol.name in conventions.IMAGINARY_UNITS)
        if described
        else not unmodelled
    )


def is_covariance(elaborate: Elaborator, head: Head) -> bool:
    """By convention Σ is positive definite, and so are Λ and Ω among matrices. A block such as Σ₁₂ is not."""
    if not isinstance(head, f.Symbol) or head.name.bare not in (conventions.COVARIANCE, *conventions.PRECISIONS):
        return False
    if len({script.text for script in head.scripts if not script.raised}) > 1 or not is_usual(elaborate, head):
        return False
    if head.name.bare == conventions.COVARIANCE:
        return not elaborate.scope.speaks_of(Topic.SINGULAR_VALUES)
    return elaborate.inference.shows(clues.MATRICES)


def rank_of(elaborate: Elaborator, head: Head) -> Rank:
    """A size may later shrink to 1, where the use demands it."""
    if learnt := elaborate.inference.get(clues.RANK, shape_key(head)):
        return learnt
    name = head.function.name if isinstance(head, f.Call) else head.name
    by_case = Rank.MATRIX if name.is_capital and Accent.ARROW not in name.accents else Rank.VECTOR
    if isinstance(head, f.Call):
        return by_case if name.is_bold else Rank.SCALAR
    subscripts = [script.letter for script in head.scripts if not script.raised]
    if len(subscripts) > 1 and set(subscripts) <= conventions.INDICES:
        return Rank.SCALAR
    if name.is_bold or name.bare == conventions.COVARIANCE or elaborate.scope.is_used_as(head, Use.MATRIX):
        return by_case
    if _is_defined_as_matrix(elaborate, head):
        return by_case
    among_matrices = elaborate.inference.shows(clues.MATRICES) and not _is_usually_scalar(elaborate, name)
    return Rank.MATRIX if among_matrices and name.is_capital else Rank.SCALAR


def _is_usually_scalar(elaborate: Elaborator, name: Name) -> bool:
    """N is a count, but not in `det N`, nor after another capital in `tr(MN)`: a count would stand first."""
    if name not in conventions.SCALARS or not name.is_capital:
        return name in conventions.SCALARS
    letter, sides = f.Symbol(name), elaborate.sides
    if any(isinstance(term, f.Mul) and term.factors[0] == letter for side in sides for _, term in signed_terms(side)):
        return True
    for inside in (part.children[0] for kind in (f.Det, f.Trace, f.Norm) for part in find(kind, *sides)):
        pairs = pairwise(inside.factors) if isinstance(inside, f.Mul) else ()
        if inside == letter or any(one == letter and is_plain(left) and left.name.is_capital for left, one in pairs):
            return False
    return True


def _is_defined_as_matrix(elaborate: Elaborator, symbol: f.Symbol) -> bool:
    latest = next(iter(elaborate.scope.definitions_of(symbol)), None)
    if latest is None or latest.force < facts.Force.CURRENT:
        return False
    value = latest.property.value
    return isinstance(value, f.Table) and (symbol.name.is_capital or not value.listed)


def guessed_shape(elaborate: Elaborator, head: Head, label: str) -> Shape:
    rank, key, inference = rank_of(elaborate, head), shape_key(head), elaborate.inference
    if rank is Rank.SCALAR:
        return ()
    inference.note(clues.MATRICES)
    label = label.replace("#", "i")
    if rank is Rank.VECTOR:
        shape: Shape = (inference.size((key, 0), rf"\dim({label})"), ONE)
    else:
        rows = inference.size((key, 0), rf"\operatorname{{rows}}({label})")
        square = is_covariance(elaborate, head)
        shape = (rows, rows if square else inference.size((key, 1), rf"\operatorname{{cols}}({label})"))
    if isinstance(head, f.Symbol) and (
        head.name.is_bold and not head.scripts or inference.shows(clues.TRANSPOSED, key)
    ):
        inference.proper.add(shape)
    return matrix_shape(*shape)


def sets_vectors_in_bold(elaborate: Elaborator) -> bool:
    return any(symbol.name.is_bold and not symbol.name.is_capital for symbol in find(f.Symbol, *elaborate.sides))


def promote(elaborate: Elaborator, form: Form, rank: Rank = Rank.VECTOR) -> bool:
    """Take a form that came out a scalar for a vector, if a name in it is free to be one."""
    match form:
        case f.Symbol() | f.Call():
            return _promote_name(elaborate, form, rank)
        case f.Neg(inner) | f.Div(inner) | f.Expect(inner) | f.Sum(body=inner) | f.Integral(body=inner):
            return promote(elaborate, inner, rank)
        case f.Pow(f.Symbol() as base, f.MINUS_ONE):
            return base.name.is_capital and promote(elaborate, base, Rank.MATRIX)
        case f.Add(terms):
            return promote_all(elaborate, terms, rank)
        case f.Mul(factors) if not has(form, f.Transpose):
            return any(promote(elaborate, factor, rank) for factor in reversed(factors))
    return False


def promote_all(elaborate: Elaborator, forms: Sequence[Form], rank: Rank = Rank.VECTOR) -> bool:
    return sum(promote(elaborate, form, rank) for form in forms) > 0


def _promote_name(elaborate: Elaborator, head: Head, rank: Rank) -> bool:
    name, inference = head.function.name if isinstance(head, f.Call) else head.name, elaborate.inference
    if (
        not elaborate.infers
        or _is_usually_scalar(elaborate, name)
        or name in elaborate.scope.declared | elaborate.indices
    ):
        return False
    if found := elaborate.definition_of(head):
        with elaborate.within(replace(elaborate.here, unfolding=(*elaborate.here.unfolding, found[0]))):
            return promote(elaborate, found[0].property.value, rank)
    key = shape_key(head)
    if inference.peek(clues.RANK, key) or inference.peek(clues.INTEGER, key):
        return False
    has_whole = inference.peek(clues.WHOLE, name.unbolded) is not None
    if not name.is_capital and has_whole and sets_vectors_in_bold(elaborate):
        return False  # an entry of the bold vector
    inference.learn(clues.RANK, key, Rank.MATRIX if name.is_capital else rank)
    return True


def fit(elaborate: Elaborator, forms: Sequence[Form]) -> list[Term]:
    """Terms that must have one shape: the sides of a relation, or of a plus sign."""
    terms = [elaborate(form) for form in forms]
    shape = next((term.shape for term in terms if term.shape), ())
    scalars = [form for form, term in zip(forms, terms, strict=True) if not term.shape and term != ZERO]
    if shape and promote_all(elaborate, scalars):
        raise Again
    return [Filled(ZERO, shape) if shape and term == ZERO else term for term in terms]
