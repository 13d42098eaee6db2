"""The directives `let` and `assume`."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from derive.documents import Token, tokenize
from derive.meaning.errors import ReadingError
from derive.meaning.forms import TWO, form, is_plain, number
from derive.meaning.notation import Notation, resolve
from derive.meaning.notation.resolver import parts_of
from derive.meaning.scope import Declaration, Definition, IndexRange
from derive.meaning.sets import membership
from derive.syntax import Node, ParseError, parse, split_chains, texts, to_words
from derive.syntax.vocabulary import COMPARISONS
from derive.terms import TRAITS

Statement = Declaration | Definition | Node  # a Node is an assumed relation
_ATTRIBUTES = (*TRAITS, "ones", "random", "independent")
_LAST_ATTRIBUTE = re.compile(r",\s*([A-Za-z]{3,}(?:[ -][A-Za-z]+)*)\s*(?=$|\sfor\s)")
_RANGE = re.compile(r"\s*,?\s*([^=,]+)=([^=]+?)(?:\.\.\.?|,\s*\\l?dots\s*,)((?:[^,{}]|\{[^{}]*\})+)")


class DirectiveError(Exception):
    pass


def source_of(tokens: Sequence[Token]) -> str:
    """The directive's text, with macros expanded."""
    pieces = (" " * token.spaced + token.text + " " * (token.expanded and token.text[1:].isalpha()) for token in tokens)
    return "".join(pieces).strip()


def read_directive(text: str, notation: Notation) -> list[Statement]:
    keyword, _, rest = text.partition(" ")
    try:
        if keyword == "assume":
            return _assumptions(rest, notation)
        if keyword == "let":
            return _let(rest, notation)
    except (ParseError, ReadingError) as error:
        raise DirectiveError(str(error)) from None
    raise DirectiveError("a directive is one of let, assume, skip, reset and strict")


def _words(latex: str) -> tuple[str, ...]:
    return texts(to_words(tokenize(latex)))


def _assumptions(text: str, notation: Notation) -> list[Statement]:
    found: list[Statement] = []
    for chain in split_chains(tokenize(text)):
        if not chain.signs or any(sign.text not in COMPARISONS for sign in chain.signs):
            raise DirectiveError(r"assume takes a relation, such as N \ge 2")
        sides = [resolve(texts(side), notation)[0] for side in chain.sides]
        found += [form("relation", *sides[place : place + 2], text=sign.text) for place, sign in enumerate(chain.signs)]
    if not found:
        raise DirectiveError(r"assume takes a relation, such as N \ge 2")
    return found


def _let(text: str, notation: Notation) -> list[Statement]:
    attributes = []
    while match := _LAST_ATTRIBUTE.search(text):
        attribute = " ".join(match[1].replace("semi-", "semi").replace("-", " ").split())
        attribute, _, tail = attribute.partition(" for ")
        if attribute not in _ATTRIBUTES:
            raise DirectiveError(f"“{attribute}” is not one of: {', '.join(_ATTRIBUTES)}")
        attributes.append(attribute)
        text = text[: match.start()] + f" for {tail}" * bool(tail) + " " + text[match.end() :].lstrip()
    text, *clauses = re.split(r"\sfor\s", text)
    ranges = tuple(found for clause in clauses for found in _ranges(clause, notation))
    words = _words(text)
    words = words[: len(words) - (words[-1:] == (",",))]
    place = _top_level(words, (r"\in", r"\sim", "=", ":="))
    if not place:
        raise DirectiveError(r"let takes a name and then \in, \sim or =")
    subject, sign, rest = words[:place], words[place], words[place + 1 :]
    if sign in ("=", ":="):
        return [_definition(subject, rest, ranges, notation)]
    heads = [resolve(subject[part.start : part.end], notation)[0] for part in parts_of(parse(subject))]
    roots = {head.children[0] for head in heads if head.kind == "pow" and head.children[1] == TWO}
    heads = [head.children[0] if head.kind == "pow" and head.children[0] in roots else head for head in heads]
    if any(head.kind != "symbol" for head in heads):
        raise DirectiveError("only a name can be declared")
    declaration = _law(rest, notation) if sign == r"\sim" else membership(rest, notation)
    if declaration is None:
        raise DirectiveError(r"the set is not one that derive knows, such as \mathbb{R}^d, (0, 1) or \{1, \ldots, N\}")
    if roots and not _suits_square(declaration):
        raise DirectiveError("a square can only be declared real or positive")
    positive = replace(declaration, low=number(0))  # a variance declares its root
    return [_declared(positive if head in roots else declaration, head, attributes, ranges) for head in heads]


def _suits_square(declaration: Declaration) -> bool:
    narrower = declaration.dims or declaration.law or declaration.high or declaration.integer
    return not narrower and declaration.low.text in ("", "0")


def _top_level(words: tuple[str, ...], signs: tuple[str, ...]) -> int | None:
    depth = 0
    for place, word in enumerate(words):
        depth += (word in "{([") - (word in "})]")
        if depth == 0 and word in signs:
            return place
    return None


def _ranges(text: str, notation: Notation) -> list[IndexRange]:
    matches = list(_RANGE.finditer(text))
    if "".join(match[0] for match in matches).strip() != text.strip():
        raise DirectiveError("a range is written as in: for n = 1..N")
    ranges = [tuple(resolve(_words(part), notation)[0] for part in match.groups()) for match in matches]
    if not all(is_plain(index) for index, _, _ in ranges):
        raise DirectiveError("the index of a range must be a letter")
    return [(index, low, high) for index, low, high in ranges]


def _definition(
    subject: tuple[str, ...], value: tuple[str, ...], ranges: tuple[IndexRange, ...], notation: Notation
) -> Definition:
    letter = frozenset(subject[:1])
    as_function = replace(notation, functions=notation.functions | letter, values=notation.values | letter)
    head = resolve(subject, as_function)[0]
    if head.kind == "call":  # its parameters hide whatever else has those letters
        letters = {part.text for part in head.children[1:]}
        notation = replace(notation, functions=notation.functions - letters, values=notation.values | letters)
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


def _declared(like: Declaration, head: Node, attributes: list[str], ranges: tuple[IndexRange, ...]) -> Declaration:
    scripts = [script.text for script in head.children]
    own = tuple(found for found in ranges if found[0].text in scripts)
    if ranges and not own:
        raise DirectiveError(f"{head.text} does not have the index that the range names")
    traits = tuple(sorted(set(attributes) - {"random", "independent"}))
    if traits and not like.dims:
        raise DirectiveError(f"only a vector or a matrix can be {traits[0]}")
    law = like.law
    if not law and {"random", "independent"} & set(attributes):
        law = Node("law", "independent" if "independent" in attributes else "any")
    return replace(like, head=head, traits=traits, law=law, ranges=own, firm=True)
