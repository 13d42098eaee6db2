"""The results of the library that the text calls up at a statement, and what it has said of the letters there."""

from __future__ import annotations

import re
import unicodedata
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import islice
from typing import NamedTuple
from zlib import crc32

from derive.context.clauses import phrase, sentences_before
from derive.context.facts import Mentions, Nearness, Recalled
from derive.context.statements import Passage, Sentence, Statement
from derive.forms import constructs as f
from derive.forms.base import Form
from derive.forms.queries import find, signed_terms
from derive.results import Result, library

Words = tuple[str, ...]
_JUST_BEFORE, _IN_PARAGRAPH, _IN_SECTION = 2, 5, 40  # sentences
_HEADLINE = 4  # words: a heading goes with each sentence under it
_LETTER_IN_NAME = 3  # words of a formula
_MOST_SHARING = 2  # a phrase that more results have names their model
_MOST_LAWS, _LAWS_LOOK_BACK = 10, 150  # laws, and statements
_WORD_IN_FORMULA = re.compile(r"\\(?:operatorname|text|mathrm)\{([^{}]{2,})\}|_\{([A-Za-z]{2,})\}")
_LAW = re.compile(r"\\math(?:rm|cal)\{(N|[A-Z][A-Za-z]+)\}\(")
_JOINING = frozenset({"the", "a", "an", "of", "in", "for", "and", "to", "by", "with", "on"})
_SAYS_NOTHING = _JOINING | {"law", "function", "distribution", "model"}
_DEPARTS = phrase(
    r"modif\w+|variant|variation(?!al)|un-?normali[sz]ed|(?:re)?scaled|instead|simplified|our own|up to|unlike"
    r"|naive(?! bayes)|wrong\w*|incorrect\w*|mistake\w*|ignor\w+|neglect\w*|omit\w*|drop(?!out)\w*|special case"
    r"|analog\w+|reminiscent|resembl\w+|shifted|truncated|generali[sz]\w+|replac\w+"
)


@lru_cache(maxsize=4096)
def words_of(text: str) -> Words:
    """Without case, accents, hyphens, plurals and possessives, and in one spelling. A formula stays as its `@n`."""
    plain = unicodedata.normalize("NFKD", re.sub(r"['’]s\b|['’]", "", text.lower()))
    return tuple(map(_stem, re.findall(r"@\d+|[a-z0-9]+", re.sub(r"[\u0300-\u036f]", "", plain))))


@lru_cache(maxsize=8192)
def _stem(word: str) -> str:
    word = re.sub(r"(?<=..)is(?=e|ation|ing)", "iz", word.replace("centre", "center"))
    return re.sub(r"(?<=..)ies$", "y", word).removesuffix("s") if len(word) > 3 else word


def _root(word: str) -> str:
    return word[:8]


class Phrases:
    def __init__(self, phrases: Iterable[Words]) -> None:
        self._by_first: dict[str, list[Words]] = defaultdict(list)
        for words in sorted(set(filter(None, phrases)), key=lambda words: (-len(words), words)):
            self._by_first[words[0]].append(words)

    def found_in(self, words: Words) -> Iterator[tuple[int, Words]]:
        """With their places. One inside a longer one does not count, as "binomial" in "negative binomial"."""
        covered = 0
        for place, word in enumerate(words):
            for known in self._by_first.get(word, ()):
                if place + len(known) > covered and words[place : place + len(known)] == known:
                    covered = place + len(known)
                    yield place, known


def laws_of(result: Result) -> frozenset[str]:
    return _laws_in(*result.statement.given, result.statement.quantity)


@cache
def _laws_in(*latex: str) -> frozenset[str]:
    return frozenset(_LAW.findall(" ".join(latex)))


def _share_a_law(results: list[Result]) -> bool:
    counts = Counter(law for result in results for law in laws_of(result))
    return 2 * max(counts.values(), default=0) > len(results) > 1


