"""One of several siblings breaks the pattern of the others: terms of a sum, items of a list, links of a chain rule."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from derive.diagnose.complaints import Complaint, Proofread
from derive.edits.sides import unsigned
from derive.edits.slips import RIGHT
from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.names import name
from derive.forms.notation.items import core, items_of, unbraced
from derive.forms.queries import all_names, head_symbol, signed_terms, variables_of
from derive.syntax import EMPTY, Node

_LEAST_ENTRIES = 4
_LEAST_REPEATED = 5  # words in a term that nobody would add twice


class _Difference(NamedTuple):
    path: tuple[int, ...]
    ours: Node
    theirs: Node


def complaints(side: Proofread) -> Iterator[Complaint]:
    for node in side.tree.walk():
        if node is side.tree and node.kind == "list":
            continue  # it may be cut out of `X_1 = x_1, …, X_n = x_n`
        is_column = node.kind == "table" and all(len(row.children) == 1 for row in node.children)
        if node.kind == "table":
            yield from _odd_entry(side, [row.children for row in node.children])
        if node.kind in ("sum", "list", "row") or is_column:
            items = [item.children[0] if is_column else unsigned(item) for item in node.children]
            for place, item in enumerate(items):
                if item.kind == "dots" and 0 < place < len(items) - 1:
                    yield from _after_dots(side, items[max(0, place - 2) : place], items[place + 1 :])
            dots = next((place for place, item in enumerate(items) if item.kind == "dots"), 0)
            if node.kind == "sum" and 2 <= dots < len(items) - 1:  # two terms show the pattern, and one ends it
                yield from (*_odd_sign(side, node.children, dots), *_odd_power(side, items, dots))
            for run in zip(items, items[1:], items[2:], strict=False):
                yield from _third_in_run(side, *run)
    yield from _repeated_term(side)
    yield from _chain_rule(side)
    if side.link.keeps_name and side.number != RIGHT:
        yield Complaint(f"the row above has already set up {side.text(side.tree)}")


def _differences(ours: Node, theirs: Node, path: tuple[int, ...] = ()) -> list[_Difference]:
    if ours == theirs:
        return []
    if (ours.kind, ours.text, len(ours.children)) != (theirs.kind, theirs.text, len(theirs.children)):
        return [_Difference(path, ours, theirs)]
    pairs = enumerate(zip(ours.children, theirs.children, strict=True))
    return [found for place, pair in pairs for found in _differences(*pair, (*path, place))]


def _counters(first: Node, second: Node) -> list[_Difference]:
    """The places in which two siblings count up by one, if they differ in nothing else."""
    found = _differences(first, second)
    counts = all(a.text.isdigit() and b.text.isdigit() and int(b.text) == int(a.text) + 1 for _, a, b in found)
    return found if counts and any(part.kind == "scripted" for part in first.walk()) else []


def _bare(node: Node) -> Node:
    while node.kind == "group":
        node = node.children[0]
    return node


def _after_dots(side: Proofread, before: Sequence[Node], after: Sequence[Node]) -> Iterator[Complaint]:
    last, found = after[0], _differences(before[-1], after[0])
    if before[-1].kind == "scripted" and [d.path for d in found] == [(0,), (1,)] and found[0].ours.kind == "name":
        ours, theirs = name(found[0].ours.text), name(found[0].theirs.text)
        if ours.letter.lower() == theirs.letter.lower() and not any(
            core(item).text == found[0].ours.text for item in after
        ):
            yield _changing(side, found[0].theirs, found[0].ours, "the last of a list has another name than the first")
    counters = _counters(*before) if len(before) == 2 else []
    if len(counters) < 2 or len({int(counter.ours.text) for counter in counters}) > 1:
        return
    if [d.path for d in found] == [counter.path for counter in counters]:
        # The 0 of `x_{02}` stays, and only the 2 counts.
        is_double = len({len(d.ours.text) for d in found}) > 1
        is_out_of_step = len({_bare(d.theirs) for d in found}) > 1 and not is_double
        if is_out_of_step and all(_is_index(before[-1], d.path) for d in found):
            yield Complaint(f"the indices of {side.text(last)} do not keep in step, as those before the dots do")
    elif len(items_of(last)) == 1 < len(factors := items_of(before[-1])) and core(last) == core(factors[0]) != last:
        yield Complaint(f"{side.text(last)} lacks the factor that the terms before the dots have")


def _is_index(node: Node, path: tuple[int, ...]) -> bool:
    """And no exponent, which may run from one end while the index runs from the other."""
    for place in path:
        if node.kind == "scripted" and place == 2:
            return unbraced(node.children[2]).kind == "group"
        node = node.children[place]
    return True


def _odd_sign(side: Proofread, terms: Sequence[Node], dots: int) -> Iterator[Complaint]:
    """Numbered terms around dots are added, or subtracted, or take turns."""
    if not (counters := _counters(*map(unsigned, terms[dots - 2 : dots]))):
        return
    paths, model = [counter.path for counter in counters], unsigned(terms[dots - 1])
    run = [term for term in terms if [d.path for d in _differences(model, unsigned(term))] in ([], paths)]
    if terms[dots + 1] in run:
        minuses = [term for term in run if term.kind == "signed" and term.text == "-"]
        is_last = minuses == [terms[dots + 1]] and terms[dots].text == "+"
        if not minuses and terms[dots].text == "-" and terms[dots].kind == "signed":
            slip = side.edit(terms[dots].start, terms[dots].start + 1, "change - to +", "+")
            yield Complaint("like terms are added, but the dots among them are subtracted", slip)
        if len(minuses) == 1 and (is_last or len(run) > 3 and minuses[0] is run[2]):
            slip = side.edit(minuses[0].start, minuses[0].start + 1, "change - to +", "+")
            yield Complaint(f"of like terms, only {side.text(unsigned(minuses[0]))} is subtracted", slip)


def _odd_power(side: Proofread, terms: Sequence[Node], dots: int) -> Iterator[Complaint]:
    """In `x_1^2 + x_2^3 + … + x_n^2`, the powers neither stay nor count."""
    run = (*terms[dots - 2 : dots], terms[dots + 1])
    stems, powers = zip(*map(_stem_and_power, run), strict=True)
    usual = max(powers, key=powers.count)
    goes_on = any(_stem_and_power(term)[0] == stems[0] for term in terms[dots + 2 :])  # the powers may take turns
    if goes_on or len(set(stems)) > 1 or powers.count(usual) != 2 or usual.kind != "number":
        return
    term, power = next(pair for pair in zip(run, powers, strict=True) if pair[1] != usual)
    if term is not run[0] and (not power or power.kind == "number"):  # the first may stand outside the run
        start, end = side.script(power) if power else (term.end, term.end)
        slip = side.edit(start, end, f"make the power {usual.text}", "^", "{", side.copy(usual), "}")
        yield Complaint(f"of like terms, only {side.text(term)} does not have the power {usual.text}", slip)


def _stem_and_power(term: Node) -> tuple[tuple[object, ...], Node]:
    """The stem is the term without its subscripts and its last exponent."""
    *factors, last = items_of(term)
    base, power = (last.children[0], last.children[2]) if last.kind == "scripted" else (last, EMPTY)
    return tuple(map(_without_subscripts, (*factors, base))), power


def _without_subscripts(node: Node) -> object:
    children = node.children[::2] if node.kind == "scripted" else node.children
    return node.kind, node.text, tuple(map(_without_subscripts, children))


def _third_in_run(side: Proofread, first: Node, second: Node, third: Node) -> Iterator[Complaint]:
    """In `a_1 x_1 + a_2 x_2 + a_3 x_2`, one index was copied and not counted up."""
    counters, next_counters = _counters(first, second), _counters(second, third)
    paths = {counter.path for counter in next_counters}
    if len(counters) > 1 and len(paths) == len(counters) - 1 and paths < {counter.path for counter in counters}:
        yield Complaint(f"an index of {side.text(third)} does not count on, as those before it do")


def _odd_entry(side: Proofread, rows: Sequence[Sequence[Node]]) -> Iterator[Complaint]:
    """In a matrix of entries such as a_{ij}, one index is that of the row and the other that of the column."""
    cells = {
        (across, down): [word for word in side.words[cell.start : cell.end] if word not in "{},"]
        for across, row in enumerate(rows)
        for down, cell in enumerate(row)
        if cell and cell.kind != "dots"
    }
    if len(cells) < _LEAST_ENTRIES or len({len(words) for words in cells.values()}) > 1 or len(set(map(len, rows))) > 1:
        return
    sample = next(iter(cells.values()))
    varying = [at for at in range(len(sample)) if len({words[at] for words in cells.values()}) > 1]
    is_symmetric = all(cells.get(place[::-1]) == words for place, words in cells.items())
    if len(varying) != 2 or "_" not in sample[: varying[0]] or is_symmetric:
        return

    def strays(at: int, axis: int) -> int:
        lines = ([words[at] for place, words in cells.items() if place[axis] == n] for n in {p[axis] for p in cells})
        return sum(len(line) - max(map(line.count, line)) for line in lines)

    if min(strays(varying[0], axis) + strays(varying[1], 1 - axis) for axis in (0, 1)) == 1:
        yield Complaint("one entry of the matrix has an index that its row or its column does not")


def _changing(side: Proofread, old: Node, new: Node, message: str) -> Complaint:
    return Complaint(message, side.replace(old, f"change {side.text(old)} to {side.text(new)}", side.copy(new)))


def _repeated_term(side: Proofread) -> Iterator[Complaint]:
    """A term that was copied and not adapted. On the way through a derivation, a term may well stand twice."""
    if side.number != RIGHT or not side.link.display or f.ZERO in side.others:
        return
    is_stencil = side.link.stands_alone and side.tree.kind == "frac" and "-" not in side.link.left
    if not (side.link.names_value or is_stencil or isinstance(side.opposite, f.Sum)):
        return
    for node in (node for node in side.values if node.kind == "sum" and len(node.children) == 2):
        first, second = node.children
        is_long = first.end - first.start >= _LEAST_REPEATED and any(part.kind == "name" for part in first.walk())
        cancels = second.text == "-" and node is side.tree and side.link.beside[1] not in ((), ("0",))
        if first == unsigned(second) and is_long and (cancels or side.link.closes):
            yield Complaint(f"the term {side.text(first)} stands twice")


def _chain_rule(side: Proofread) -> Iterator[Complaint]:
    """Derivatives that chain from the same function must end in the same variable."""
    whole = side.opposite
    if side.number != RIGHT or not isinstance(whole, f.Derivative) or len(whole.by) != 1 or not whole.by[0]:
        return
    for _, term in signed_terms(side.form):
        factors = [part for part in term.children if not isinstance(part, f.Times)] if isinstance(term, f.Mul) else []
        links = [part for part in factors if isinstance(part, f.Derivative) and len(part.by) == 1]
        if len(links) < 2 or links != factors or head_symbol(links[0].body) != head_symbol(whole.body):
            continue
        end = links[-1].by[0]
        is_chain = all(outer.by[0] == head_symbol(inner.body) for outer, inner in pairwise(links))
        is_dummy = isinstance(end, f.Symbol) and not variables_of(end).isdisjoint(conventions.INDICES)
        is_related = {found.latex for found in all_names(filter(None, (end, whole.by[0])))} <= {*side.link.spoken}
        is_other = end != whole.by[0] and not is_dummy and not is_related  # as by "since z = u + b"
        if is_chain and head_symbol(whole.body) and is_other and side.link.sign == "=":
            yield Complaint("the chain rule ends in another variable than the derivative is by")
