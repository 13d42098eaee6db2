"""What the running text and its small formulas say of names: shapes, signs, laws and ranges."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from derive.meaning.errors import ReadingError
from derive.meaning.forms import INDEX_LETTERS, ONE, is_capital, number
from derive.meaning.notation import Notation, resolve
from derive.meaning.notation.resolver import parts_of
from derive.meaning.scope import Declaration
from derive.meaning.sets import membership
from derive.meaning.statements import Statement
from derive.syntax import EMPTY, Node, ParseError, parse

_ZERO = number(0)
_LONGEST_NAMES = 24  # words
_TRAITS = {
    "positive definite": r"positive[ -]definite|covariance|precision|correlation",
    "positive semidefinite": r"semi-?[ -]?definite",
    "symmetric": r"symmetric|hessian",
    "orthogonal": r"orthogonal|orthonormal|rotation",
    "diagonal": r"\bdiagonal",
    "invertible": r"invertible|non-?singular",
    "unit": r"\bunit\b",
}
# In these patterns @ is a formula, and the name described is the one at the start or the end.
_WORD = r"(?:(?!(?:of|and|with|for|to|in|is|are|by|that|the|not|an?)\b)[\w@-]+,? )"
_NOUN = (
    r"(matri(?:x|ces)|vectors?|scalars?|numbers?|constants?|integers?"
    r"|definite|symmetric|orthogonal|invertible|positive|non-?negative)"
)
_NAME_FIRST = re.compile(
    rf"@(?:,? (?:and )?@|, @)* (?:be|is|are|denotes?|being) (?:an? |the |two |some )?({_WORD}{{0,6}}{_NOUN})\b(?! @)"
)
_NAME_LAST = re.compile(rf"(?:^| )({_WORD}{{0,5}}{_NOUN}) @$")


def declarations(run: Sequence[Statement], place: int, notation: Notation) -> Iterator[Declaration]:
    """What the statement `run[place]`, and the words around it, say of names."""
    statement = run[place]
    said = (*_from_words(run, place, notation), *_from_formula(statement, notation), *_from_set(statement, notation))
    return map(_as_family, said)


def _from_words(run: Sequence[Statement], place: int, notation: Notation) -> Iterator[Declaration]:
    """Declarations in the phrase around the inline formula `run[place]`."""
    statement = run[place]
    if statement.formula.display or statement.chain.aside or len(statement.sides[0].words) > _LONGEST_NAMES:
        return
    ahead = [found for found in run[place : place + 5] if not found.formula.display]
    phrase = " ".join("".join("@" + found.after for found in ahead).split())
    if match := _NAME_FIRST.match(phrase):
        sizes = ahead[phrase[: match.start(1)].count("@") :][: match[1].count("@")]
    else:
        first = place  # of a list, as in "the matrices A, B and C"
        while first > max(0, place - 4) and run[first].before.strip() in (",", "and", ", and"):
            first -= 1
        behind = [found for found in run[max(0, first - 1) : first] if not found.formula.display]
        phrase = "".join(found.before + "@" for found in (*behind, run[first]))
        match = _NAME_LAST.search(" ".join(phrase[-120:].split()))
        if match and first < place and not match[2].endswith("s"):
            return
        sizes = behind if match and "@" in match[1] else []
    if match and (said := _described(match[1].lower(), match[2], _dimensions(sizes, notation))):
        yield from (replace(said, head=head) for head in _names(statement.sides[0].texts, notation))


def _dimensions(sizes: Sequence[Statement], notation: Notation) -> tuple[Node, ...]:
    words = sizes[0].sides[0].texts if sizes and not sizes[0].chain.signs else ()
    with suppress(ReadingError):
        if words.count(r"\times") == 1:
            cut = words.index(r"\times")
            return resolve(words[:cut], notation)[0], resolve(words[cut + 1 :], notation)[0]
        if words and sizes[0].after.startswith("-dim"):
            return resolve(words, notation)[0], ONE
    return ()


def _described(words: str, noun: str, dims: tuple[Node, ...]) -> Declaration | None:
    traits = tuple(trait for trait, pattern in _TRAITS.items() if re.search(pattern, words))
    if noun.startswith("vector"):
        return Declaration(EMPTY, dims or (EMPTY, ONE), traits=("unit",) * ("unit" in traits))
    if noun.startswith("matri"):
        return Declaration(EMPTY, dims or (EMPTY, EMPTY), traits=tuple(trait for trait in traits if trait != "unit"))
    if noun in ("definite", "symmetric", "invertible"):
        return Declaration(EMPTY, traits=traits)
    integer, signed = noun.startswith("integer") or "natural" in words, re.search("positive|non-?negative", words)
    if noun == "orthogonal" or not (integer or signed):
        return None
    positive = bool(signed and signed[0] == "positive")
    low = EMPTY if not signed else ONE if integer and positive else _ZERO
    return Declaration(EMPTY, None, integer, low, low_open=positive and not integer)


def _names(words: tuple[str, ...], notation: Notation) -> list[Node]:
    """The names in `x`, `x, y` or `x_1, ..., x_n`."""
    try:
        parts = [
            resolve(words[part.start : part.end], notation)[0] for part in parts_of(parse(words)) if part.kind != "dots"
        ]
    except (ParseError, ReadingError):
        return []
    if r"\dots" in words and parts and parts[-1].kind == "symbol" and len(parts[-1].children) == 1:
        script = parts[-1].children[0]
        parts = [parts[-1].with_children((Node(script.kind, "i", (Node("symbol", "i"),)),))]
    return parts if all(part.kind == "symbol" for part in parts) else []


def _from_formula(statement: Statement, notation: Notation) -> Iterator[Declaration]:
    """`x \\in S`, `X \\sim law`, `x > 0` and `0 < p < 1`."""
    signs, sides = [sign.text for sign in statement.chain.signs], [side.texts for side in statement.sides]
    with suppress(ParseError, ReadingError):
        if signs[:1] == [r"\in"] and (said := membership(sides[1], notation)):
            yield from (replace(said, head=head) for head in _names(sides[0], notation))
        elif signs[:1] == [r"\sim"] and (law := resolve(sides[-1], notation)[0]).kind == "law":
            yield from (Declaration(head, law=law) for head in _names(sides[0], notation))
            yield from _parameters(law)
        elif signs and (not statement.formula.display or statement.chain.aside):
            yield from _bounds(signs, sides, notation)


def _from_set(statement: Statement, notation: Notation) -> Iterator[Declaration]:
    """`\\{x_n\\}_{n=1}^N` says how the family is numbered."""
    for words in (side.texts for side in statement.sides if side.texts[:1] == (r"\{",)):
        with suppress(ParseError, ReadingError):
            tree = parse(words)
            if tree.kind == "scripted" and tree.children[1].text == "=" and tree.children[2]:
                parts = (tree.children[0].children[0], *tree.children[1].children, tree.children[2])
                head, index, low, high = (resolve(words[part.start : part.end], notation)[0] for part in parts)
                if head.kind == "symbol" and [script.text for script in head.children] == [index.text]:
                    yield Declaration(head, ranges=((index, low, high),))


def _parameters(law: Node) -> Iterator[Declaration]:
    for place, parameter in enumerate(law.children):
        if parameter.kind != "symbol" or law.text == "Uniform" or (law.text, place) == ("Normal", 0):
            continue
        if (law.text, place) == ("Binomial", 0):
            yield Declaration(parameter, None, True, ONE)
        elif law.text in ("Bernoulli", "Binomial"):
            yield Declaration(parameter, None, False, _ZERO, ONE, True, True)
        elif is_capital(parameter.text):
            yield Declaration(parameter, traits=("positive definite",))
        else:
            yield Declaration(parameter, low=_ZERO, low_open=True)


def _bounds(signs: list[str], sides: list[tuple[str, ...]], notation: Notation) -> Iterator[Declaration]:
    if set(signs) <= {">", r"\ge"}:
        signs, sides = [{">": "<", r"\ge": r"\le"}[sign] for sign in reversed(signs)], sides[::-1]
    if signs in (["<"], [r"\le"]) and sides[1] == ("0",):
        for head in _names(sides[0], notation):
            yield Declaration(head, high=_ZERO, high_open=signs == ["<"])
    elif set(signs) <= {"<", r"\le"} and len(signs) <= 2 and "".join(sides[0]).isdigit():
        low = Node("number", "".join(sides[0]))
        high = Node("number", "".join(sides[2])) if len(signs) == 2 and "".join(sides[2]).isdigit() else EMPTY
        for head in _names(sides[1], notation):
            yield Declaration(head, None, False, low, high, signs[0] == "<", signs[-1] == "<")


def _as_family(said: Declaration) -> Declaration:
    """What is said of x_i is said of every x_j."""
    indices = [
        script.children[0]
        for script in said.head.children
        if script.text in INDEX_LETTERS - {"n", "m", "t"} and script.children
    ]
    return replace(said, ranges=said.ranges or tuple((index, EMPTY, EMPTY) for index in indices))


def merged(older: Declaration, newer: Declaration) -> Declaration:
    """Prose adds to what was said of a name, unless it gives it another shape."""
    if newer.dims is not None and older.dims is not None and bool(newer.dims) != bool(older.dims):
        return newer
    bounds = newer if newer.low or newer.high else older
    dims = older.dims if newer.dims is None or (older.dims and not all(newer.dims)) else newer.dims
    traits = (
        tuple(dict.fromkeys((*older.traits, *newer.traits))) if newer.dims is None or not newer.traits else newer.traits
    )
    return replace(
        bounds,
        head=newer.head,
        dims=dims,
        traits=traits,
        law=newer.law or older.law,
        ranges=newer.ranges or older.ranges,
        integer=newer.integer or older.integer,
    )
