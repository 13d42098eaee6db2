"""Which definitions to unfold: those that leave the two sides speaking of the same names."""

from __future__ import annotations

from collections.abc import Sequence

from derive.meaning.forms import (
    BINDERS,
    INDEX_LETTERS,
    PROBABILITY_LETTERS,
    key_of,
    letters_in,
    plain_letter,
    spell,
    unbolded,
)
from derive.meaning.scope import Definition
from derive.syntax import Node

Choice = tuple[Definition, ...]
Use = tuple[Node, str, tuple["Use", ...]]  # a form, the name that it counts as, and the uses inside it
_CONSTANTS = frozenset({"e", r"\pi", r"\infty", "I", r"\mathbf{I}", r"\mathbf{1}", r"\mathbf{0}", r"\mathrm{e}"})
_MAX_CHOICES_TRIED = 24
_MAX_UNFOLDED = 10


class Unfolder:
    def __init__(self, definitions: Sequence[Definition]) -> None:
        self.by_key: dict[str, list[Definition]] = {}
        for definition in definitions:
            self.by_key.setdefault(definition.key, []).append(definition)
        self.firm = tuple(definition for definition in definitions if definition.firm)
        self.kinds = {definition.head.kind for definition in definitions}
        self._uses: dict[Node, tuple[Use, ...]] = {}
        self._candidates: dict[Node, list[Definition]] = {}

    def choices(self, left: Node, right: Node, count: int = 3) -> list[tuple[int, Choice]]:
        """The best few, each with the number of names that stand on one side only."""
        scores: dict[Choice, int] = {}
        frontier: list[tuple[int, Choice]] = [(0, self.firm)]
        seen = {frozenset(self.firm)}
        while frontier and len(scores) < _MAX_CHOICES_TRIED:
            choice = frontier.pop(0)[1]
            (ours, our_open), (theirs, their_open) = self.names(left, choice), self.names(right, choice)
            lonely = ours ^ theirs
            scores[choice] = len(lonely)
            if sum(not score for score in scores.values()) >= count:
                break
            for names, definition in (*our_open, *their_open):
                wider = (*choice, definition)
                if (names & lonely or definition.head.kind not in ("symbol", "call")) and frozenset(wider) not in seen:
                    seen.add(frozenset(wider))
                    frontier.append((len(lonely) + len(wider), wider))
            frontier.sort(key=lambda entry: entry[0])
        best = sorted(scores, key=lambda choice: (scores[choice], len(choice)))[:count]
        sure = (choice for choice in scores if all(definition.fresh for definition in choice))
        surest = min(sure, key=lambda choice: (scores[choice], len(choice)))  # only on such a one may an alarm rest
        best += [surest] * (surest not in best and surest != self.firm)
        if self.firm not in best and scores[self.firm] <= scores[best[0]] + 2:
            best.append(self.firm)
        best.sort(key=lambda choice: (choice != self.firm, scores[choice] - 1.5 * (choice == surest)))
        found = [(scores[choice], choice) for choice in best]
        return found + self._wider(left, right, min(found, key=lambda entry: entry[0])[1], set(map(frozenset, best)))

    def _wider(
        self, left: Node, right: Node, choice: Choice, known: set[frozenset[Definition]]
    ) -> list[tuple[int, Choice]]:
        """A name on both sides may need its definition too: each such one alone, then all of them."""

        def still_open(choice: Choice) -> list[Definition]:
            found = [definition for side in (left, right) for _, definition in self.names(side, choice)[1]]
            found = [definition for definition in found if definition.fresh or letters_in(definition.value)]
            return list({definition.head: definition for definition in reversed(found)}.values())

        wider = [(*choice, definition) for definition in still_open(choice)[:3]]
        while len(choice) < len(self.firm) + _MAX_UNFOLDED and (more := still_open(choice)):
            choice = (*choice, more[-1])
        found = []
        for candidate in (*wider, choice):
            if frozenset(candidate) not in known:
                known.add(frozenset(candidate))
                found.append((len(self.names(left, candidate)[0] ^ self.names(right, candidate)[0]), candidate))
        return found

    def names(self, side: Node, choice: Choice) -> tuple[set[str], list[tuple[set[str], Definition]]]:
        """The names left once `choice` is unfolded, and the definitions that could be unfolded next."""
        still_open: list[tuple[set[str], Definition]] = []

        def visit(uses: tuple[Use, ...], inside: Choice) -> set[str]:
            names: set[str] = set()
            for node, name, inner in uses:
                candidates = [found for found in self.candidates(node) if found not in inside]
                chosen = next((found for found in candidates if found in choice), None)
                own = visit(inner, inside) if inner and (not chosen or node.kind in ("call", "slope")) else set()
                if chosen and len(inside) < _MAX_UNFOLDED:
                    parameters = {_counted(part) for part in chosen.bind(node) or ()}
                    own |= visit(self.uses(chosen.value), (*inside, chosen)) - parameters
                elif not chosen:
                    own |= {name} - {""}
                    still_open.extend((own, found) for found in candidates)
                if node.kind in (*BINDERS, "limit"):
                    own = own - {_counted(node.children[0])}
                names |= own
            return names

        return visit(self.uses(side), ()), still_open

    def candidates(self, node: Node) -> list[Definition]:
        if node not in self._candidates:
            filed = self.by_key.get(key_of(node), []) if node.kind in self.kinds else []
            found = [definition for definition in filed if definition.bind(node) is not None]
            if node.kind == "function":
                found = self.by_key.get(node.text + "()", [])
            self._candidates[node] = found
        return self._candidates[node]

    def uses(self, node: Node) -> tuple[Use, ...]:
        if node not in self._uses:
            inner = () if node.kind == "symbol" else node.children[node.kind == "call" :]
            if node.kind == "slope":
                inner = (node.children[0],)
            uses = tuple({use[0]: use for child in inner for use in self.uses(child)}.values())
            if node.kind == "derivative" and node.children[0].kind == "symbol":
                uses = ((Node("function", key_of(node.children[0])), "", uses[:1]), *uses[1:])
            counts = node.kind in ("symbol", "call", "opaque", "limit", *BINDERS) or self.candidates(node)
            self._uses[node] = ((node, _counted(node), uses),) if counts else uses
        return self._uses[node]


def _counted(node: Node) -> str:
    """The name under which a form is counted: x, its bold form and its entries x_i are one."""
    if node.kind == "symbol":
        if node.text in _CONSTANTS or (not node.children and node.text in INDEX_LETTERS - {"n", "m", "t", "c"}):
            return ""
        return spell(
            unbolded(node.text), [script for script in node.children if script.text not in INDEX_LETTERS - {"n"}]
        )
    if node.kind == "call":
        letter = node.children[0].text
        return "p()" if letter in PROBABILITY_LETTERS else plain_letter(letter) + "()"
    return node.text if node.kind == "opaque" else ""
