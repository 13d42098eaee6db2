"""Equations between matrices, as rules that shorten words. Overlapping rules give new ones (Buchberger's method).

From K (XᵀX + λI) = I and (XXᵀ + λI) L = I, for example, comes K Xᵀ = Xᵀ L.
"""

from __future__ import annotations

from collections.abc import Iterator

from derive.prove.normal import chains, indices, matrices, powers, rebuild, signs, sums
from derive.prove.normal.chains import Link, Matrix, Word
from derive.prove.normal.form import Atom, Poly, descendants, product_of, single, total
from derive.prove.rules import Rule
from derive.prove.scope import current, fire

_MOST_RULES, _LONGEST = 40, 9
WordRule = tuple[Word, Matrix]


def _length(p: Poly, matrix: Matrix) -> int:
    chains_in = [atom for atom in descendants(p) if atom.kind == "chain" and matrix.varies(atom)]
    return sum(len(atom.args) - 2 for atom in chains_in)


def _order(word: Word) -> tuple[object, ...]:
    return len(word), [(link.letter.height, link.power < 0, link.letter.key, link.transposed) for link in word]


def add_rule(relation: Matrix) -> list[WordRule]:
    """Use `relation` = 0 to replace its longest word, and that word's transpose."""
    added = []
    for version in (relation, relation.transposed()):
        version = version.holding(rebuild.refreshed(version.cell))
        groups = version.cell.collect(version.varies)
        found = {m: chains.word_between(m[0][0], *version[1:]) for m in groups if len(m) == 1 and m[0][1] == 1}
        words = {monomial: word for monomial, word in found.items() if word}
        if not words:
            continue
        lead = max(words, key=lambda monomial: _order(words[monomial]))
        word = words[lead]
        others = [single(monomial) for monomial in groups if monomial not in words]
        if signs.nonzero(groups[lead]) and len(word) <= _LONGEST and all(_length(p, version) < len(word) for p in others):
            rest = total([single(m) * powers.divide(c, -groups[lead]) for m, c in groups.items() if m != lead])
            added.append((word, version.holding(rest)))
            current().word_rules.append(added[-1])
            current().memo = {}
    return added


def _product(*pieces: Word | Matrix, rows: Poly | None, columns: Poly | None) -> Matrix:
    row, column = indices.axis(rows), indices.axis(columns)
    return Matrix(chains.joined(pieces, indices.slot(row), indices.slot(column)), row, column)


def _overlaps(first: WordRule, second: WordRule) -> Iterator[Matrix]:
    """The two ways to shorten a word that begins with one rule and ends with the other must agree."""
    (a, a_value), (b, b_value) = first, second
    for shared in range(1, min(len(a), len(b))):
        if a[-shared:] == b[:shared]:
            sizes = {"rows": a[0].rows, "columns": b[-1].columns}
            yield _product(a_value, b[shared:], **sizes).plus(_product(a[:-shared], b_value, **sizes), -1)
    for place in range(len(a) - len(b) + 1) if len(b) < len(a) else ():
        if a[place : place + len(b)] == b:
            sizes = {"rows": a[0].rows, "columns": a[-1].columns}
            yield a_value.plus(_product(a[:place], b_value, a[place + len(b) :], **sizes), -1)


def _cancellations(p: Poly, relations: list[Matrix]) -> list[WordRule]:
    """A A⁻¹ = I needs no rule, but it overlaps with the others."""
    atoms = [atom for cell in (p, *[relation.cell for relation in relations]) for atom in descendants(cell)]
    links = [link for atom in atoms if atom.kind in ("chain", "trace") for link in chains.word_of(atom)]
    letters = {link.letter: None for link in links if link.power == -1 and link.letter.kind == "matrix"}
    found = []
    for letter in letters:
        if not any(map(indices.is_closing_name, letter.free)):
            pairs = [(Link(letter, power=power), Link(letter, power=-power)) for power in (1, -1)]
            for pair in dict.fromkeys([*pairs, *map(chains.reverse, pairs)]):
                found.append((pair, chains.identity(letter.args[0])))
    return found


def inverse_relations(p: Poly) -> list[Matrix]:
    found = []
    for letter in matrices.letters_inverted(p):
        if not any(map(indices.is_closing_name, letter.free)):
            inverse, inner = chains.of_word((Link(letter, power=-1),)), chains.contents(letter)
            unit = chains.identity(inner.rows)
            found += [inverse.times(inner).plus(unit, -1), inner.times(inverse).plus(unit, -1)]
    return found


def reductions(p: Poly, relations: list[Matrix]) -> Iterator[Poly]:
    """`p`, shortened further after each round of new rules. The rules stay in the scope."""
    known = _cancellations(p, relations)
    fresh = [rule for relation in relations for rule in add_rule(relation)]
    while fresh:
        p = rebuild.refreshed(p)
        yield p
        batch, fresh = fresh, []
        for rule in batch:
            known.append(rule)
            for other in known:
                for relation in (*_overlaps(rule, other), *(_overlaps(other, rule) if other is not rule else ())):
                    if relation.cell and len(current().word_rules) < _MOST_RULES:
                        fresh += add_rule(relation)


def shortened(p: Poly) -> Poly:
    """With each inverse of a sum cancelled against that sum, where it plainly stands beside it."""
    with current().branch():
        for result in reductions(p, inverse_relations(p)):
            if result != p:
                fire(Rule.INVERSE_OF_SUM)
            return result
    return p


def fold_families(bounds: list[Atom], body: Poly) -> Poly:
    """Close a sum so that Σ x_n y_nᵀ, or Σ c_n x_n, becomes one letter."""
    parts = []
    for monomial, scale in sums.sum_over(bounds, body).terms.items():
        factors = [_folded(atom) if atom.kind == "sum" else atom.poly for atom, _ in monomial]
        parts.append(product_of(map(powers.power, factors, [e for _, e in monomial])) * scale)
    return total(parts)


def _folded(atom: Atom) -> Poly:
    body, (index, *others) = rebuild.opened(atom)
    if others or len(body.terms) != 1:
        return atom.poly
    ((monomial, scale),) = body.terms.items()
    inner, outer, bounds, slots, axes = [], [], [], [], []
    for factor, exponent in monomial:
        if factor.kind != "chain" or exponent not in (1, 2) or any(s and index in s.free for s in factor.args[:2]):
            inner.append(single(((factor, exponent),)))
            continue
        for _ in range(int(exponent)):
            more, pieces = chains.exploded(factor, lambda letter: index in letter.free)
            bounds += more
            for piece in pieces:
                entry = piece.atom
                if entry is None or index not in piece.free:
                    outer.append(piece)
                    continue
                word = chains.word_of(entry)
                own = indices.axis(word[0].rows), indices.axis(word[-1].columns)
                inner.append(chains.chain(word, *map(indices.slot, own)))
                axes += filter(None, own)
                slots += filter(None, entry.args[:2])
    if len(axes) not in (1, 2) or any(index in p.free for p in outer):
        return atom.poly
    whole = chains.folded(Matrix(sums.sum_over([index], product_of(inner)), *axes))
    return sums.sum_over(bounds, product_of([whole.at(slots[0], slots[-1]), *outer])) * scale


def unfolded(p: Poly) -> Poly:
    """With each folded letter written as its sum again."""

    def change(atom: Atom) -> Matrix | None:
        return chains.contents(atom) if atom.kind == "folded" else None

    return rebuild.Rewriter(change, None).poly(p)
