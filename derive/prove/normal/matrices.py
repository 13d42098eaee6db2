"""Inverses, powers and determinants of matrices of any size."""

from __future__ import annotations

from fractions import Fraction

from derive.prove.normal import chains, definite, functions, indices, powers, products, rebuild, signs
from derive.prove.normal.form import (
    ONE,
    PLUS_OR_MINUS_ONE,
    ZERO,
    Atom,
    Poly,
    Rational,
    descendants,
    from_factors,
    make,
    product_of,
    total,
)
from derive.prove.rules import Rule
from derive.prove.scope import Stuck, Undefined, current, fire

_HIGHEST_POWER = 24


def diagonal_of(matrix: chains.Matrix) -> Poly | None:
    """The diagonal entry in the row index, if the matrix is diagonal by its form."""
    assert matrix.row is not None and matrix.column is not None
    (delta,) = functions.delta(matrix.row.poly - matrix.column.poly).atoms() or (None,)
    if not all((delta, 1) in monomial for monomial in matrix.cell.terms):
        return None
    return rebuild.renamed(matrix.cell, matrix.column, matrix.row)


def _diagonal(like: chains.Matrix, entry: Poly) -> chains.Matrix:
    return like.holding(chains.chain((), indices.slot(like.row), indices.slot(like.column)) * entry)


def scalar_part(matrix: chains.Matrix) -> tuple[Poly, chains.Matrix]:
    """A scalar, and the matrix that is left: the same for every multiple of this one."""
    scale, factors = powers.factored(matrix.cell)
    scalar = from_factors([(atom, e) for atom, e in factors.items() if not matrix.varies(atom)]) * scale
    rest = matrix.holding(from_factors([(atom, e) for atom, e in factors.items() if matrix.varies(atom)]))
    if len(rest.cell.terms) > 1:
        mask = definite.of_matrix(rest)
        if mask & signs.NEGATIVE and (not mask & signs.POSITIVE or _prefers_negated(rest)):
            return -scalar, rest.holding(-rest.cell)
    return scalar, rest


def _prefers_negated(matrix: chains.Matrix) -> bool:
    """Most terms should be positive. A tie goes by the keys, so that a matrix and its negative choose alike."""
    score = 0
    for monomial, scale in matrix.cell.collect(matrix.varies).items():
        full_rank = any({matrix.row, matrix.column} <= atom.free for atom, _ in monomial)
        weight = (5 if monomial and monomial[0][0].kind == "delta" else 4) if full_rank else 1
        score += weight * (signs.positive(scale) - signs.negative(scale))
    if score:
        return score < 0
    cells = [chains.packed(version).args[2] for version in (matrix, matrix.transposed())]
    return min((-cell).key for cell in cells) < min(cell.key for cell in cells)


def as_link(matrix: chains.Matrix) -> chains.Link:
    """One letter for the matrix, shared with its transpose."""
    own, turned = chains.packed(matrix), chains.packed(matrix.transposed())

    def rank(letter: Atom, version: chains.Matrix) -> tuple[int, ...]:
        words = [chains.word_between(atom, version.row, version.column) or () for atom in version.cell.atoms()]
        return letter.kind == "compound", sum(link.transposed for word in words for link in word), letter.key

    return (
        chains.Link(own)
        if own is turned or rank(own, matrix) <= rank(turned, matrix.transposed())
        else chains.Link(turned, True)
    )


def _weight(matrix: chains.Matrix) -> int:
    weight = 0
    for monomial in matrix.cell.terms:
        for atom in descendants(Poly({tuple(factor for factor in monomial if matrix.varies(factor[0])): 1})):
            if atom.kind == "chain":
                links = chains.word_of(atom)
                weight += sum(3 if k.power < 0 and not chains.has_trait(k.letter, "orthogonal") else 2 for k in links)
    return weight


def _outer_links(matrix: chains.Matrix) -> list[chains.Link]:
    """The square links with which the terms of the matrix begin."""
    assert matrix.row is not None
    found: dict[chains.Link, None] = {}
    for atom in descendants(matrix.cell):
        if atom.kind == "chain":
            word = chains.word_of(atom)
            for slot, version in zip(atom.args[:2], (word, chains.reverse(word)), strict=True):
                link = version[0]
                bound_inside = any(root not in matrix.cell.free for root in link.letter.free)
                if slot == matrix.row.poly and link.rows == link.columns == matrix.rows and not bound_inside:
                    found[link] = None
    return [link for link in found if not matrix.varies(link.letter)]


def _without_left(link: chains.Link, matrix: chains.Matrix) -> chains.Matrix | None:
    """M with the link taken off its left: possible if the link is invertible, or begins every term."""
    if link.letter.kind == "compound" and link.power < 0 and len(matrix.cell.terms) > 3:
        return None
    rest = chains.of_word(chains.inverted((link,))).times(matrix)
    if definite.is_invertible(link):
        return rest
    inverted = any(k.letter is link.letter and k.power < 0 for k in _outer_links(rest))
    return None if inverted or _weight(rest) != _weight(matrix) - 2 * len(matrix.cell.terms) else rest


