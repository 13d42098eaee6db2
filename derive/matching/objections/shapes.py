"""Whether a candidate still agrees when its letters are the vectors and matrices that the result has."""

from __future__ import annotations

from derive.context import facts
from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.base import Form
from derive.forms.queries import find, has, operands, spell
from derive.matching.candidates import Candidate, Fit
from derive.matching.heads import head_of, name_on
from derive.matching.letters import Letter, base_of
from derive.matching.matrices import MatrixValues, shape_of, transposed
from derive.matching.quantities import Likeness, may_be_alike
from derive.matching.renaming import Expression, renamed
from derive.matching.values import UNDEFINED, Value

_EITHER_WAY = frozenset({"X", "W", r"\Phi", "Y", "Z", "J"})  # notes differ on whether these hold rows or columns


def shapes(candidate: Candidate) -> list[Fit]:
    return [_fit(candidate), _beside_main_statement(candidate)]


def _beside_main_statement(candidate: Candidate) -> Fit:
    """A variant has V where the result has W^T. An author's W there may well have lost its transpose."""
    pattern = candidate.pattern
    main = pattern.form(pattern.result.statement.value)
    transposed_there = {base_of(part.operand) for part in find(f.Transpose, main)} - {""}
    others = {base_of(image) for letter, image in candidate.pairs if letter not in find(f.Symbol, main)}
    is_lost = others & transposed_there and not has(candidate.written.form, f.Transpose)
    return Fit.DOUBTFUL if is_lost and may_be_alike(main, candidate.entry.form) else Fit.AGREES


def _fit(candidate: Candidate) -> Fit:
    entry, written = candidate.entry, candidate.written
    point = candidate.pattern.point(candidate.renaming)
    if not any(shape_of(point[letter]) for letter in entry.letters):
        return _without_matrices(candidate)
    if any(_is_matrix(candidate, image) and not shape_of(point[letter]) for letter, image in candidate.pairs):
        return Fit.CONTRADICTED
    value, theirs = _value(entry, point), renamed(point, candidate.renaming)
    if value is None:
        return _by_operations(candidate)
    if _agrees(value, _value(written, theirs)):
        is_whole = (
            candidate.likeness is not Likeness.SPELT_OUT or head_of(candidate.left) or _left_agrees(candidate, point)
        )
        return Fit.AGREES if is_whole and _blocks_fit(candidate, theirs, value) else Fit.CONTRADICTED
    if not any(map(_looks_like_matrix, written.letters)) and not has(written.form, f.Transpose, f.Inner, f.Norm):
        # It is the result in one dimension, unless it has lost a transpose.
        return Fit.DOUBTFUL if has(entry.form, f.Transpose, f.Inner) else Fit.AGREES
    if has(candidate.left, f.Derivative, f.Slope) and _agrees(transposed(value), _value(written, theirs)):
        return Fit.DOUBTFUL  # the other layout
    vectors = [image for image in written.letters if shape_of(theirs[image])[1:] == (1,)]
    for flipped in (
        vectors,
        *([image] for letter, image in candidate.pairs if _may_lie_across(letter, image, written)),
    ):
        other = _value(written, theirs | {image: transposed(theirs[image]) for image in flipped})
        if flipped and _agrees(transposed(value) if flipped is vectors else value, other):
            return Fit.AGREES if flipped is not vectors and _is_cross_covariance(flipped[0]) else Fit.DOUBTFUL
    return Fit.CONTRADICTED


def _value(expression: Expression, point: dict[Form, Value]) -> Value:
    try:
        return MatrixValues(point, expression.lettering.rooted)(expression.lettered)
    except UNDEFINED:
        return None


def _agrees(one: Value, other: Value) -> bool:
    return one is not None and other is not None and MatrixValues({}).agree(one, other)


def _left_agrees(candidate: Candidate, point: dict[Form, Value]) -> bool:
    spelt = (
        Expression(form, candidate.entry.lettering) for form in (candidate.pattern.quantity, *candidate.pattern.written)
    )
    left = _value(Expression(candidate.left, candidate.written.lettering), renamed(point, candidate.renaming))
    values = [_value(expression, point) for expression in spelt]
    return all(value is None for value in values) or any(_agrees(value, left) for value in values)


def _looks_like_matrix(letter: Form) -> bool:
    return any(symbol.name.is_capital or symbol.name.is_bold for symbol in find(f.Symbol, letter))


