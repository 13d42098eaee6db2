"""Cancelling the inverse of a sum against that sum, and using assumed equations between matrices."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from derive import terms as t
from derive.prove.identities.completion import Rules
from derive.prove.normal import chains, indices, matrices, powers, rebuild, signs, sums
from derive.prove.normal.chains import Link, Matrix, Word
from derive.prove.normal.form import ONE, Atom, Monomial, Poly, descendants, make, product_of, single, total
from derive.prove.rules import Rule
from derive.prove.scope import fire

_MOST_ROUNDS = 8


def as_words(matrix: Matrix) -> dict[Word, Poly] | None:
    """The matrix as a combination of words, if it is one. The empty word is the identity."""
    square = matrix.rows == matrix.columns
    unit = chains.chain((), indices.slot(matrix.row), indices.slot(matrix.column)) if square else None
    found = {}
    for monomial, scale in matrix.cell.collect(matrix.varies).items():
        word = () if single(monomial) == unit else chains.as_word(matrix.holding(single(monomial)))
        if word is None:
            return None
        found[word] = scale
    return found


def _inverted(cells: Sequence[Poly]) -> list[Atom]:
    letters = {letter: None for cell in cells for letter in matrices.letters_inverted(cell)}
    return [letter for letter in letters if not any(map(indices.is_closing_name, letter.free))]


def reductions(p: Poly, relations: Sequence[Matrix] = (), among: Sequence[Poly] = ()) -> Iterator[Poly]:
    """`p`, shortened further after each round of new rules. `among` holds more inverses that may be of use."""
    cells = [p, *among, *[relation.cell for relation in relations]]
    known = [words for words in map(as_words, relations) if words]
    for letter in _inverted(cells):
        if words := as_words(chains.contents(letter)):
            inverse = Link(letter, power=-1)
            minus_one: dict[Word, Poly] = {(): -ONE}
            known.append({**{(inverse, *word): scale for word, scale in words.items()}, **minus_one})
            known.append({**{(*word, inverse): scale for word, scale in words.items()}, **minus_one})
    atoms = [atom for cell in cells for atom in descendants(cell) if atom.kind in ("chain", "trace")]
    rules = Rules([link for atom in atoms for link in chains.word_of(atom)])
    for relation in known:
        rules.assume(relation)
    for _ in range(_MOST_ROUNDS if known else 0):
        yield rebuild.Rewriter(lambda atom: None, None, words=rules).poly(p)
        if not rules.grow():
            return


def shortened(p: Poly) -> Poly:
    """With each inverse of a sum cancelled against that sum, where it plainly stands beside it."""
    result = next(reductions(p), p)
    if result != p:
        fire(Rule.INVERSE_OF_SUM)
    return result


def with_sums_as_letters(p: Poly) -> Iterator[Poly]:
    """If an inverted sum P is c L + R for a letter L, then P may serve as the variable, with L = (P - R) / c."""
    for letter in _inverted([p]):
        inner = chains.contents(letter)
        if as_words(inner) is not None:
            continue
        for monomial, scale in inner.cell.collect(inner.varies).items():
            word, rest = chains.as_word(inner.holding(single(monomial))), inner.cell - single(monomial) * scale
            if not word or word != (Link(word[0].letter),) or not signs.nonzero(scale):
                continue
            if word[0].letter not in descendants(rest) + descendants(scale):
                variable = indices.fresh_variable(t.Var("P"), traits=("symmetric",) if letter.data else ())
                whole = chains.unpacked(make("matrix", variable, letter.args[:2]))
                value = inner.holding(powers.divide(whole.like(inner) - rest, scale))
                yield rebuild.Rewriter({word[0].letter: value}.get, None).poly(p)
                break


def fold_families(bounds: list[Atom], body: Poly) -> Poly:
    """Close a sum so that Σ x_n y_nᵀ, or Σ c_n x_n, becomes one letter."""
    parts = []
    for monomial, scale in sums.sum_over(bounds, body).terms.items():
        factors = [_folded(atom) if atom.kind == "sum" else atom.poly for atom, _ in monomial]
        parts.append(product_of(map(powers.power, factors, [e for _, e in monomial])) * scale)
    return total(parts)


def _folded(atom: Atom) -> Poly:
    body, every = rebuild.opened(atom)
    for index in every if len(body.terms) == 1 else ():
        if found := _folded_at(index, next(iter(body.terms))):
            bounds, factors = found
            others = [other for other in every if other is not index]
            return fold_families(others, sums.sum_over(bounds, product_of(factors))) * body.lead
    return atom.poly


def _folded_at(index: Atom, monomial: Monomial) -> tuple[list[Atom], list[Poly]] | None:
    """New indices, and factors in them, whose sum is that of the monomial over the index."""
    inner: list[Poly] = []
    outer: list[Poly] = []
    bounds = []
    slots: list[Poly] = []
    axes: list[Atom] = []
    for factor, exponent in monomial:
        if factor.kind != "chain" or exponent not in (1, 2) or any(s and index in s.free for s in factor.args[:2]):
            (inner if index in factor.free else outer).append(single(((factor, exponent),)))
            continue
        for _ in range(int(exponent)):
            more, pieces = chains.exploded(factor, lambda letter: index in letter.free)
            bounds += more
            for piece in pieces:
                if (entry := piece.atom) is None or index not in piece.free:
                    outer.append(piece)
                    continue
                word = chains.word_of(entry)
                own = indices.axis(word[0].rows), indices.axis(word[-1].columns)
                inner.append(chains.chain(word, *map(indices.slot, own)))
                axes += filter(None, own)
                slots += filter(None, entry.args[:2])
    if len(axes) not in (1, 2) or any(index in p.free for p in outer):
        return None
    whole = chains.folded(Matrix(sums.sum_over([index], product_of(inner)), *axes))
    return bounds, [whole.at(slots[0], slots[-1]), *outer]


def unfolded(p: Poly) -> Poly:
    """With each folded letter written as its sum again."""

    def change(atom: Atom) -> Matrix | None:
        return chains.contents(atom) if atom.kind == "folded" else None

    return rebuild.Rewriter(change, None).poly(p)
