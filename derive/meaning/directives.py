"""The directives `let` and `assume`."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from derive.documents import Token, tokenize
from derive.meaning.errors import ReadingError
from derive.meaning.forms import ONE, TWO, form, is_plain, letters_in, name_of, number
from derive.meaning.notation import Notation, resolve
from derive.meaning.notation.conditions import indicator
from derive.meaning.notation.resolver import parts_of
from derive.meaning.scope import Declaration, Definition, IndexRange
from derive.meaning.sets import integers, membership
from derive.syntax import EMPTY, Chain, Node, ParseError, parse, split_chains, texts, to_words
from derive.syntax.vocabulary import COMPARISONS, nesting
from derive.terms import TRAITS

Statement = Declaration | Definition | Node  # a Node is an assumed relation
_ATTRIBUTES = (*TRAITS, "ones", "random", "independent")
_OF_VECTORS = ("unit", "ones")
_BEFORE_ATTRIBUTES = rf",\s*(?!for\s)|\s(?={'|'.join(_ATTRIBUTES)})"  # after a comma, even a misspelt one is noticed
_LAST_ATTRIBUTES = re.compile(rf"(?:{_BEFORE_ATTRIBUTES})([A-Za-z]{{3,}}(?:[ -](?!for\s)[A-Za-z]+)*)\s*(?=$|,?\sfor\s)")
_ATTRIBUTE = re.compile(r"positive (?:semi)?definite|(?!and\b)\b[A-Za-z]+")
_KEYWORD = re.compile(r"(let|assume)\b\s*(.*?)(?:(?<!\.)\.)?", re.DOTALL)
_FOR = re.compile(r",?\sfor(?: all| each)?\s")
_AND = re.compile(r",?\s(?:and|\\text\{\s*and\s*\})\s")
_RANGE_DOTS = re.compile(r"\.\.\.?|\\[lc]?dots")
_WITHOUT_ZERO = (r"\setminus", r"\{", "0", r"\}")
_SIGNS = (r"\{-1,1\}", r"\{-1,+1\}", r"\{+1,-1\}", r"\{1,-1\}", r"\{\pm1\}")
_ZERO = number(0)
_RANGE_HELP = "a range is written as in: for n = 1..N"
_ASSUME_HELP = r"assume takes a relation, such as N \ge 2"


class DirectiveError(Exception):
    pass


def source_of(tokens: Sequence[Token]) -> str:
    """The directive's text, with macros expanded."""
    pieces = (" " * token.spaced + token.text + " " * (token.expanded and token.text[1:].isalpha()) for token in tokens)
    return "".join(pieces).strip()


def read_directive(text: str, notation: Notation) -> list[Statement]:
    if not (match := _KEYWORD.fullmatch(text)):
        raise DirectiveError("a directive is one of let, assume, skip, reset and strict")
    try:
        return _let(match[2], notation) if match[1] == "let" else _assumptions(match[2], notation)
    except (ParseError, ReadingError) as error:
        raise DirectiveError(str(error)) from None


def _words(latex: str) -> tuple[str, ...]:
    return texts(to_words(tokenize(latex)))


def _assumptions(text: str, notation: Notation) -> list[Statement]:
    text, ranges = _without_ranges(text.replace("!=", r"\ne "), notation)
    if re.search(r"\sor\s", text):
        raise DirectiveError("assume cannot offer a choice")
    chains = [chain for part in _AND.split(text) for chain in split_chains(tokenize(part))]
    if not chains:
        raise DirectiveError(_ASSUME_HELP)
    return [_for_all(relation, ranges) for chain in chains for relation in _relations(chain, notation)]


def _relations(chain: Chain, notation: Notation) -> Iterator[Node]:
    if chain.lead or not chain.signs or any(sign.text not in COMPARISONS for sign in chain.signs):
        raise DirectiveError(_ASSUME_HELP)
    first, *others = map(texts, chain.sides)
    rest = [resolve(side, notation)[0] for side in others]
    for subject in _listed(first, notation):  # a, b > 0
        sides = [subject, *rest]
        yield from (
            form("relation", *sides[place : place + 2], text=sign.text) for place, sign in enumerate(chain.signs)
        )