def _peeled(matrix: chains.Matrix) -> tuple[chains.Word, chains.Matrix, chains.Word] | None:
    """L, M', R with M = L M' R and M' simpler."""
    weight = _weight(matrix)
    lefts: list[tuple[chains.Word, chains.Matrix]] = [((), matrix)]
    for link in _outer_links(matrix):
        if (rest := _without_left(link, matrix)) is not None:
            if _weight(rest) < weight:
                return (link,), rest, ()
            lefts.append(((link,), rest))
    for left, middle in lefts:
        for link in _outer_links(matrix.transposed()):
            rest = _without_left(link, middle.transposed())
            if rest is not None and _weight(rest) < weight:
                return left, rest.transposed(), chains.reverse((link,))
    return None


def _rank_one(matrix: chains.Matrix) -> tuple[chains.Matrix, chains.Matrix, chains.Matrix] | None:
    """A, u, vᵀ with M = A + u vᵀ."""
    row, column = matrix.row, matrix.column
    update = total([p for p in matrix.cell.parts() if not any({row, column} <= atom.free for atom in p.atoms())])
    if not update:
        return None
    scale, factors = powers.factored(update)
    if any({row, column} <= atom.free for atom in factors):
        return None
    u = from_factors([(atom, e) for atom, e in factors.items() if column not in atom.free]) * scale
    v = from_factors([(atom, e) for atom, e in factors.items() if column in atom.free])
    rest = matrix.holding(matrix.cell - update)
    if not rest.cell or not is_invertible(rest):
        return None
    fire(Rule.RANK_ONE)
    return rest, chains.Matrix(u, row, None), chains.Matrix(v, None, column)


def is_invertible(matrix: chains.Matrix) -> bool:
    return definite.of_matrix(matrix) in (signs.POSITIVE, signs.NEGATIVE) or signs.nonzero(determinant(matrix))


def _square_word(matrix: chains.Matrix) -> chains.Word | None:
    word = chains.as_word(matrix)
    return word if word and all(link.rows == link.columns for link in word) else None


def inverse(matrix: chains.Matrix) -> chains.Matrix:
    """The inverse, where there is one."""
    if matrix.row is None:
        return chains.Matrix(powers.power(matrix.cell, -1))
    if not matrix.cell:
        raise Undefined
    if word := _square_word(matrix):
        if len(word) > 1:
            fire(Rule.INVERSE)
        return chains.of_word(chains.inverted(word))
    if (entry := diagonal_of(matrix)) is not None:
        return _diagonal(matrix, powers.power(entry, -1))
    scalar, matrix = scalar_part(matrix)
    result = _inverse_of_primitive(matrix)
    return result.holding(powers.divide(result.cell, scalar))


def _inverse_of_primitive(matrix: chains.Matrix) -> chains.Matrix:
    if word := _square_word(matrix):
        return chains.of_word(chains.inverted(word))
    if peeled := _peeled(matrix):
        fire(Rule.INVERSE)
        left, middle, right = peeled
        pieces: list[chains.Word | chains.Matrix] = [chains.inverted(right), inverse(middle), chains.inverted(left)]
        row, column = indices.axis(matrix.rows), indices.axis(matrix.rows)
        return chains.Matrix(chains.joined(pieces, indices.slot(row), indices.slot(column)), row, column)
    if parts := _rank_one(matrix):
        rest, u, v = parts
        plain = inverse(rest)
        update = plain.times(u).times(v.times(plain))
        return plain.plus(update.holding(powers.divide(update.cell, v.times(plain).times(u).cell + 1)), -1)
    return chains.of_word((as_link(matrix)._replace(power=-1),))


def matrix_power(matrix: chains.Matrix, exponent: Rational) -> chains.Matrix:
    if exponent == 1:
        return matrix
    if matrix.row is None:
        return chains.Matrix(powers.power(matrix.cell, exponent))
    if abs(Fraction(exponent)) > _HIGHEST_POWER:
        raise Stuck
    if type(exponent) is not int:
        return _root(matrix, Fraction(exponent))
    base = inverse(matrix) if exponent < 0 else matrix
    result = base if exponent else chains.identity(matrix.rows)
    for _ in range(abs(exponent) - 1):
        result = result.times(base)
    return result


def _root(matrix: chains.Matrix, exponent: Fraction) -> chains.Matrix:
    """A fractional power, which is defined only for a definite matrix."""
    if definite.of_matrix(matrix) == signs.NEGATIVE:
        raise Undefined
    if (entry := diagonal_of(matrix)) is not None:
        return _diagonal(matrix, powers.power(entry, exponent))
    word = chains.as_word(matrix)
    if word and len(word) == 1 and not definite.of_letter(word[0].letter) & signs.NEGATIVE:
        link = word[0]._replace(power=word[0].power * exponent)
        if link.power.denominator == 1:
            return matrix_power(chains.of_word((link._replace(power=1),)), int(link.power))
        return chains.of_word((link,))
    scalar, rest = scalar_part(matrix)
    if scalar != ONE and signs.positive(scalar):
        root = _root(rest, exponent)
        return root.holding(root.cell * powers.power(scalar, exponent))
    peeled = _peeled(matrix)
    for left in [peeled[0]] if peeled else []:
        if left and chains.has_trait(left[0].letter, "orthogonal"):
            turn = chains.of_word(left)
            inner = turn.transposed().times(matrix).times(turn)
            if _weight(inner) < _weight(matrix):
                return turn.times(_root(inner, exponent)).times(turn.transposed())
    return chains.of_word((as_link(matrix)._replace(power=exponent),))