class Catalogue:
    """The library and a course's own results, by the phrases that call them up."""

    def __init__(self, own: tuple[Result, ...]) -> None:
        self.results: dict[Words, list[Result]] = defaultdict(list)
        roles: set[str] = set()
        self.by_name = {**library(), **{result.name: result for result in own}}
        for result in self.by_name.values():
            for called in dict.fromkeys(map(words_of, result.called)):
                self.results[called].append(result)
            roles.update(role for found in result.statements for _, said in found.roles for role in said)
        self.names, self.roles = Phrases(self.results), Phrases(map(words_of, roles))
        self.by_root: dict[str, list[tuple[Words, frozenset[str]]]] = defaultdict(list)
        for called in self.results:
            roots = frozenset(_root(word) for word in called if word not in _JOINING)
            if len(roots) > 1:
                self.by_root[max(sorted(roots), key=len)].append((called, roots))
        self._of_one_law = {called for called, sharing in self.results.items() if _share_a_law(sharing)}
        self._digests: dict[str, int] = {}

    def scattered_in(self, roots: frozenset[str]) -> tuple[Words, ...]:
        """Phrases whose words stand apart: "the gain of the Kalman filter" calls up the Kalman gain."""
        known = (found for root in sorted(roots & self.by_root.keys()) for found in self.by_root[root])
        return tuple(called for called, needed in known if needed <= roots)

    def recalled(
        self, result: Result, heard: dict[Words, Nearness], whole: set[Words], words: frozenset[str]
    ) -> Recalled:
        """`heard` has the phrases that call it up. `whole` has those that stand near, unbroken, among these `words`."""
        if result.name not in self._digests:
            self._digests[result.name] = crc32(repr(result).encode())
        title = frozenset(words_of(result.title)) - _SAYS_NOTHING
        is_described = title - _own_words(result.called) <= words and not title <= _own_words(result.called)
        by_name = any(
            is_described or len(self.results[called]) <= _MOST_SHARING or title <= set(called)
            for called in whole & heard.keys()
        )
        of_law = (heard.get(called, 0) for called in map(words_of, result.called) if called in self._of_one_law)
        return Recalled(
            result.name, self._digests[result.name], max(heard.values()), by_name, max(of_law, default=None), result
        )


_catalogue = lru_cache(maxsize=4)(Catalogue)


@cache
def _own_words(called: tuple[str, ...]) -> frozenset[str]:
    """What a title has beyond these tells a result from the others of its model: "variance", of a Poisson law."""
    return frozenset(words_of(" ".join(called)))


class _Said(NamedTuple):
    """What one sentence or title has."""

    words: frozenset[str]
    roots: frozenset[str]
    names: tuple[Words, ...]
    scattered: tuple[Words, ...]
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
        catalogue, sources = _catalogue(self._own), list(self._sources(sentence))
        near = [said for nearness, said in sources if nearness >= Nearness.NEAR]
        near_words = frozenset().union(*(said.words for said in near))
        heard: dict[Words, Nearness] = {}
        whole = {called for said in near for called in said.names}
        for nearness, said in sources:
            for called in (*said.names, *said.scattered):
                heard[called] = max(nearness, heard.get(called, nearness))
        for called in catalogue.scattered_in(frozenset().union(*(said.roots for said in near if said is near[0] or len(said.words) <= _HEADLINE))):
            heard[called] = max(Nearness.NEAR, heard.get(called, Nearness.NEAR))
        for called in catalogue.scattered_in(frozenset().union(*(said.roots for said in near))):
            heard.setdefault(called, Nearness.SECTION)
        by_result: dict[str, dict[Words, Nearness]] = defaultdict(dict)
        for called, nearness in heard.items():
            for result in catalogue.results[called]:
                by_result[result.name][called] = nearness
        if not by_result:
            return None
        around = [sentence, *islice(sentences_before(sentence), 1)]
        sides = (side for part in around for found in part.statements for side in self._sides.get(found.number, ()))
        lead = sentence.text if len(sentence.words) > 3 else " ".join(part.text for part in around)
        return Mentions(
            tuple(
                catalogue.recalled(catalogue.by_name[name], own, whole, near_words) for name, own in sorted(by_result.items())
            ),
            self._laws_at(sentence),
            self._roles_at(sentence),
            tuple(dict.fromkeys(find(f.Symbol, *sides))),
            bool(_DEPARTS.search(lead)),
        )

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
            catalogue, statements = _catalogue(self._own), source.statements if isinstance(source, Sentence) else []
            words = words_of(source if isinstance(source, str) else source.text)
            spoken = [words, words_of(_with_letters(source)), *(words_of(text) for found in statements for text in self._words_in(found))]
            names = (called for part in spoken for _, called in catalogue.names.found_in(part))
            roles = (
                (subject, role)
                for place, role in catalogue.roles.found_in(words)
                for subject in self._described(words[:place], words[place + len(role) :]) or [None]
            )
            roots = frozenset(_root(word) for part in spoken for word in part)
            scattered = catalogue.scattered_in(roots)
            self._said[source] = _Said(frozenset(words), roots, tuple(dict.fromkeys(names)), scattered, tuple(roles))
        return self._said[source]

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
