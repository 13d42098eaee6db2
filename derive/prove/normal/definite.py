"""Which matrices are invertible or definite, and so the signs of quadratic forms, traces and determinants."""

from __future__ import annotations

from derive.prove.normal import chains, facts, rebuild, signs
from derive.prove.normal.form import Atom, Monomial, Poly, make, single, without
from derive.prove.scope import remembered


def _mark(letter: Atom) -> Poly:
    """An atom that is recorded as positive when the letter is positive definite."""
    return make("apply", "definite", (make("det", None, (letter,)).poly,)).poly


def learn_definite(letter: Atom) -> None:
    if of_letter(letter) != signs.POSITIVE and letter.free:
        facts.learn(make("det", None, (letter,)).poly, signs.POSITIVE)
        if not any(isinstance(root, Atom) for root in letter.free):
            facts.suppose(_mark(letter), signs.POSITIVE)


def is_invertible(link: chains.Link) -> bool:
    if link.rows != link.columns:
        return False
    return link.power < 0 or signs.nonzero(make("det", None, (link.letter,)).poly)


@remembered
def of_letter(letter: Atom) -> int:
    """POSITIVE for positive definite, NONNEGATIVE for semidefinite, else ANY."""
    if letter.args[0] != letter.args[1]:
        return signs.ANY
    if chains.has_trait(letter, "positive definite") or (letter.free and signs.positive(_mark(letter))):
        return signs.POSITIVE
    if chains.has_trait(letter, "positive semidefinite"):
        return signs.NONNEGATIVE
    if chains.has_trait(letter, "diagonal"):
        low = letter.data.domain.low
        if low is not None and getattr(low, "value", -1) >= 0:
            return signs.POSITIVE if letter.data.domain.low_open else signs.NONNEGATIVE
    if letter.kind in ("compound", "folded", "moment") and letter.data:
        return of_matrix(chains.contents(letter))
    return signs.ANY


def of_word(word: chains.Word) -> int:
    """Whether the word is Bᵀ M B with M definite."""
    half = len(word) // 2
    outer = word[len(word) - half :]
    if chains.reverse(outer) != word[:half]:
        return signs.ANY
    mask = signs.POSITIVE
    if len(word) % 2:
        mask = of_letter(word[half].letter)
        if mask == signs.NONNEGATIVE and is_invertible(word[half]):
            mask = signs.POSITIVE
    return mask if all(map(_is_injective, outer)) else mask | signs.NIL


def _is_injective(link: chains.Link) -> bool:
    if link.columns is None and (link.letter.kind == "ones" or chains.has_trait(link.letter, "unit")):
        return True
    return is_invertible(link)


def of_matrix(matrix: chains.Matrix) -> int:
    """The signs that xᵀ M x can have for x other than 0, judged term by term."""
    if matrix.rows != matrix.columns:
        return signs.ANY
    if matrix.row is None:
        return signs.sign(matrix.cell)
    mask = signs.NIL
    for monomial, coefficient in matrix.cell.collect(matrix.varies).items():
        mask = signs.plus(mask, signs.times(signs.sign(coefficient), _of_term(matrix, monomial)))
    return mask


def _of_term(matrix: chains.Matrix, monomial: Monomial) -> int:
    row, column = matrix.row, matrix.column
    assert row is not None and column is not None
    if len(monomial) == 1 and monomial[0][1] == 1 and (word := chains.word_between(monomial[0][0], row, column)):
        return of_word(word)
    for atom, exponent in monomial:
        if atom.kind == "delta" and atom.poly == chains.chain((), row.poly, column.poly):
            return signs.sign(rebuild.renamed(without(monomial, atom), column, row))
        if atom.kind == "sum" and exponent == 1 and len(monomial) == 1:
            return of_matrix(matrix.holding(rebuild.opened(atom)[0])) | signs.NIL
    left = single(tuple(factor for factor in monomial if column not in factor[0].free))
    outer = left * rebuild.renamed(left, row, column) == single(monomial)
    return signs.NONNEGATIVE if outer else signs.ANY


def sign(atom: Atom) -> int:
    if atom.kind == "det":
        (letter,) = atom.args
        mask = of_letter(letter)
        mask = signs.ANY if mask & signs.NEGATIVE else mask
        return mask & signs.NONZERO if chains.has_trait(letter, "invertible") else mask
    word = chains.word_of(atom)
    if atom.kind == "trace":
        masks = [of_word(word[k:] + word[:k]) for k in range(len(word))]
        if len(word) == 2:  # the trace of a product of two semidefinite matrices
            both = of_word(word[:1]) | of_word(word[1:])
            masks.append(signs.ANY if both & signs.NEGATIVE else both)
        mask = signs.ANY
        for found in masks:
            mask &= found
        return mask
    if atom.args[0] != atom.args[1]:
        return signs.ANY
    mask = of_word(word)
    if mask == signs.NONNEGATIVE and atom.args[0] is None and of_word(word[1:-1]) == signs.POSITIVE and len(word) > 2:
        return signs.sign(chains.chain((word[0], word[-1]), None, None))
    return mask