def _is_matrix(candidate: Candidate, letter: Form) -> bool:
    if not isinstance(letter, f.Symbol) or not letter.name.is_capital:
        return False
    stated = (fact.property.dims for fact in candidate.scope.about(letter, facts.Shaped))
    is_usual = letter.name.is_bold or letter.name.bare in (conventions.COVARIANCE, *conventions.PRECISIONS)
    return is_usual or any(dims and f.ONE not in dims for dims in stated)


def _without_matrices(candidate: Candidate) -> Fit:
    """A result about numbers says nothing of the order of matrices, nor of their transposes."""
    written = candidate.written
    has_matrices = any(r"\times" in directive for directive in candidate.pattern.result.statement.given)
    has_operations = any(has(own.lettered, f.Transpose, f.Inner, f.Trace, f.Det) for own in (written, candidate.entry))
    if has_operations and _by_operations(candidate) is not Fit.AGREES:
        return Fit.CONTRADICTED if has_matrices else Fit.DOUBTFUL

    def is_matrix(factor: Form) -> bool:
        letters = [part.key for part in operands(factor) if isinstance(part, Letter)]
        return any(_is_matrix(candidate, letter) or (has_matrices and _looks_like_matrix(letter)) for letter in letters)

    if any(sum(map(is_matrix, part.factors)) > 1 for part in find(f.Mul, written.lettered)):
        is_bold = any(symbol.name.is_bold for symbol in find(f.Symbol, written.form))
        if is_bold or candidate.pattern.is_convention or not any(_is_matrix(candidate, own) for own in written.letters):
            return Fit.CONTRADICTED
    if any(_is_matrix(candidate, letter) for letter in written.letters) and not candidate.pattern.is_convention:
        return Fit.DOUBTFUL if has_matrices else Fit.CONTRADICTED
    return Fit.AGREES


def _by_operations(candidate: Candidate) -> Fit:
    """Where the result's own shapes are not known."""

    def operations(expression: Expression) -> list[int]:
        return [len(find(kind, expression.lettered)) for kind in (f.Transpose, f.Inner, f.Trace, f.Diag)]

    return Fit.AGREES if operations(candidate.entry) == operations(candidate.written) else Fit.DOUBTFUL


def _may_lie_across(letter: Form, image: Form, written: Expression) -> bool:
    """The author's matrix may be the transpose of ours. Our own letter, written once, is more likely a slip."""
    uses = sum(isinstance(part, Letter) and part.key == image for part in written.lettered.walk())
    is_plain_letter = isinstance(image, f.Symbol) and all(script.value for script in image.scripts)
    if _block_labels(image):
        return False
    return uses > 1 or base_of(image) != base_of(letter) or base_of(image) in _EITHER_WAY or not is_plain_letter


def _is_cross_covariance(letter: Form) -> bool:
    """Such as k(x_*, X) or K_*, of which notes take either the row or the column."""
    is_starred = isinstance(letter, f.Symbol) and letter.name.is_capital and "*" in spell(letter)
    return is_starred or isinstance(letter, f.Call)


def _block_labels(letter: Form) -> tuple[str, ...]:
    is_block = isinstance(letter, f.Symbol) and letter.name.is_capital and len(letter.scripts) == 2
    return (
        tuple(script.text for script in letter.scripts if script.value)
        if is_block and isinstance(letter, f.Symbol)
        else ()
    )


def _blocks_fit(candidate: Candidate, point: dict[Form, Value], value: Value) -> bool:
    """Beside Σ_bb, the labels of Σ_ab and μ_a say which block each is, and each label has one size."""
    labels = {letter: _block_labels(letter) for letter in candidate.written.letters}
    if not any(len(own) == 2 and own[0] == own[1] for own in labels.values()):
        return True
    sizes = {
        pair
        for letter, own in labels.items()
        if len(own) == 2
        for pair in zip(own, shape_of(point[letter]), strict=False)
    }
    known = {label for label, _ in sizes}
    named = [(name_on(candidate.left), value), *((letter, point[letter]) for letter in labels)]
    for symbol, own in named:
        if isinstance(symbol, f.Symbol) and symbol.scripts and symbol.scripts[0].text in known and shape_of(own):
            sizes.add((symbol.scripts[0].text, shape_of(own)[0]))
    return len(sizes) == len(known)