def _for_all(relation: Node, ranges: tuple[IndexRange, ...]) -> Node:
    """It holds for every index if the product of its indicators is positive."""
    own = [found for found in ranges if found[0].text in letters_in(relation)]
    holds = indicator([relation])
    for index, low, high in reversed(own):
        holds = form("prod", index, low, high, holds)
    return form("relation", holds, _ZERO, text=">") if own else relation


def _listed(words: tuple[str, ...], notation: Notation) -> list[Node]:
    return [resolve(words[part.start : part.end], notation)[0] for part in parts_of(parse(words))]


def _let(text: str, notation: Notation) -> list[Statement]:
    text, attributes = _without_attributes(text)
    text, ranges = _without_ranges(text, notation)
    words = _words(text.rstrip(", "))
    place = _top_level(words, (r"\in", r"\sim", "=", ":="))
    if not place:
        raise DirectiveError(r"let takes a name and then \in, \sim or =")
    subject, sign, rest = words[:place], words[place], words[place + 1 :]
    if sign in ("=", ":="):
        return [_definition(subject, rest, ranges, notation)]
    rest, nonzero = _without_zero(rest)
    like = _law(rest, notation) if sign == r"\sim" else membership(rest, notation)
    if like is None or (nonzero and like.dims):
        raise DirectiveError(r"the set is not one that derive knows, such as \mathbb{R}^d, (0, 1) or \{1, \ldots, N\}")
    heads = _listed(subject, Notation(strict=True))
    if ranges and not any(_own_ranges(_root(head), ranges) for head in heads):
        raise DirectiveError(f"{name_of(heads[0])} does not have the index that the range names")
    declared: list[Statement] = [_declared(like, head, attributes, ranges) for head in heads]
    return declared + [_for_all(form("relation", head, _ZERO, text=r"\ne"), ranges) for head in heads if nonzero]


def _without_attributes(text: str) -> tuple[str, list[str]]:
    attributes = []
    while match := _LAST_ATTRIBUTES.search(text):
        attributes += _ATTRIBUTE.findall(match[1].replace("semi-", "semi").replace("-", " "))
        text = text[: match.start()] + " " + text[match.end() :].lstrip(", ")
    for attribute in attributes:
        if attribute not in _ATTRIBUTES:
            raise DirectiveError(f"“{attribute}” is not one of: {', '.join(_ATTRIBUTES)}")
    return text, attributes


def _without_zero(words: tuple[str, ...]) -> tuple[tuple[str, ...], bool]:
    """The set with 0 put back, and whether it was left out."""
    if "".join(words) in _SIGNS:
        return _words(r"\{-1, 0, 1\}"), True
    nonzero = words[-len(_WITHOUT_ZERO) :] == _WITHOUT_ZERO
    return (words[: -len(_WITHOUT_ZERO)] if nonzero else words), nonzero


def _root(head: Node) -> Node:
    return head.children[0] if head.kind == "pow" and head.children[1] == TWO else head


def _suits_square(declaration: Declaration) -> bool:
    narrower = declaration.dims or declaration.law or declaration.high or declaration.integer
    return not narrower and declaration.low.text in ("", "0")


def _top_level(words: tuple[str, ...], signs: tuple[str, ...]) -> int | None:
    depth = 0
    for place, word in enumerate(words):
        depth += nesting(word)
        if depth == 0 and word in signs:
            return place
    return None


def _without_ranges(text: str, notation: Notation) -> tuple[str, tuple[IndexRange, ...]]:
    text, *clauses = _FOR.split(text)
    clause = _RANGE_DOTS.sub(r",\\dots,", _AND.sub(", ", ", ".join(clauses)))
    if not clauses:
        return text, ()
    words = _words(re.sub(r"\\in\s*\\\{(.*?)\\\}", r"=\1", clause))
    ranges: list[IndexRange] = []
    indices: list[Node] = []
    members: list[Node] = []  # EMPTY for the dots
    for part in filter(None, parts_of(parse(words))):
        pieces = part.children if part.text == "=" else (part,)
        values = [
            EMPTY if piece.kind == "dots" else resolve(words[piece.start : piece.end], notation)[0] for piece in pieces
        ]
        if members and len(values) == 1:
            members += values
        else:
            indices, members = [*indices, values[0]], values[1:]
        if members[-2:-1] == [EMPTY] and members[-1]:
            if not (members[0] and integers(members) and all(map(is_plain, indices))):
                raise DirectiveError(_RANGE_HELP)
            ranges += [(index, members[0], members[-1]) for index in indices]
            indices, members = [], []
    if indices or not ranges:
        raise DirectiveError(_RANGE_HELP)
    return text, tuple(ranges)


