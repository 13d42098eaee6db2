"""A formula's rows, columns and asides, as chains of relations."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise

from derive.documents.model import Token
from derive.syntax import vocabulary as v
from derive.syntax.cleaning import Gloss, glosses_in, label_of
from derive.syntax.joining import to_words
from derive.syntax.words import Word, outermost, texts

_OPERATIONS = v.SIGNS | v.TIMES | {"/"}
_WORKING = _OPERATIONS | v.BIG_OPERATORS | {r"\frac", *v.INTEGRALS}  # more than a name
_PUNCTUATION = (",", ";", ".", ":", "?")
_WORDS_IN_BRACKETS = re.compile(r"\([A-Za-z]{5,}\)")  # in italics, as `(expand)`
_OPTIMISERS = v.commands("min max argmin argmax")
_SUBJECT_TO = ("subject to", "s.t.", "s. t.", "such that")
_LEADS_ON = re.compile(r"(?:\b(?:where|with|for|all|if|when|and|or|to|that|since|as|because|by|of|is|are|given)|[:,])$")
_BOXES = ("|", r"\lvert", "[", r"\{")
_INDETERMINATE = re.compile(r"[(\[]\\frac\{?(0|\\infty)\}?\{?\1\}?[)\]]")
_LEFT_OUT = "steps are left out"
_CLOSING = frozenset(v.CLOSERS.values())


@dataclass
class Chain:
    """`a = b < c`: one more side than signs. An empty first side continues the display before."""

    lead: str = ""  # what introduces it: an arrow, a quantifier, or words such as "where"
    aside: bool = False  # it stands beside the main statement of its row
    sides: list[list[Word]] = field(default_factory=lambda: [[]])
    signs: list[Word] = field(default_factory=list)
    opens_row: list[bool] = field(default_factory=list)  # for each sign
    labels: list[str] = field(default_factory=list)
    glosses: list[Gloss] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)  # the words at the ends of its rows, but for the last
    trail: str = ""  # for the last chain, the words that end the formula
    ends_sentence: bool = False  # a full stop follows it


def split_chains(tokens: Sequence[Token]) -> list[Chain]:
    """Raises `ParseError` only for a formula that is nested too deep."""
    words = _without_wrappers(_as_rows(to_words(tokens)))
    splitter = _Splitter()
    for row in _rows(words, _depths(words)):
        splitter.add_row(row)
    sides = [side for chain in splitter.chains for side in chain.sides]
    full_stop = next((word.text for word in reversed(words) if word.text not in (*v.GAPS, r"\\")), "") == "."
    _drop_punctuation(sides)
    _settle_stray_brackets(words, sides)
    _drop_punctuation(sides)
    for count, chain in enumerate(chain for chain in splitter.chains if chain.signs):
        _close_leaps(chain, is_first=not count)
    _as_definition(splitter.chains, words)
    chains = _with_constraints_joined([chain for chain in splitter.chains if chain.signs or _has_words(chain.sides[0])])
    if chains:
        chains[-1].ends_sentence = full_stop
        chains[-1].trail = "" if splitter.current is chains[-1] or splitter.current.signs else splitter.current.lead
    main = [chain for chain in chains if chain.signs and not chain.aside]
    for place, label in label_of(tokens):
        before = [chain for chain in main if chain.signs[0].start < place]
        for chain in before[-1:] or main:
            chain.labels.append(label)
    for gloss in glosses_in(tokens):
        for chain in [chain for chain in main if chain.signs[0].start < gloss.place][-1:] or main[:1]:
            chain.glosses.append(gloss)
    return chains


def _with_constraints_joined(chains: list[Chain]) -> list[Chain]:
    """In `min f subject to g = 0, h = 0 = m`, all before the last sign is one side."""
    for place, (chain, following) in enumerate(pairwise(chains)):
        optimises = not chain.signs and any(word.text in _OPTIMISERS for word in chain.sides[0][:2])
        *constraints, last = chains[place + 1 :]
        closed = [sign.text for sign in last.signs[1:]] == ["="] and all(len(one.signs) == 1 for one in constraints)
        if optimises and closed and following.lead.strip(" ,") in _SUBJECT_TO:
            for one in (*constraints, last):
                joint = one.signs[0]._replace(text=v.SUBJECT_TO)
                chain.sides[0] += [joint, *one.sides[0], one.signs[0], *one.sides[1]]
            chain.signs, chain.opens_row = last.signs[1:], last.opens_row[1:]
            chain.sides.append(last.sides[2])
            return chains[: place + 1]
    return chains


def _close_leaps(chain: Chain, is_first: bool) -> None:
    """`a + b = … = c` says that a + b = c, by steps that it leaves out. `x_1 = … = x_n` is a run of names."""
    sides, signs = chain.sides, chain.signs
    for place in reversed(range(is_first, len(sides))):  # dots that open a formula may stand for anything
        around = signs[max(place - 1, 0) : place + 1]
        is_remark = len(around) == 2 and _is_remark_in_brackets(texts(sides[place]))
        if not (is_remark or set(texts(sides[place])) == {r"\dots"}) or set(texts(around)) != {"="}:
            continue
        if place and (len(around) == 1 or _WORKING.isdisjoint(outermost(texts(sides[place - 1])))):
            continue
        signs[place : place + 1] = [sign._replace(note=_LEFT_OUT) for sign in signs[place : place + 1]]
        if place:
            del sides[place], signs[place - 1], chain.opens_row[place - 1]
        else:
            sides[0].clear()


def _is_remark_in_brackets(side: tuple[str, ...]) -> bool:
    """Between two signs, a box that holds a substitution, or the `[0/0]` of a limit."""
    is_boxed = len(side) > 4 and side[0] in _BOXES and v.is_matrix(v.environment(side[1]))
    is_boxed |= side[:1] == (r"\begin{vmatrix}",)
    return (is_boxed and side.count("=") > 1 and "_" not in side) or bool(_INDETERMINATE.fullmatch("".join(side)))


def _as_definition(chains: list[Chain], words: list[Word]) -> None:
    """`f : x ↦ x²` defines f(x)."""
    name, colon, *_ = *(word.text for word in words[:4] if word.text not in v.GAPS), "", ""
    maps = [chain for chain in chains if chain.signs and texts(chain.signs) != (r"\to",)]
    if colon != ":" or not v.is_name(name) or len(maps) != 1 or texts(maps[0].signs) != (r"\mapsto",):
        return
    (chain,) = maps
    if len(chain.sides[0]) == 1 and v.is_letter((variable := chain.sides[0][0]).text) and variable.text.islower():
        chain.sides[0] = [variable._replace(text=text) for text in (name, "(", variable.text, ")")]
        chain.signs[0] = chain.signs[0]._replace(text=":=")


def _has_words(side: list[Word]) -> bool:
    return any(word.text != "?" for word in side)


def _drop_punctuation(sides: list[list[Word]]) -> None:
    """A question mark that is a whole side stays: it asks for that side."""
    for side in sides:
        while side and side[-1].text in _PUNCTUATION and [word.text for word in side] != ["?"]:
            side.pop()


def _settle_stray_brackets(words: list[Word], sides: list[list[Word]]) -> None:
    """A bracket whose partner is in another side, or in prose, is no mistake. Around a whole remark, both go."""
    owner = {id(word): side for side in sides for word in side}
    opened: list[Word] = []
    for word in words:
        for bracket in word.text if v.is_prose(word.text) else (word.text,):
            if bracket in ("(", "["):
                opened.append(word)
            elif bracket in (")", "]") and opened:
                partner = opened.pop()
                first, last = owner.get(id(partner)), owner.get(id(word))
                if first is not last:
                    around = (not first or first[0] is partner) and (not last or last[-1] is word)
                    _disown(partner, first or [], around)
                    _disown(word, last or [], around)


def _disown(bracket: Word, side: list[Word], drop: bool) -> None:
    stand_in = [] if drop else [bracket._replace(text=v.STRAY_BRACKET)]
    side[:] = [kept for word in side for kept in (stand_in if word is bracket else [word])]


def _as_rows(words: list[Word]) -> list[Word]:
    """Equations that one table holds, perhaps behind a brace, are so many rows."""
    first = next((place for place, word in enumerate(words[:2]) if v.environment(word.text)), None)
    last = next(
        (
            place
            for place in range(len(words) - 1, len(words) - 4, -1)
            if place > 0 and words[place].text.startswith(r"\end{")
        ),
        None,
    )
    if first is None or last is None:
        return words
    around = [word.text for word in (*words[:first], *words[last + 1 :]) if word.text not in _PUNCTUATION]
    inside = words[first + 1 : last]
    if around not in ([], [r"\{"], [r"\}"]) or min(accumulate(map(_tables_opened, inside), initial=0)) < 0:
        return words
    rows = _rows(inside, _depths(inside))
    if not rows or not all(map(_states_relation, rows)):
        return words
    return [*inside, *(word for word in words[last + 1 :] if word.text in _PUNCTUATION)]


def _states_relation(row: Row) -> bool:
    """In `0 & x < 1` the relation is the condition of a case."""
    sign = next((place for place, (word, top) in enumerate(row) if top and word.text in v.RELATIONS), None)
    return sign is not None and "&" not in " ".join(word.text for word, _ in row[:sign]).strip("& ")


def _tables_opened(word: Word) -> int:
    return word.text.startswith(r"\begin{") - word.text.startswith(r"\end{")


def _without_wrappers(words: list[Word]) -> list[Word]:
    """Drop the environments that only arrange rows, and braces around the whole."""
    kept, dropped, braces = list[Word](), list[bool](), [0]
    is_braced = bool(words) and words[0].text == "{"
    for word in words:
        braces[-1] += (word.text == "{") - (word.text == "}")
        if word.text in ("&", r"\\") and dropped[-1:] == [True] and braces[-2] > is_braced:
            continue  # the rows of a long denominator
        if name := v.environment(word.text):
            if len(kept) > 1 and kept[-1].text == r"\{" and kept[-2].text in v.COMPARISONS:
                name, word = "array", word._replace(text=r"\begin{array}")  # cases, set by hand
            tabular = v.is_matrix(name) or name.endswith("cases")
            arranges = name == "array" and not kept and any(other.text in v.RELATIONS for other in words)
            dropped.append(arranges or not tabular)
            braces.append(0)
            if dropped[-1]:
                continue
        elif word.text.startswith(r"\end{"):
            braces = braces[:-1] or braces
            if not dropped or dropped.pop():
                continue
        kept.append(word)
    while len(kept) > 2 and kept[0].text == "{" and kept[-1].text == "}" and all(_depths(kept)[1:-1]):
        kept = kept[1:-1]
    return kept


def _depths(words: list[Word]) -> list[tuple[bool, bool] | None]:
    """For each word: None at the top level, else whether it is inside (braces or a table, brackets)."""
    hard, soft = [0] * (len(words) + 1), [0] * (len(words) + 1)
    groups: list[int] = []
    brackets: list[list[int]] = [[]]
    for place, word in enumerate(words):
        text = word.text
        if text == "{" or text.startswith(r"\begin{"):
            groups.append(place)
            brackets.append([])
        elif (text == "}" or text.startswith(r"\end{")) and groups:
            hard[groups.pop() + 1] += 1
            hard[place] -= 1
            brackets.pop()
        elif text in v.CLOSERS:
            brackets[-1].append(place)
        elif text in _CLOSING and brackets[-1]:
            soft[brackets[-1].pop() + 1] += 1
            soft[place] -= 1
        elif text in v.RELATIONS and place and words[place - 1].text in ("&", r"\\"):
            # An unclosed bracket does not swallow the next row.
            row = next((spot for spot in reversed(range(place)) if words[spot].text == r"\\"), 0)
            brackets[-1] = [opening for opening in brackets[-1] if opening >= row and text not in ("=", r"\approx")]
    depths: list[tuple[bool, bool] | None] = []
    in_hard = in_soft = 0
    for place in range(len(words)):
        in_hard, in_soft = in_hard + hard[place], in_soft + soft[place]
        depths.append((in_hard > 0, in_soft > 0) if in_hard or in_soft else None)
    return depths


Row = list[tuple[Word, bool]]  # each word, and whether it stands at the top level


def _rows(words: list[Word], depths: list[tuple[bool, bool] | None]) -> list[Row]:
    rows: list[Row] = [[]]
    for word, depth in zip(words, depths, strict=True):
        if depth is None and word.text == r"\\":
            rows.append([])
        elif depth is None or not _is_layout(word.text, in_group=depth[0]):
            rows[-1].append((word, depth is None))
    return [row for row in rows if any(word.text not in v.GAPS for word, _ in row)]


def _is_layout(text: str, in_group: bool) -> bool:
    """Within brackets, gaps and line breaks mean nothing. Within a table they part its cells."""
    return text == r"\quad" or (text in ("&", r"\\") and not in_group)


def _looks_ahead(text: str) -> bool:
    return text in (*v.GAPS, ",") or v.is_prose(text)


def _starts_with_words(row: Row) -> bool:
    """As in `\\text{total cost} = a + b`."""
    first, second, *_ = [word.text for word, _ in row if word.text not in v.GAPS] + ["", ""]
    return v.is_phrase(first) and second in ("=", ":=")


def _is_remark(words: str) -> bool:
    """At the end of a row, "by linearity" is about that row, while "where" leads to the next."""
    return len(words.split()) > 1 and not _LEADS_ON.search(words)


class _Splitter:
    def __init__(self) -> None:
        self.main = self.current = Chain()
        self.chains = [self.main]

    @property
    def side(self) -> list[Word]:
        return self.current.sides[-1]

    def start(self, lead: str = "", aside: bool = False) -> None:
        if not self.current.signs and not self.side:
            lead = f"{self.current.lead} {lead}".strip()
            aside = aside and self.current.aside
        self.current = Chain(lead, aside)
        self.chains.append(self.current)
        if not aside:
            self.main = self.current

    def add_row(self, row: Row) -> None:
        first = next(word.text for word, _ in row if word.text not in v.GAPS)
        relates = any(top and word.text in v.RELATIONS for word, top in row)
        last = self.side[-1].text if self.side else ""
        unfinished = last in _OPERATIONS or (self.current.signs and not self.side)
        if first in v.RELATIONS:
            if self.current.aside and not self.current.signs and not self.side:
                self.main.remarks.append(self.current.lead)
            self.current = self.main
        elif not unfinished and {word.text for word, _ in row} <= {r"\dots", *v.GAPS}:  # rows are left out
            self.start()
        elif not unfinished and (self.current.signs or self.side):
            aligned_first = row[0][0].text in v.GAPS
            continues = first in _OPERATIONS and (aligned_first or not relates)
            if continues:
                self.current = self.main
            elif relates or last in _PUNCTUATION or self.current.aside:
                self.start()
        elif not unfinished and self.current.aside and relates and _is_remark(self.current.lead):
            self.start()
        elif not unfinished and not self.current.lead and not v.is_prose(first) and first not in v.QUANTIFIERS:
            if any(top and word.text in ("=", ":=") for word, top in row):
                self.start()  # the comma that ended the row above began no aside
        elif first == last and first in _OPERATIONS:
            self.side.pop()  # the sign is repeated across the break
        begun = False
        for place, (word, top) in enumerate(row):
            if top:
                self.add_word(word, row[place + 1 :] if _looks_ahead(word.text) else [], begun)
            else:
                self.side.append(word)
            begun = begun or word.text not in v.GAPS

    def add_word(self, word: Word, rest: Row, begun: bool) -> None:
        text = word.text
        if self.side and self.side[-1].text in ("^", "_"):  # as in V^\perp
            self.side.append(word)
        elif text in v.RELATIONS:
            if self.current.signs and not self.side and self.current.signs[-1].text == text:
                self.current.opens_row[-1] = not begun  # the sign is repeated across the break
                return
            self.current.signs.append(word)
            self.current.opens_row.append(not begun)
            self.current.sides.append([])
        elif text in v.IMPLICATIONS:
            self.start(text, aside=self.current.aside and begun and bool(self.current.signs))
        elif v.is_phrase(text) and self.is_factor(rest):
            self.side.append(word)
        elif v.is_prose(text) and (begun or self.current.signs or not _starts_with_words([(word, True), *rest])):
            self.start(v.prose_of(text).lower(), aside=bool(self.main.signs) and (begun or "where" in text))
        elif text in v.QUANTIFIERS:
            self.start(text, aside=True)
        elif text in v.GAPS:
            if begun and self.parts_statements(text, rest):
                self.start(aside=True)
        elif text == "," and self.current.signs and self.ends_statement(rest):
            self.start(self.current.lead if self.current.aside else "", aside=True)
        elif text in (";", ":") and self.side:
            self.start(aside=bool(self.current.signs))
        else:
            self.side.append(word)

    def is_factor(self, rest: Row) -> bool:
        """Words beside a times sign, or between two signs, name a quantity. After a last `+` they may be a remark."""
        before, after = self.side[-1].text if self.side else "", rest[0][0].text if rest else ""
        if before in v.SIGNS:
            return after in _OPERATIONS or after in v.COMPARISONS
        return before in v.TIMES or (not self.side and bool(self.current.signs) and after in _OPERATIONS)

    def parts_statements(self, gap: str, rest: Row) -> bool:
        ahead = [word.text for word, _ in rest if word.text not in v.GAPS]
        if not ahead or not self.side or self.side[-1].text in _OPERATIONS or ahead[0] in v.RELATIONS | _OPERATIONS:
            return False
        if gap == r"\quad":
            return True
        relates = any(top and word.text in v.RELATIONS for word, top in rest)
        remark = len(ahead) == 1 and ahead[0].startswith(r"\operatorname")  # one word of text
        remark |= bool(_WORDS_IN_BRACKETS.fullmatch("".join(ahead)))
        return bool(self.current.signs) and (relates or remark or rest[0][0].text == "&")

    def ends_statement(self, rest: Row) -> bool:
        """A comma does, unless it is within a range such as `1, ..., n`, or between numbers as in `0,5`."""
        near = [word.text for word in self.side[-1:]] + [word.text for word, _ in rest[:3]]
        between_digits = len(near) > 1 and near[0].isdigit() and near[1].isdigit()
        relates = any(top and word.text in v.RELATIONS for word, top in rest)
        return r"\dots" not in near and (relates or not between_digits)