def symbolic_power(matrix: chains.Matrix, exponent: Poly) -> chains.Matrix:
    """A^(n + k) = A^n A^k for whole n and k from 0 up. A^n itself is a letter that nothing is known of."""
    if (entry := diagonal_of(matrix)) is not None:
        return _diagonal(matrix, powers.general_power(entry, exponent))
    if exponent.number is not None:
        return matrix_power(matrix, exponent.offset)
    if not (signs.is_integer(exponent) and signs.nonnegative(exponent)):
        raise Stuck
    if not matrix.cell:
        raise Stuck
    in_sum = any(map(indices.is_index, exponent.free))  # a sum shifts its own index
    if (
        signs.positive(exponent)
        and abs(Fraction(exponent.offset)) < _HIGHEST_POWER
        and (exponent.offset > 0 or not in_sum)
    ):
        return symbolic_power(matrix, exponent - 1).times(matrix)
    scalar, matrix = scalar_part(matrix)
    word = chains.as_word(matrix) or ()
    if len(word) > 2 and word[:1] == chains.inverted(word[-1:]):  # (S B S⁻¹)^n = S B^n S⁻¹
        inner = symbolic_power(chains.of_word(word[1:-1]), exponent)
        result = chains.of_word(word[:1]).times(inner).times(chains.of_word(word[-1:]))
    else:
        link = as_link(matrix)
        letter = make("function", chains.SYMBOLIC_POWER, (matrix.rows, matrix.rows, link.letter, exponent))
        result = chains.of_word((chains.Link(letter, link.transposed),))
    return result.holding(result.cell * powers.general_power(scalar, exponent))


def determinant_of_word(word: chains.Word) -> Poly:
    parts = []
    for link in word:
        atom = make("det", None, (link.letter,))
        if chains.has_trait(link.letter, "orthogonal"):
            atom.wraps = PLUS_OR_MINUS_ONE
        if link.letter.data == chains.SYMBOLIC_POWER:
            base = determinant(chains.unpacked(link.letter.args[2]))
            parts.append(powers.general_power(base, link.letter.args[3] * link.power))
        elif current().by_entries and chains.has_trait(link.letter, "diagonal"):
            parts.append(powers.power(determinant(chains.unpacked(link.letter)), link.power))
        else:
            parts.append(powers.power(atom.poly, link.power))
    return product_of(parts)


def determinant(matrix: chains.Matrix) -> Poly:
    size = matrix.rows
    if matrix.row is None or size is None:
        return matrix.cell
    if not matrix.cell:
        return ZERO
    if word := _square_word(matrix):
        if len(word) > 1:
            fire(Rule.DETERMINANT)
        return determinant_of_word(word)
    if (entry := diagonal_of(matrix)) is not None:
        return products.product_over(matrix.row, entry)
    scalar, matrix = scalar_part(matrix)
    if not scalar:
        return ZERO
    return powers.general_power(scalar, size) * _determinant_of_primitive(matrix)


def _determinant_of_primitive(matrix: chains.Matrix) -> Poly:
    fire(Rule.DETERMINANT)
    word = chains.as_word(matrix)
    if word and all(link.rows == link.columns for link in word):
        return determinant_of_word(word)
    if word and any(signs.positive(word[0].rows - link.rows) for link in word if link.rows and word[0].rows):
        return ZERO  # the product passes through a smaller space
    if peeled := _peeled(matrix):
        left, middle, right = peeled
        return determinant_of_word(left + right) * determinant(middle)
    if parts := _rank_one(matrix):
        rest, u, v = parts
        return determinant(rest) * (v.times(inverse(rest)).times(u).cell + 1)
    return make("det", None, (as_link(matrix).letter,)).poly


def letters_inverted(p: Poly) -> list[Atom]:
    """The compounds whose inverse occurs."""
    links = (link for atom in descendants(p) if atom.kind in ("chain", "trace") for link in chains.word_of(atom))
    return list({link.letter: None for link in links if link.letter.kind == "compound" and link.power < 0})


def is_definite(matrix: chains.Matrix) -> bool:
    """Whether a symmetric matrix is shown to be positive definite."""
    mask = definite.of_matrix(matrix)
    if mask == signs.POSITIVE or matrix.row is None:
        return mask == signs.POSITIVE
    if (entry := diagonal_of(matrix)) is not None:
        return signs.positive(entry)
    if mask == signs.NONNEGATIVE:
        return signs.nonzero(determinant(matrix))
    scalar, rest = scalar_part(matrix)
    return signs.positive(scalar) and definite.of_letter(as_link(rest).letter) == signs.POSITIVE