def _definition(
    subject: tuple[str, ...], value: tuple[str, ...], ranges: tuple[IndexRange, ...], notation: Notation
) -> Definition:
    letter = frozenset(subject[:1])
    as_function = replace(notation, functions=notation.functions | letter, values=notation.values | letter)
    head = resolve(subject, as_function)[0]
    if head.kind == "call":  # its parameters hide whatever else has those letters
        letters = {part.text for part in head.children[1:]}
        notation = replace(notation, functions=notation.functions - letters, values=notation.values | letters)
        roots = [_root(part) for part in head.children[1:]]
        if len(set(roots)) < len(roots) or any(root.kind not in ("symbol", "stack") for root in roots):
            raise DirectiveError("the parameters of a function must be different names")
    definition = defining(head, resolve(value, notation)[0])
    if definition is None or definition.head.kind not in ("symbol", "call"):
        raise DirectiveError("only a name or a function can be defined")
    return replace(definition, firm=True, indices=tuple(index.text for index, _, _ in ranges))


def defining(head: Node, value: Node) -> Definition | None:
    """The definition that `head = value` makes, where the head is a name, or its square, inverse or logarithm."""
    match head:
        case Node("symbol" | "call" | "slope"):
            return Definition(head, value)
        case Node("pow", _, (Node("symbol" | "call") as name, Node("number", "2"))):
            return Definition(name, form("apply", value, text="sqrt"))
        case Node("pow", _, (Node("symbol") as name, Node("neg", _, (Node("number", "1"),)) as exponent)):
            return Definition(name, form("pow", value, exponent))
        case Node("apply", "log", (Node("symbol" | "call") as name,)):
            return Definition(name, form("apply", value, text="exp"))
    return None


def _law(words: tuple[str, ...], notation: Notation) -> Declaration:
    law = resolve(words, replace(notation, values=notation.values - set(words[:1])))[0]
    if law.kind != "law":
        raise DirectiveError(r"the law is not one that derive knows, such as \mathcal{N}(\mu, \sigma^2)")
    return Declaration(law, dims=(), law=law)


def _own_ranges(head: Node, ranges: tuple[IndexRange, ...]) -> tuple[IndexRange, ...]:
    scripts = [script.text for script in head.children]
    return tuple(found for found in ranges if found[0].text in scripts)


def _traits(attributes: list[str], dims: tuple[Node, ...] | None) -> tuple[str, ...]:
    traits = tuple(sorted(set(attributes) - {"random", "independent"}))
    for trait in traits:
        if not dims:
            raise DirectiveError(f"only a vector or a matrix can be {trait}")
        if trait == "unit" and ONE not in dims:
            raise DirectiveError("only a vector can be unit")
        if trait not in _OF_VECTORS and dims[0] != dims[1]:
            raise DirectiveError(f"only a square matrix can be {trait}")
    return traits


def _declared(like: Declaration, head: Node, attributes: list[str], ranges: tuple[IndexRange, ...]) -> Declaration:
    if _root(head) != head:  # a variance declares its root
        if not _suits_square(like):
            raise DirectiveError("a square can only be declared real or positive")
        like, head = replace(like, low=_ZERO), _root(head)
    if head.kind != "symbol":
        raise DirectiveError("only a name can be declared")
    traits, own = _traits(attributes, like.dims), _own_ranges(head, ranges)
    law = like.law
    if not law and {"random", "independent"} & set(attributes):
        law = Node("law", "independent" if "independent" in attributes else "any")
    return replace(like, head=head, traits=traits, law=law, ranges=own, firm=True)
