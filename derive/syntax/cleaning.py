"""Tokens to words: spacing and decoration go, and a letter with its font and accent becomes one word."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import dropwhile
from typing import NamedTuple

from derive.documents.model import Token
from derive.syntax import fonts
from derive.syntax import vocabulary as v
from derive.syntax.words import MAX_NESTING, ParseError, Word, outermost, texts

_SIDED_BARS = {("l", "|"): r"\lvert", ("r", "|"): r"\rvert", ("l", r"\|"): r"\lVert", ("r", r"\|"): r"\rVert"}
_FONTS = v.BOLD | v.UPRIGHT | set(v.FONTS)
_DECORATIONS = _FONTS | v.TRANSPARENT | set(v.ACCENTS)
_OPERATOR_IN_ANY_FONT = re.compile(r"[Vv]ar|[Cc]ov|diag|det|exp|log|[Tt]r(?:ace)?|rank|Pr")
_OWES_OPERAND = (v.BEFORE_OPERAND | {"^", "_"}) - {"", ",", "&"}
_LENGTH = re.compile(r"[-+]?[\d.]+(?:mu|pt|mm|cm|em|ex|in)")
_BEFORE_TERM = v.SIGNS | v.TIMES | v.RELATIONS | {"", "(", "[", "{", "&", r"\\"}  # after which a group is no argument
_BRACED_FOR_SPACING = v.RELATIONS | v.SIGNS | {",", r"\times", r"\cdot"}
_TEXT_STYLES = v.commands("bf rm it sf tiny scriptsize footnotesize small normalsize large")
_SPANS_GROUP = v.commands("over choose atop")
_COUNTED = re.compile(r"\\(?:text|operatorname)\{-?(?:times|terms|factors|copies|fold)\}")
_FIGURE = re.compile(r"\\\$|(?:\\\$)?-?\d+(?:\.\d+)?(?:\\%)?")  # as text, it is the same number
_GLOSSING = v.commands("underbrace overbrace underbracket overbracket cancelto")
_INCREMENTS = ("d", r"\Delta")
_NAMING = ("=", ":", ":=", "=:", r"\equiv")
_DEFINING_NOTE = re.compile(r"def|\\triangle|\\Delta")


def clean(tokens: Sequence[Token]) -> list[Word]:
    return _Cleaner(tokens).run(0, len(tokens), 0)


def label_of(tokens: Sequence[Token]) -> list[tuple[int, str]]:
    """Each `\\label`, with the place of its token."""
    cleaner = _Cleaner(tokens)
    places = [place for place, token in enumerate(tokens) if token.text == r"\label"]
    return [(place, cleaner.raw(*cleaner.argument(place + 1)[:2])) for place in places]


class Gloss(NamedTuple):
    """A part of a formula, and what a brace or a stroke through it says that it is."""

    place: int  # of its token
    part: tuple[str, ...]
    value: tuple[str, ...]


def glosses_in(tokens: Sequence[Token]) -> list[Gloss]:
    places = [place for place, token in enumerate(tokens) if token.text in _GLOSSING]
    cleaner = _Cleaner(tokens if places else ())
    return [found for found in map(cleaner.gloss, places) if found.part and found.value]


class _Cleaner:
    def __init__(self, tokens: Sequence[Token]) -> None:
        self.tokens = tokens
        self.closing: dict[int, int] = {}
        self.lone_bars: dict[int, tuple[str, ...]] = {}  # the words for each end of `\left. ... \right|`
        self.coloured: set[int] = set()  # the places of the groups that `\textcolor` takes
        opened, lefts = [], []
        for place, token in enumerate(tokens):
            if token.text == "{":
                opened.append(place)
            elif token.text == "}" and opened:
                self.closing[opened.pop()] = place
            elif token.text == r"\left":
                lefts.append(place)
            elif token.text == r"\right" and lefts:
                self.pair_delimiters(lefts.pop(), place)

    def pair_delimiters(self, left: int, right: int) -> None:
        if self.text(left + 1) != "." or self.text(right + 1) not in ("|", r"\vert", r"\rvert"):
            return
        script = [token.text for token in self.tokens[right + 2 : right + 12]]
        evaluates = script[:1] == ["_"] or (script[:1] == ["^"] and "_" in script and script[1] != "2")
        self.lone_bars |= {left: ("{",), right: ("}", r"\rvert")} if evaluates else {right: ("|",)}

    def text(self, place: int) -> str:
        return self.tokens[place].text if place < len(self.tokens) else ""

    def raw(self, start: int, end: int) -> str:
        return "".join(" " * token.spaced + token.text for token in self.tokens[start:end]).strip()

    def argument(self, place: int) -> tuple[int, int, int]:
        """The start and end of the argument at `place`, and the place after it."""
        if place in self.closing:
            return place + 1, self.closing[place], self.closing[place] + 1
        end = min(place + 1, len(self.tokens))
        if self.text(place) in _FONTS or self.text(place) in v.TEXT:
            end = self.closing.get(end, min(end, len(self.tokens) - 1)) + 1
        return min(place, end), end, end

    def gloss(self, place: int) -> Gloss:
        start, end, after = self.argument(place + 1)
        has_label = self.text(after) in ("_", "^")
        first, second = texts(self.run(start, end, 0)), texts(self.run(*self.argument(after + has_label)[:2], 0))
        if self.text(place) == r"\cancelto":
            return Gloss(place, second, first)
        return Gloss(place, first, tuple(dropwhile(_NAMING.__contains__, second)) if has_label else ())

    def skip_optional(self, place: int, anything: bool = False) -> int:
        """Past `[2pt]` or `[t]`, but not past a bracket that opens the mathematics."""
        if self.text(place) == "[":
            for end in range(place + 1, min(place + 16, len(self.tokens))):
                if self.text(end) == "]":
                    inside = self.raw(place + 1, end)
                    layout = re.fullmatch(r"[tbclr]|-?[\d. ]*(pt|mm|cm|em|ex|in|\\jot|\\baselineskip)", inside)
                    return end + 1 if layout or anything else place
        return place

    def run(self, place: int, end: int, depth: int) -> list[Word]:
        if depth > MAX_NESTING:
            raise ParseError(f"it is nested more than {MAX_NESTING} deep")
        words: list[Word] = []
        while place < end:
            found, place = self.step(place, end, depth + 1)
            words += found
        return words

    def step(self, place: int, end: int, depth: int) -> tuple[list[Word], int]:
        text = self.text(place)
        text = v.SYNONYMS.get(text, text)
        after = place + 1
        if text in v.BOXES and self.is_blank(place):
            return [Word(v.BLANK, place, after)], after
        if text in v.IGNORED or not text.strip():
            return [], after
        if place in self.closing:
            return self.group(place, depth)
        if text[0] != "\\":
            return [Word(text, place, after)], after
        if text in (r"\left", r"\right", r"\middle") or text in v.SIZES:
            return self.delimiter(text, place)
        if text in v.DROPS_ARGUMENT:
            after = self.argument(self.skip_optional(after + (self.text(after) == "*"), anything=True))[2]
            if text == r"\textcolor" and not self.is_script(place):
                self.coloured.add(after)
            return [], after
        if text in v.LENGTH_FOLLOWS:
            length = _LENGTH.match("".join(token.text for token in self.tokens[after : after + 12]))
            return ([], after + length.end()) if length else ([Word(text, place, after)], after)
        if text in v.SIGNS_WITH_NOTES:
            first, last, after = self.argument(self.skip_optional(after, anything=True))
            return [_noted(v.SIGNS_WITH_NOTES[text], self.raw(first, last), place, after)], after
        if text == r"\begin{subarray}" and (stack := self.subarray(place, end, depth)):
            return stack
        if text == r"\\" or v.environment(text):
            after = self.skip_optional(after)
            if v.environment(text) in ("array", "tabular") and after in self.closing:
                after = self.argument(after)[2]
            return [Word(text, place, after)], after
        if text in (r"\overset", r"\stackrel", r"\underset"):
            return self.annotated(text, place, depth)
        if text in (r"\matrix", r"\pmatrix", r"\cases") and after in self.closing:  # as plain TeX has them
            first, last, after = self.argument(after)
            ends = Word(rf"\begin{{{text[1:]}}}", place, first), Word(rf"\end{{{text[1:]}}}", last, after)
            return [ends[0], *self.run(first, last, depth), ends[1]], after
        if text in (r"\bf", r"\rm"):
            inside = self.run(after, end, depth)
            return (fonts.bold(inside) if text == r"\bf" else fonts.upright(inside, place, end)), end
        if text in _DECORATIONS:
            return self.decorated(text, place, depth)
        if text in v.TEXT:
            return self.prose(text, place, depth)
        return [Word(text, place, after)], after

    def subarray(self, place: int, end: int, depth: int) -> tuple[list[Word], int] | None:
        """The rows under a sum, as a list."""
        first = self.argument(place + 1)[2]
        last = next((spot for spot in range(first, end)[:200] if self.text(spot) == r"\end{subarray}"), None)
        return None if last is None else (_listed(self.run(first, last, depth)), last + 1)

    def is_blank(self, place: int) -> bool:
        """Whether a box stands for something to fill in. At the end of a row it ends a proof."""
        before, following = (
            next((text for text in map(self.text, places) if text not in v.IGNORED), "")
            for places in (range(place - 1, max(place - 20, -1), -1), range(place + 1, place + 20))
        )
        ends_row = following in ("", "}", ".", r"\\", r"\label", r"\tag") or following.startswith(r"\end{")
        return not ends_row or before in _OWES_OPERAND

    def group(self, place: int, depth: int) -> tuple[list[Word], int]:
        close = self.closing[place]
        inside = self.run(place + 1, close, depth)
        if len(inside) == 1 and inside[0].text in _BRACED_FOR_SPACING and not self.is_script(place):
            return [inside[0]._replace(start=place, end=close + 1)], close + 1
        if (
            self.misleads(place, inside)
            or self.holds_no_operand(place, inside)
            or self.parts_differential(place, inside)
        ):
            return inside, close + 1
        return [Word("{", place, place + 1), *inside, Word("}", close, close + 1)], close + 1

    def misleads(self, place: int, inside: list[Word]) -> bool:
        """Whether braces would bind what they only colour or hold. `x - {a + b}` is printed as x - a + b."""
        top = outermost(texts(inside))
        before = [v.SYNONYMS.get(token.text, token.text) for token in self.tokens[max(place - 2, 0) : place]]
        is_argument = any(text in ("^", "_", "}", "]") or text[1:].isalpha() for text in before)
        coloured = place in self.coloured or (self.text(place + 1) == r"\color" and not is_argument)
        last = "".join(before[-1:])
        if not (
            coloured or last in _BEFORE_TERM or (last.isdigit() and not is_argument)
        ) or not _SPANS_GROUP.isdisjoint(top):
            return False
        if self.text(self.closing[place] + 1) in ("|", r"\vert", r"\rvert", r"\right", *v.SIZES) and not coloured:
            return False  # they show how far an evaluation reaches
        coloured = coloured or self.text(place + 1) == r"\color"
        parting = v.SIGNS | v.RELATIONS if coloured else v.SIGNS
        return not parting.isdisjoint(top if coloured else top[1:-1])

    def holds_no_operand(self, place: int, inside: list[Word]) -> bool:
        """The braces of `H{^A}` and `y{}^\\prime` hold a script apart, and those of `{1,} & {x > 0}` a cell."""
        before, following = self.text(place - 1) if place else "", self.text(self.closing[place] + 1)
        if not inside and r"\\" in (before, following) and not v.SIGNS.isdisjoint((before, following)):
            return True  # they only space the sign at which a row is broken
        if not inside:
            return following in ("^", "_") and (v.is_letter(before) or before.endswith((")", "]", "}")))
        is_script = inside[0].text in ("^", "_") and len(outermost(texts(inside))) <= 2
        return (is_script and v.is_letter(before)) or (inside[-1].text == "," and following == "&")

    def parts_differential(self, place: int, inside: list[Word]) -> bool:
        """MathType braces a letter with its scripts, which hides the derivative in `\\frac{{d^2}y}{d{x^2}}`."""
        earlier, before = (self.text(spot) if spot >= 0 else "" for spot in (place - 2, place - 1))
        spelt = texts(inside)
        letter, scripts = (spelt[1], spelt[3:]) if spelt[:3:2] == ("{", "}") else ("".join(spelt[:1]), spelt[1:])
        is_differential = (before == "{" and letter in v.DIFFERENTIALS) or (earlier == "{" and before in _INCREMENTS)
        is_raised = self.text(self.closing[place] + 1) in ("^", "_")
        return is_differential and bool(scripts) and fonts.are_scripts(scripts, ("^", "_")) and not is_raised

    def is_script(self, place: int) -> bool:
        return place > 0 and self.text(place - 1) in ("^", "_")

    def delimiter(self, size: str, place: int) -> tuple[list[Word], int]:
        if place in self.lone_bars:
            return [Word(text, place, place + 2) for text in self.lone_bars[place]], place + 2
        text = v.SYNONYMS.get(self.text(place + 1), self.text(place + 1))
        side = {r"\left": "l", r"\right": "r"}.get(size, size[-1])
        if text in (".", ""):
            return [], place + 2
        if size == r"\middle" and text == "|":
            text = r"\mid"
        text = {"<": r"\langle", ">": r"\rangle"}.get(text, text)
        return [Word(_SIDED_BARS.get((side, text), text), place, place + 2)], place + 2

    def annotated(self, command: str, place: int, depth: int) -> tuple[list[Word], int]:
        above = self.skip_optional(place + 1, anything=True)  # LyX writes `\stackrel[i=1]{n}{\sum}`
        note_start, note_end, after = self.argument(above)
        start, end, after = self.argument(after)
        base, note = self.run(start, end, depth), self.raw(note_start, note_end)
        if len(base) == 1 and (base[0].text in v.RELATIONS or base[0].text in v.IMPLICATIONS):
            return [_noted(base[0].text, note, place, after)], after
        if not any(map(_takes_limits, texts(base)[:2])):
            if command == r"\underset" or note_end - note_start != 1:
                return base, after
            if len(base) == 1:
                return [Word(rf"\overset{{{note}}}{{{base[0].text}}}", place, after)], after
            is_accent = not note.isalnum() and (_is_one_name(base) or all(map(v.is_letter, texts(base))))
            return (fonts.marked(rf"\overset{{{note}}}", base, place, after) if is_accent and base else base), after
        script = self.run(note_start, note_end, depth)
        marks = [Word(mark, after, after) for mark in ("_" if command == r"\underset" else "^", "{", "}")]
        below = self.run(place + 2, above - 1, depth)
        lower = [marks[0]._replace(text="_"), marks[1], *below, marks[2]] if below else []
        return [*base, *lower, *marks[:2], *script, marks[2]], after

    def decorated(self, command: str, place: int, depth: int) -> tuple[list[Word], int]:
        start, end, after = self.argument(place + 1 + (self.text(place + 1) == "*"))
        inside = self.run(start, end, depth)
        while len(inside) == 3 and inside[0].text == "{":
            inside = inside[1:2]
        if command in (r"\underline", r"\boxed") and set(texts(inside)) <= {r"\quad", "{", "}"}:
            return [Word(v.BLANK, place, after)], after
        emphasis = command == r"\underline" and not _is_one_name(inside)
        if command in v.TRANSPARENT or emphasis:
            if command.endswith(("brace", "bracket")) and self.text(after) in ("_", "^"):
                first, last, after = self.argument(after + 1)
                if r"\dots" in texts(inside) and (short := _repeated(inside, self.run(first, last, depth))):
                    inside = [Word(text, place, after) for text in short]  # as a macro's words, they can't be edited
            if command == r"\substack":
                inside = _listed(inside)
        elif len(inside) > 1 and _OPERATOR_IN_ANY_FONT.fullmatch(name := "".join(texts(inside))):
            inside = [Word(fonts.upright_name(name), place, after)]
        elif texts(inside) == (r"\nabla",) and v.ACCENTS.get(command) in (r"\vec", r"\underline"):
            pass  # it is a vector anyway
        elif command in v.BOLD:
            is_index = texts(inside) in (("i",), ("j",), ("k",)) and (
                self.is_script(place) or (self.text(place - 1) == "{" and self.is_script(place - 1))
            )
            inside = inside if is_index else fonts.bold(inside)
        elif command in v.UPRIGHT:
            inside = fonts.upright(inside, place, after)
        elif v.ACCENTS.get(command) == r"\bar" and _is_compound(texts(inside)):
            ends = [Word(text, after - 1, after) for text in (")", "^", "*")]
            inside = [Word("(", place, start), *inside, *ends]
        elif inside:
            inside = fonts.marked(v.FONTS.get(command) or v.ACCENTS[command], inside, place, after)
        if len(inside) == 1:
            inside = [inside[0]._replace(start=place, end=after)]
        elif inside and self.is_script(place):
            inside = [Word("{", place, place), *inside, Word("}", after, after)]
        return inside, after

    def in_bold(self, inside: list[Word], place: int, after: int) -> list[Word]:
        words = fonts.bold(inside[1:2] if texts(inside[::2]) == ("{", "}") else inside)
        return [words[0]._replace(start=place, end=after)] if len(words) == 1 else words

    def prose(self, command: str, place: int, depth: int) -> tuple[list[Word], int]:
        after = self.skip_optional(self.skip_optional(place + 1))
        for _ in range(v.SETTINGS_OF_BOXES.get(command, 0)):
            after = self.skip_optional(self.argument(after)[2])
        start, end, after = self.argument(after)
        while start < end and self.text(start) in _TEXT_STYLES:
            command, start = r"\textbf" if self.text(start) == r"\bf" else command, start + 1
        if self.text(start) == r"\boldmath" and self.text(start + 1) == self.text(end - 1) == "$":
            return self.in_bold(self.run(start + 2, end - 1, depth), place, after), after
        cuts = [start - 1, *(spot for spot in range(start, end) if self.text(spot) == "$"), end]
        words = []
        for number, (first, last) in enumerate(zip(cuts, cuts[1:], strict=False)):
            text = re.sub(r"\\[,;: !]|\\q?quad|~", " ", self.raw(first + 1, last)).strip()
            if number % 2 or _FIGURE.fullmatch(text):
                words += self.run(first + 1, last, depth)
            elif text in (",", ".", ";") or text == "-" and self.text(place - 1) == "{" and self.text(after).isdigit():
                words.append(Word(text, place, after))
            elif letter := fonts.letter_in_bold(command, text):
                words.append(Word(rf"\mathbf{{{letter}}}", place, after))
            elif re.fullmatch(r"d[rstuvxyz]", text):
                words += [Word(r"\mathrm{d}", place, after), Word(text[1], place, after)]
            elif text:
                words.append(Word(fonts.upright_name(text), place, after))
        return words, after


def _noted(sign: str, note: str, start: int, end: int) -> Word:
    """A note may make the sign a definition, or a question."""
    if sign == "=" and "ref" not in note and _DEFINING_NOTE.search(note):
        sign = ":="
    return Word(r"\questeq" if "?" in note and sign in v.RELATIONS else sign, start, end, note)


def _repeated(run: list[Word], note: list[Word]) -> list[str]:
    """`a + ... + a` or `A ... A`, with a brace that counts them, as a multiple or a power."""
    count = [word for word in note if not _COUNTED.fullmatch(word.text)]
    if not count or not all(v.is_letter(text) or text in "+-0123456789" for text in texts(count)):
        return []
    adds = "+" in outermost(texts(run))
    marks = (r"\dots", "+") if adds else (r"\dots", *v.TIMES)
    dots = texts(run).index(r"\dots")
    tail = run[dots + 1 + (texts(run[dots + 1 : dots + 2]) in [(mark,) for mark in marks]) :]
    term = next((tail[:end] for end in range(1, len(tail) + 1) if _repeats_only(run, tail[:end], marks)), None)
    if not term or not v.SIGNS.isdisjoint(outermost(texts(term))):
        return []
    return (
        ["(", *texts(count), ")", r"\cdot", *texts(term)]
        if adds
        else ["(", *texts(term), ")", "^", "{", *texts(count), "}"]
    )


def _repeats_only(run: list[Word], term: list[Word], marks: tuple[str, ...]) -> bool:
    """Between the signs and the dots stands nothing but that term: once each, if they are added."""
    unit, sign = re.escape(" ".join(texts(term))), "|".join(map(re.escape, marks))
    joint = rf"(?: (?:{sign})){'+' if '+' in marks else '*'} "
    return bool(re.fullmatch(rf"{unit}(?:{joint}{unit})+", " ".join(texts(run))))


def _listed(rows: list[Word]) -> list[Word]:
    return [word._replace(text=",") if word.text == r"\\" else word for word in rows]


def _takes_limits(word: str) -> bool:
    named = word.startswith((r"\operatorname", r"\mathbb", r"\mathrm"))
    return named or word in v.BIG_OPERATORS or word in v.INTEGRALS or word in (r"\Sigma", r"\Pi", "E")


def _is_compound(words: tuple[str, ...]) -> bool:
    """A long bar over this conjugates it. Over `AB` or `x^2` it makes a name."""
    top = outermost(words)
    return not v.SIGNS.isdisjoint(top[1:]) or sum(word in ("z", "w") for word in top) > 1


def _is_one_name(words: list[Word]) -> bool:
    return bool(words) and (v.is_name(words[0].text) or words[0].text in "01") and texts(words[1:2]) in ((), ("_",))
