"""Substitution. Each atom that changes is built anew by its own rules, so the result is a normal form again."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, Protocol

from derive.prove.normal import chains, declarations, functions, indices, matrices, powers, products, sums
from derive.prove.normal.extensions import extensions
from derive.prove.normal.form import ONE, Atom, Poly, make, product_of, single, total
from derive.prove.scope import Stuck, spend
from derive.terms import Var

# The new value of an atom (a Poly) or of a letter (a Matrix), or None to look inside it.
Change = Callable[[Atom], Any]
Summed = Callable[[list[Atom], Poly], Poly]


class WordRules(Protocol):
    """Equations that shorten products of matrices."""

    def entry(self, word: chains.Word, row: Poly | None, column: Poly | None) -> Poly: ...

    def trace(self, word: chains.Word, size: Poly) -> Poly: ...


def substitute(p: Poly, values: Mapping[Atom, Poly]) -> Poly:
    """Replace bound variables, symbols or any other atoms."""
    if not all(atom.free for atom in values):
        return Rewriter(values.get, None).poly(p)
    roots = frozenset().union(*[atom.free for atom in values])
    return p if roots.isdisjoint(p.free) else Rewriter(values.get, roots).poly(p)


def renamed(p: Poly, old: Atom, new: Atom) -> Poly:
    return p if old is new else substitute(p, {old: new.poly})


def rewrite(p: Poly, root: object, change: Change) -> Poly:
    """Offer each atom and letter that depends on the variable `root` to `change`."""
    return Rewriter(change, frozenset((root,))).poly(p)


def refreshed(p: Poly, summed: Summed | None = None) -> Poly:
    """Built again from the leaves, with the facts known by now. `summed` may close the sums."""
    return Rewriter(lambda atom: None, None, summed).poly(p)


def opened(binder: Atom) -> tuple[Poly, list[Atom]]:
    """The body of a sum or product, in fresh indices."""
    bounds = [indices.fresh_like(bound) for bound in binder.args[1:]]
    return substitute(binder.args[0], {old: new.poly for old, new in zip(binder.args[1:], bounds, strict=True)}), bounds


class Rewriter:
    """Visits what depends on `roots` (None: everything). `summed` closes sums, and `words` shortens products."""

    def __init__(
        self, change: Change, roots: frozenset[Any] | None, summed: Summed | None = None, words: WordRules | None = None
    ) -> None:
        self.change, self.roots = change, roots
        self.words = words
        self.summed = summed or sums.sum_over
        self.done: dict[Atom, Any] = {}

    def touches(self, item: Poly | Atom) -> bool:
        return self.roots is None or not self.roots.isdisjoint(item.free)

    def poly(self, p: Poly) -> Poly:
        if not self.touches(p):
            return p
        spend(len(p.terms))
        parts = []
        for monomial, coefficient in p.terms.items():
            kept, changed = [], []
            for atom, exponent in monomial:
                if not self.touches(atom):
                    kept.append((atom, exponent))
                elif atom.kind in ("exp", "power") and self.change(atom) is None:
                    changed.append(self._raised(atom, exponent))
                elif atom.kind == "abs" and self.change(atom) is None:
                    changed.append(powers.absolute_power(self.poly(atom.args[0]), exponent))
                else:
                    changed.append(powers.power(self.atom(atom), exponent))
            parts.append(product_of([single(tuple(kept)), *changed]) * coefficient)
        return parts[0] if len(parts) == 1 else total(parts)

    def _raised(self, atom: Atom, exponent: Any) -> Poly:
        if atom.kind == "exp":
            return powers.exp(self.poly(atom.args[0]) * exponent)
        return powers.general_power(self.poly(atom.args[0]), self.poly(atom.args[1]) * exponent)

    def optional(self, p: Poly | None) -> Poly | None:
        return None if p is None else self.poly(p)

    def atom(self, atom: Atom) -> Poly:
        if atom not in self.done:
            value = self.change(atom)
            self.done[atom] = self._rebuilt(atom) if value is None else value
        return self.done[atom]

    def under(self, bounds: tuple[Atom, ...]) -> tuple[Rewriter, list[Atom]]:
        """A rewriter for the inside of a binder, which also gives it fresh variables."""
        new = [
            (indices.fresh_index if old.data[1] else indices.fresh_real)(*map(self.optional, old.args))
            for old in bounds
        ]
        names = {old: fresh.poly for old, fresh in zip(bounds, new, strict=True)}
        roots = None if self.roots is None else self.roots.union(bounds)
        hidden = frozenset(bounds)

        def change(atom: Atom) -> Any:
            if atom in names:
                return names[atom]
            if hidden.isdisjoint(atom.free):
                return self.change(atom)
            # The change must see the fresh variables, not names that mean something only inside the binder.
            if atom.kind == "symbol":
                member = declarations.symbol(atom.data, tuple(map(inner.poly, atom.args)))
                value = self.change(member.atoms()[0])
                return member if value is None else value
            return None

        inner = Rewriter(change, roots, self.summed, self.words)
        return inner, new

    def _rebuilt(self, atom: Atom) -> Poly:
        args = atom.args
        match atom.kind:
            case "bound" | "pi" | "inf" | "i":
                return atom.poly
            case "symbol":
                return declarations.symbol(atom.data, tuple(map(self.poly, args)))
            case "base":
                return self.poly(args[0])
            case "log":
                return powers.log(self.poly(args[0]))
            case "delta":
                return functions.delta(self.poly(args[0]))
            case "step":
                return functions.step(self.poly(args[0]))
            case "apply":
                return functions.apply(atom.data, tuple(map(self.poly, args)))
            case "call":
                count = atom.data.count
                return functions.call(atom.data, self.arguments(args[:count]), tuple(map(self.optional, args[count:])))
            case "chain" | "trace":
                return self._chain(atom)
            case "det":
                return matrices.determinant(self.letter(args[0]))
            case "sum" | "product":
                inner, bounds = self.under(args[1:])
                body = inner.poly(args[0])
                return self.summed(bounds, body) if atom.kind == "sum" else products.product_over(bounds[0], body)
            case "integral":
                return extensions().rebuilt_integral(atom, self)
            case "mean":
                return extensions().expectation(self.sealed().poly(args[0]))
        raise Stuck

    def sealed(self) -> Rewriter:
        """For the inside of an expectation, which binds every random variable."""

        def change(atom: Atom) -> Any:
            value = None if any(map(declarations.is_random, atom.free)) else self.change(atom)
            cell = value.cell if isinstance(value, chains.Matrix) else value
            if cell is not None and any(map(declarations.is_random, cell.free)):
                raise Stuck
            return value

        return Rewriter(change, self.roots)

    def arguments(self, args: tuple[Any, ...]) -> tuple[Poly | Atom, ...]:
        return tuple(self.poly(arg) if isinstance(arg, Poly) else chains.packed(self.letter(arg)) for arg in args)

    def letter(self, letter: Atom) -> chains.Matrix:
        if not self.touches(letter):
            return chains.unpacked(letter)
        if letter.kind in ("moment", "folded") and (value := self.change(letter)) is not None:
            return value
        if letter not in self.done:
            self.done[letter] = self._letter(letter)
        return self.done[letter]

    def _letter(self, letter: Atom) -> chains.Matrix:
        if letter.kind in ("compound", "moment", "folded"):
            old = letter.args[3:]
            inner, new = (self.sealed() if letter.kind == "moment" else self).under(tuple(filter(None, old)))
            cell = inner.poly(letter.args[2])
            row, column = (new.pop(0) if bound else None for bound in old)
            if letter.kind == "folded":
                return chains.folded(chains.Matrix(cell, row, column))
            if letter.kind == "moment":
                cell = extensions().expectation(cell)
            return chains.Matrix(cell, row, column)
        if letter.data == chains.SYMBOLIC_POWER:
            return matrices.symbolic_power(self.letter(letter.args[2]), self.poly(letter.args[3]))
        sizes = tuple(map(self.optional, letter.args[:2]))
        new_letter = make(letter.kind, letter.data, (*sizes, *self.arguments(letter.args[2:])))
        value = self.change(new_letter)
        return chains.unpacked(new_letter) if value is None else value

    def _chain(self, atom: Atom) -> Poly:
        row, column = map(self.optional, atom.args[:2])
        word = chains.word_of(atom)
        if self.words is not None and not any(indices.is_closing_name(r) for k in word for r in k.letter.free):
            return (
                self.words.entry(word, row, column)
                if atom.kind == "chain"
                else self.words.trace(word, word[0].rows or ONE)
            )
        if not any(self.touches(link.letter) for link in word):
            return chains.chain(word, row, column)
        pieces: list[chains.Word | chains.Matrix] = []
        for link in word:
            if not self.touches(link.letter):
                pieces.append((link,))
                continue
            if self.words is not None and not any(map(indices.is_closing_name, link.letter.free)):
                pieces.append((link,))
                continue
            new = self.letter(link.letter)
            new = matrices.matrix_power(new.transposed() if link.transposed else new, link.power)
            pieces.append(chains.as_word(new) or new)
        value = chains.joined(pieces, row, column) if atom.kind == "chain" else chains.trace_of(pieces)
        if self.words is not None and (again := value.atom) and again.kind == "chain":
            return self.words.entry(chains.word_of(again), *again.args[:2])
        return value


def with_variable(old: Var, new: Var, p: Poly) -> Poly:
    """With one variable or family in the place of another, of the same shape."""

    def change(atom: Atom) -> Poly | chains.Matrix | None:
        if atom.kind not in ("symbol", "matrix") or atom.data != old:
            return None
        if atom.kind == "symbol":
            return declarations.symbol(new, atom.args)
        return chains.of_word((chains.Link(make("matrix", new, atom.args)),))

    return rewrite(p, old, change)
