"""The results of the library that the text calls up at a statement, and what it has said of the letters there."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from derive.context.catalogue import Catalogue, Words, catalogue_of, roots_of, words_of
from derive.context.clauses import phrase, sentences_before
from derive.context.facts import Mentions, Nearness, Recalled
from derive.context.statements import Passage, Sentence, Statement
from derive.forms import constructs as f
from derive.forms.base import Form
from derive.forms.queries import find, signed_terms
from derive.results import Result
from derive.results import Statement as Formulation

_JUST_BEFORE, _IN_PARAGRAPH, _IN_SECTION = 2, 5, 40  # sentences
_HEADLINE = 4  # words: a heading goes with each sentence under it
_LETTER_IN_NAME = 3  # words of a formula
_MOST_LAWS, _LAWS_LOOK_BACK = 10, 150  # laws, and statements
_WORD_IN_FORMULA = re.compile(r"\\(?:operatorname|text|mathrm)\{([^{}]{2,})\}|_\{([A-Za-z]{2,})\}")
_DEPARTS = phrase(
    r"modif\w+|variant|variation(?!al)|un-?normali[sz]ed|(?:re)?scaled|instead|simplified|our own|unlike"
    r"|up to(?! and\b| @| time| step)"
    r"|naive(?! bayes)|wrong\w*|incorrect\w*|mistake\w*|ignor\w+|neglect\w*|omit\w*|drop(?!out)\w*|special case"
    r"|analog\w+|reminiscent|resembl\w+|shifted|truncated|generali[sz]\w+|replac\w+"
    r"|conventions?|version|revers\w+|opposite(?! the)|other sign"
)


class _Said(NamedTuple):
    """What one sentence or title has."""

    text: str  # its words, each between spaces
    words: frozenset[str]
    roots: frozenset[str]
    names: tuple[Words, ...]
    scattered: tuple[Words, ...]
    altered: tuple[Words, ...]  # such as "logistic", in "half-logistic"
    roles: tuple[tuple[Form | None, Words], ...]


class Recollection:
    def __init__(self, own: tuple[Result, ...] = ()) -> None:
        self._own = own
        self._sides: dict[int, Sequence[Form]] = {}
        self._laws: list[tuple[int, Form | None, f.Law]] = []
        self._sums: list[tuple[int, Form, f.Add]] = []  # such as y = Hx + v
        self._outer: dict[Passage, Passage | None] = {}  # the section that a section lies in
        self._said: dict[Sentence | str, _Said] = {}
        self._mentions: dict[Sentence, Mentions | None] = {}

    @cached_property
    def _catalogue(self) -> Catalogue:
        return catalogue_of(self._own)

    def observe(self, statement: Statement, sides: Sequence[Form]) -> None:
        self._sides[number := statement.number] = sides
        match sides:
            case [*subject, f.Law() as law] if statement.signs[:1] == [r"\sim"]:
                self._laws.append((number, subject[0] if subject else None, law))
            case [f.Symbol() as total, f.Add() as terms]:
                self._sums.append((number, total, terms))
        self._laws += [(number, density.point, density.law) for density in find(f.Density, *sides)]

    def at(self, sentence: Sentence) -> Mentions | None:
        """Once the whole document has been observed."""
        if sentence not in self._mentions:
            self._mentions[sentence] = self._gathered(sentence)
        return self._mentions[sentence]

    def _gathered(self, sentence: Sentence) -> Mentions | None:
        if not (results := tuple(self._recalled(list(self._sources(sentence))))):
            return None
        sides = (side for found in sentence.statements for side in self._sides.get(found.number, ()))
        nearby = tuple(dict.fromkeys(find(f.Symbol, *sides)))
        before = islice(sentences_before(sentence), len(sentence.words) <= _HEADLINE)
        lead = " ".join(part.text for part in (sentence, *before))
        departs = bool(_DEPARTS.search(lead) or self._read(sentence).altered)
        return Mentions(results, self._laws_at(sentence), self._roles_at(sentence), nearby, departs)

    def _recalled(self, sources: list[tuple[Nearness, _Said]]) -> Iterator[Recalled]:
        catalogue, near = self._catalogue, [said for nearness, said in sources if nearness >= Nearness.NEAR]
        heard, whole = self._heard(sources, near), {called for said in near for called in said.names}
        headline = frozenset().union(*(said.words for said in _headlines(near)))
        whole |= {called for called in heard if headline.issuperset(called) and not near[0].words.issuperset(called)}
        words = frozenset().union(*(said.words for said in near))
        results = {result.name: result for called in heard for result in catalogue.results[called]}
        for _, result in sorted(results.items()):
            own = list(map(words_of, result.called))
            yield Recalled(
                result.name,
                catalogue.digest(result),
                max(heard[called] for called in own if called in heard),
                any(catalogue.singles_out(result, called, words) for called in own if called in whole & heard.keys()),
                max((heard.get(called, 0) for called in catalogue.names_of_law(result)), default=None),
                tuple(place for place, found in enumerate(result.statements) if _is_barred(found, sources)),
                result,
            )

    def _heard(self, sources: list[tuple[Nearness, _Said]], near: list[_Said]) -> dict[Words, Nearness]:
        """Each phrase, where it is nearest."""
        found = [(nearness, called) for nearness, said in sources for called in (*said.names, *said.scattered)]
        for nearness, together in ((Nearness.NEAR, _headlines(near)), (Nearness.SECTION, near)):
            roots = frozenset().union(*(said.roots for said in together))
            found += [(nearness, called) for called in self._catalogue.scattered_in(roots)]
        altered = {called for said in near for called in said.altered if called not in near[0].names}
        return {called: nearness for nearness, called in sorted(found) if called not in altered}

    def _sources(self, sentence: Sentence) -> Iterator[tuple[Nearness, _Said]]:
        yield Nearness.SENTENCE, self._read(sentence)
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
            yield Nearness.SECTION, self._read(section.opening.title)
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

    def _read(self, source: Sentence | str) -> _Said:
        if source not in self._said:
            self._said[source] = self._said_in(source)
        return self._said[source]

    def _said_in(self, source: Sentence | str) -> _Said:
        catalogue, statements = self._catalogue, source.statements if isinstance(source, Sentence) else []
        words = words_of(source if isinstance(source, str) else source.text)
        in_formulas = (words_of(text) for found in statements for text in self._words_in(found))
        spoken = [words, words_of(_with_letters(source)), *in_formulas, *_as_laws(words)]
        names: dict[bool, dict[Words, None]] = {False: {}, True: {}}
        for part in spoken:
            for place, called in catalogue.found_in(part):
                names[place > 0 and catalogue.is_altered(called, part[place - 1])][called] = None
        roles = (
            (subject, role)
            for place, role in catalogue.roles.found_in(words)
            for subject in self._described(words[:place], words[place + len(role) :]) or [None]
        )
        roots = roots_of(word for part in spoken for word in part if word != "distribution" or word in words)
        scattered = tuple(called for called in catalogue.scattered_in(roots) if called not in names[True])
        return _Said(
            _spaced(words), frozenset(words), roots, tuple(names[False]), scattered, tuple(names[True]), tuple(roles)
        )

    def _words_in(self, statement: Statement) -> Iterator[str]:
        for side in statement.sides:
            yield from (word or script for word, script in _WORD_IN_FORMULA.findall("".join(side.texts)))
        for law in find(f.Law, *self._sides.get(statement.number, ())):
            yield re.sub(r"(?<=[a-z])(?=[A-Z])", " ", law.name) + " distribution"

    def _described(self, before: Words, after: Words) -> list[Form | None]:
        """The names that a phrase between these words is said of: "R is the … covariance", or "the … covariance R"."""
        found = re.search(
            r"@(\d+) (?:is|be|denote|represent|being)(?: an?| the)(?: \w+ of the)?$", " ".join(before[-7:])
        )
        found = found or re.match(
            r"(?:(?:parameter|covariance|variance|matrix|vector|term) ){0,2}@(\d+)", " ".join(after[:3])
        )
        match self._sides.get(int(found[1]), ()) if found else ():
            case [f.Symbol(), f.Law("Normal", (_, spread))]:
                return list(find(f.Symbol, spread))
            case [f.Symbol() as subject, *_] | [f.Pow(f.Symbol() as subject, f.TWO), *_]:
                return [subject]
        return []

    def _roles_at(self, sentence: Sentence) -> tuple[tuple[Form | None, Words], ...]:
        """The latest for each name. One that is said of no name counts only just before."""
        found: dict[Form | None, set[Words]] = {}
        for count, earlier in enumerate((sentence, *islice(sentences_before(sentence), _IN_SECTION))):
            own: dict[Form | None, set[Words]] = defaultdict(set)
            for subject, role in self._read(earlier).roles:
                own[subject].add(role)
            unattached = found.get(None, set()) | (own.pop(None, set()) if count <= _JUST_BEFORE else set())
            found = own | found | {None: unattached}
        return tuple((subject, role) for subject, roles in found.items() for role in sorted(roles))

    def _laws_at(self, sentence: Sentence) -> tuple[tuple[Form | None, f.Law], ...]:
        """The latest first. With v ~ N(0, R), the equation y = Hx + v says that y ~ N(Hx, R)."""
        start = sentence.first - _LAWS_LOOK_BACK

        def recent(filed: list) -> list:
            return filed[bisect_right(filed, start, key=_number) : bisect_right(filed, sentence.last, key=_number)][
                ::-1
            ]

        laws = list(dict.fromkeys((subject, law) for _, subject, law in recent(self._laws)))[:_MOST_LAWS]
        noises = {
            subject.name: law for subject, law in laws[::-1] if isinstance(subject, f.Symbol) and law.name == "Normal"
        }
        for _, total, terms in recent(self._sums) if noises else ():
            *signal, noise = (term for _, term in signed_terms(terms))
            if isinstance(noise, f.Symbol) and noise.name in noises and not find(f.Neg, terms):
                laws.append((total, f.Law("Normal", (f.added(signal), noises[noise.name].parameters[1]))))
        return tuple(dict.fromkeys(laws))[: 2 * _MOST_LAWS]


def _headlines(near: list[_Said]) -> list[_Said]:
    """The sentence itself, and the headings over it."""
    return [said for said in near if said is near[0] or len(said.words) <= _HEADLINE]


def _as_laws(words: Words) -> Iterator[Words]:
    """A law may go by its adjective alone: in the heading "Uniform", and in "X is uniform"."""
    if 0 < len(words) < _HEADLINE:
        yield (*words, "distribution")
    for found in re.finditer(
        r"@\d+ (?:(?:is|are|be) )?(?:an? |independent )?((?:negative |log )?[a-z]+)", " ".join(words)
    ):
        yield (*found[1].split(), "distribution")


def _spaced(words: Words) -> str:
    return f" {' '.join(words)} "


def _is_barred(statement: Formulation, sources: list[tuple[Nearness, _Said]]) -> bool:
    """A variant that holds only for a concave function, say, needs the text to speak of one."""
    needed, barring = ([_spaced(words_of(text)) for text in part] for part in (statement.only, statement.unless))
    is_met = not needed or any(text in said.text for text in needed for _, said in sources)
    return not is_met or any(text in sources[0][1].text for text in barring)


def _with_letters(source: Sentence | str) -> str:
    """With the formulas that are part of a name, as in "$t$ statistic" and "$\\chi^2$ test"."""
    if isinstance(source, str):
        return source.replace("^2", " squared")
    short = {
        f"@{found.number}": "".join(found.sides[0].texts).replace("^2", " squared")
        for found in source.statements
        if not found.signs and len(found.sides[0].words) <= _LETTER_IN_NAME
    }
    return re.sub(r"@\d+", lambda found: short.get(found[0], found[0]), source.text)


def _number(filed: tuple) -> int:
    return filed[0]


def _level(section: Passage) -> int:
    return section.opening.level if section.opening else 0


def _is_titled(block: Passage) -> bool:
    return bool(block.opening and block.opening.title)
