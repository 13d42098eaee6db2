"""The results of the library that the text calls up at a statement, and what it has said of the letters there."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice

from derive.context.catalogue import Catalogue, catalogue_of
from derive.context.clauses import sentences_before
from derive.context.departures import departures_in
from derive.context.facts import Departure, Mentions, Nearness
from derive.context.hearing import HEADLINE, Heard, heard_in
from derive.context.phrases import Words
from derive.context.setups import Setups
from derive.context.statements import Passage, Sentence, Statement
from derive.forms.base import Form
from derive.results import Result

_JUST_BEFORE, _IN_PARAGRAPH, _IN_SECTION = 2, 5, 40  # sentences
# "This is called the softmax", and "We call it the softmax".
_NAMES_THE_LAST = re.compile(
    r"\W*(?:(?:this|these|that|it)\b[^@]{0,30}\b(?:called|known as|named|termed|(?:is|are) (?:the|an?))"
    r"|we (?:call|refer to) (?:this|these|it))\b[^@]*$",
    re.IGNORECASE,
)
Sources = list[tuple[Nearness, Heard]]  # the nearest last


class Recollection:
    def __init__(self, own: tuple[Result, ...] = ()) -> None:
        self._own = own
        self._setups = Setups()
        self._outer: dict[Passage, Passage | None] = {}  # the section that a section lies in
        self._heard: dict[Sentence | str, Heard] = {}
        self._mentions: dict[Sentence, Mentions | None] = {}

    @cached_property
    def _catalogue(self) -> Catalogue:
        return catalogue_of(self._own)

    def observe(self, statement: Statement, sides: Sequence[Form]) -> None:
        self._setups.observe(statement, sides)

    def at(self, sentence: Sentence) -> Mentions | None:
        """Once the whole document has been observed."""
        if sentence not in self._mentions:
            self._mentions[sentence] = self._gathered(sentence)
        return self._mentions[sentence]

    def _gathered(self, sentence: Sentence) -> Mentions | None:
        own, setups = self._read(sentence), self._setups
        sources = sorted(self._sources(sentence), key=lambda source: source[0])
        near = [heard for nearness, heard in sources if nearness >= Nearness.NEAR]
        headlines = [heard for heard in near if heard is own or len(heard.words) <= HEADLINE]
        if not (called := self._called(sources, near, headlines)):
            return None
        # A heading goes with each sentence under it: "Poisson", and then "its variance".
        headline = frozenset[str]().union(*(heard.words for heard in headlines))
        whole = {phrase for heard in near for phrase in heard.names if phrase in called}
        whole |= {phrase for phrase in called if headline.issuperset(phrase) and not own.words.issuperset(phrase)}
        words = frozenset[str]().union(*(heard.words for heard in near))
        lead = [sentence, *islice(sentences_before(sentence), len(sentence.words) <= HEADLINE)]
        names = [phrase for part in lead for phrase in self._read(part).names]
        departures = departures_in(" ".join(part.text for part in lead), names) | (
            {Departure.ANY} if own.altered else set()
        )
        return Mentions(
            tuple(self._catalogue.recalled(called, whole, words)),
            setups.laws_at(sentence),
            self._roles_at(sentence),
            tuple(sorted({phrase: nearness for nearness, heard in sources for phrase in heard.hypotheses}.items())),
            setups.names_in(sentence),
            tuple(found for part in lead for found in setups.negated_in(part)),
            tuple(sorted(departures)),
        )

    def _called(self, sources: Sources, near: list[Heard], headlines: list[Heard]) -> dict[Words, Nearness]:
        """Each phrase, where it is nearest."""
        found = {phrase: nearness for nearness, heard in sources for phrase in heard.called}
        for nearness, together in ((Nearness.SECTION, near), (Nearness.NEAR, headlines)):
            for phrase in self._catalogue.scattered_in(frozenset[str]().union(*(heard.roots for heard in together))):
                found[phrase] = max(nearness, found.get(phrase, nearness))
        altered = {phrase for heard in near for phrase in heard.altered} - near[-1].names
        return {phrase: nearness for phrase, nearness in found.items() if phrase not in altered}

    def _sources(self, sentence: Sentence) -> Iterator[tuple[Nearness, Heard]]:
        yield Nearness.SENTENCE, self._read(sentence)
        following = sentence.following
        if following and following.section is sentence.section and _NAMES_THE_LAST.match(following.text):
            yield Nearness.NEAR, self._read(following)
        for count, earlier in enumerate(islice(sentences_before(sentence), _IN_SECTION)):
            is_near = count < (_IN_PARAGRAPH if earlier.paragraph is sentence.paragraph else _JUST_BEFORE)
            is_apart = earlier.block is not sentence.block and earlier.block.outer and _is_titled(earlier.block)
            yield Nearness.NEAR if is_near and not is_apart else Nearness.SECTION, self._read(earlier)
        block: Passage | None = sentence.block
        while block:
            if block.opening:
                yield Nearness.NEAR, self._read(block.opening.title)
            block = block.outer
        section = self._around(sentence.section, sentence)
        while section and section.opening:
            yield Nearness.CHAPTER, self._read(section.opening.title)
            section = self._outer.get(section)

    def _around(self, section: Passage, sentence: Sentence) -> Passage | None:
        """The section with a greater heading that this one lies in."""
        if not self._outer:
            while sentence.previous:
                sentence = sentence.previous
            current: Passage | None = sentence.section
            above: list[Passage] = []
            while current:
                above = [found for found in above if _level(found) < _level(current)]
                self._outer[current] = above[-1] if above else None
                above, current = [*above, current] if current.opening else above, current.following
        return self._outer.get(section)

    def _read(self, source: Sentence | str) -> Heard:
        if source not in self._heard:
            self._heard[source] = heard_in(source, self._catalogue, self._setups)
        return self._heard[source]

    def _roles_at(self, sentence: Sentence) -> tuple[tuple[Form | None, Words], ...]:
        """The latest for each name. One that is said of no name counts only just before."""
        found: dict[Form | None, set[Words]] = {None: set()}
        for count, earlier in enumerate((sentence, *islice(sentences_before(sentence), _IN_SECTION))):
            for subject, roles in self._read(earlier).roles.items():
                if subject:
                    found.setdefault(subject, roles)
                elif count <= _JUST_BEFORE:
                    found[None] |= roles
        return tuple((subject, role) for subject, roles in found.items() for role in sorted(roles))


def _level(section: Passage) -> int:
    return section.opening.level if section.opening else 0


def _is_titled(block: Passage) -> bool:
    return bool(block.opening and block.opening.title)
