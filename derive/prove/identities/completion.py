"""Equations between matrix products, as rules that shorten words. Overlapping rules give new ones (Buchberger).

From K (XᵀX + λI) = I and (XXᵀ + λI) L = I, for example, comes K Xᵀ = Xᵀ L. A word is held as a string, with a
character for each link, so that finding one word in another is quick.
"""

from __future__ import annotations

from collections.abc import Iterable

from derive.prove.normal import chains, powers, signs
from derive.prove.normal.chains import Link, Word
from derive.prove.normal.factors import cancelled
from derive.prove.normal.form import ONE, Poly, total
from derive.prove.scope import spend

Combination = dict[str, Poly]
_MOST_RULES, _LONGEST = 200, 12


def _order(text: str) -> tuple[int, str]:
    return len(text), text


def _combined(parts: Iterable[tuple[str, Poly]]) -> Combination:
    found: Combination = {}
    for text, scale in parts:
        found[text] = cancelled(found[text] + scale) if text in found else scale
    return {text: scale for text, scale in found.items() if scale}


class Rules:
    def __init__(self, links: Iterable[Link]) -> None:
        both = {version: None for link in links for version in (link, *chains.reverse((link,)))}
        ordered = sorted(both, key=lambda k: (k.letter.height, k.power < 0, k.letter.key, k.transposed, k.power))
        self.characters = {link: chr(65 + place) for place, link in enumerate(ordered)}
        self.links = {character: link for link, character in self.characters.items()}
        self.rules: dict[str, Combination] = {}
        self.unpaired: list[str] = []
        self.forms: dict[str, Combination] = {}
        for link, character in self.characters.items():
            if link.power in (1, -1) and (other := self.characters.get(link._replace(power=-link.power))):
                self._add({character + other: ONE, "": -ONE})

    def _text(self, word: Word) -> str:
        for link in word:
            if link not in self.characters:
                self.characters[link] = chr(65 + len(self.characters))
                self.links[self.characters[link]] = link
        return "".join([self.characters[link] for link in word])

    def assume(self, relation: dict[Word, Poly]) -> None:
        """The combination of words is zero, and so is its transpose."""
        self._add({self._text(word): scale for word, scale in relation.items()})
        self._add({self._text(chains.reverse(word)): scale for word, scale in relation.items()})

    def _add(self, relation: Combination) -> None:
        relation = self._reduced(relation.items())
        lead = max(relation, key=_order, default="")
        if lead and len(lead) <= _LONGEST and signs.nonzero(relation[lead]):
            scale = -powers.power(relation.pop(lead), -1)
            self.rules[lead] = {text: cancelled(value * scale) for text, value in relation.items()}
            self.unpaired.append(lead)
            self.forms = {}
            for longer in [other for other in self.rules if lead in other and other != lead]:
                if longer in self.rules:
                    self._add({**self.rules.pop(longer), longer: -ONE})

    def _reduced(self, parts: Iterable[tuple[str, Poly]]) -> Combination:
        return _combined((short, scale * own) for text, scale in parts for short, own in self._form(text).items())

    def _form(self, text: str) -> Combination:
        if text not in self.forms:
            spend()
            lead = next((lead for lead in self.rules if lead in text), None)
            if lead is None:
                return {text: ONE}
            before, _, after = text.partition(lead)
            self.forms[text] = self._reduced((before + short + after, c) for short, c in self.rules[lead].items())
        return self.forms[text]

    def grow(self) -> bool:
        """One round: the two ways to shorten a word that starts with one rule and ends with another must agree."""
        batch, self.unpaired = sorted(self.unpaired, key=_order), []
        for lead in batch:
            for other in list(self.rules):
                for a, b in dict.fromkeys(((lead, other), (other, lead))):
                    for shared in range(1, min(len(a), len(b))):
                        if a[-shared:] == b[:shared] and len(a) + len(b) - shared <= _LONGEST:
                            self._overlap(a, b, shared)
        return bool(self.unpaired)

    def _overlap(self, a: str, b: str, shared: int) -> None:
        if a in self.rules and b in self.rules and len(self.rules) < _MOST_RULES:
            first = [(text + b[shared:], scale) for text, scale in self.rules[a].items()]
            second = [(a[:-shared] + text, -scale) for text, scale in self.rules[b].items()]
            self._add(_combined(first + second))

    def _word(self, text: str) -> Word:
        return tuple([self.links[character] for character in text])

    def entry(self, word: Word, row: Poly | None, column: Poly | None) -> Poly:
        # A word and its transpose are shortened by different rules, so like entries must be read the same way round.
        if (0 if row is None else row.key) > (0 if column is None else column.key):
            word, row, column = chains.reverse(word), column, row
        form = self._form(self._text(word))
        return total([chains.chain(self._word(text), row, column) * scale for text, scale in form.items()])

    def trace(self, word: Word, size: Poly) -> Poly:
        text = self._text(word)
        for turn in range(len(text)):
            turned = text[turn:] + text[:turn]
            form = self._form(turned)
            if turned not in form:
                # Among words of one length, turning them round may undo a rule, so only shorter ones go on.
                rows = word[turn].rows or size
                parts = (
                    (self.trace if len(short) < len(text) else chains.trace)(self._word(short), rows) * scale
                    for short, scale in form.items()
                )
                return total(parts)
        return chains.trace(word, size)
