"""The directives `let` and `assume`, as facts."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from derive.context import facts
from derive.context.facts import Fact, FactSource, IndexRange, Property
from derive.context.matching import defining
from derive.context.sets import integers, listed, membership
from derive.documents import Token, tokenize
from derive.forms import constructs as f
from derive.forms.base import Form
from derive.forms.errors import MistypedDirective, ReadingError
from derive.forms.names import name
from derive.forms.notation import Notation, resolve
from derive.forms.notation.items import parts_of
from derive.forms.notation.resolver import Words
from derive.forms.queries import all_names, is_plain, label_of, names_in
from derive.syntax import Chain, ParseError, parse, split_chains, texts, to_words
from derive.syntax.vocabulary import COMPARISONS, nesting
from derive.terms import TRAITS

Ranges = tuple[IndexRange, ...]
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
SIGNS = (r"\{-1,1\}", r"\{-1,+1\}", r"\{+1,-1\}", r"\{1,-1\}", r"\{\pm1\}")
_RANGE_HELP = "a range is written as in: for n = 1..N"
_LAWS_BY_SYMBOL = {("t",): "StudentT", (r"\chi", "^", "2"): "ChiSquared"}
_ASSUME_HELP = r"assume takes a relation, such as N \ge 2"


def source_of(tokens: Sequence[Token]) -> str:
    """The directive's text, with macros expanded."""
    pieces = (" " * token.spaced + token.text + " " * (token.expanded and token.text[1:].isalpha()) for token in tokens)
    return "".join(pieces).strip()


def read_directive(text: str, notation: Notation) -> list[Fact]:
    """Raises `MistypedDirective`."""
    if not (match := _KEYWORD.fullmatch(text)):
        raise MistypedDirective("a directive is one of let, assume, check, skip, reset and strict")
    try:
        found = _let(match[2], notation) if match[1] == "let" else _assumptions(match[2], notation)
    except (ParseError, ReadingError) as error:
        raise MistypedDirective(str(error)) from None
    return [replace(fact, source=FactSource.DIRECTIVE) for fact in found]


def _words(latex: str) -> Words:
    return texts(to_words(tokenize(latex)))


def _assumptions(text: str, notation: Notation) -> list[Fact]:
    text, ranges = _without_ranges(text.replace("!=", r"\ne "), notation)
    if re.search(r"\sor\s", text):
        raise MistypedDirective("assume cannot offer a choice")
    chains = [chain for part in _AND.split(text) for chain in split_chains(tokenize(part))]
    if not chains:
        raise MistypedDirective(_ASSUME_HELP)
    return [_for_all(relation, ranges) for chain in chains for relation in _relations(chain, notation)]


def _relations(chain: Chain, notation: Notation) -> Iterator[f.Relation]:
    if chain.lead or not chain.signs or any(sign.text not in COMPARISONS for sign in chain.signs):
        raise MistypedDirective(_ASSUME_HELP)
    first, *others = map(texts, chain.sides)
    rest = [resolve(side, notation).form for side in others]
    for subject in listed(first, notation):  # a, b > 0
        sides = [subject, *rest]
        yield from (f.Relation(sign.text, sides[place], sides[place + 1]) for place, sign in enumerate(chain.signs))


def _for_all(relation: f.Relation, ranges: Ranges) -> Fact:
    """It holds for every index if the product of its indicators is positive."""
    own = [found for found in ranges if found.letter.name in names_in(relation)]
    holds: Form = f.indicator([relation])
    for letter, low, high in reversed(own):
        holds = f.Product(letter, holds, low, high)
    return Fact(f.Relation(">", holds, f.ZERO) if own else relation, facts.Holds())


def _let(text: str, notation: Notation) -> list[Fact]:
    text, attributes = _without_attributes(text)
    text, ranges = _without_ranges(text, notation)
    words = _words(text.rstrip(", "))
    place = _top_level(words, (r"\in", r"\sim", "=", ":="))
    if not place:
        raise MistypedDirective(r"let takes a name and then \in, \sim or =")
    subject, sign, rest = words[:place], words[place], words[place + 1 :]
    if sign in ("=", ":="):
        return [_definition(subject, rest, ranges, notation)]
    if sign == r"\sim" and (bar := _top_level(subject, (r"\mid", "|"))):
        subject = subject[:bar]  # the law itself shows what it is conditional on
    rest, nonzero = _without_zero(rest)
    like = (facts.Shaped(()), _law(rest, notation)) if sign == r"\sim" else membership(rest, notation)
    if like is None or (nonzero and like[0].dims):
        raise MistypedDirective(
            r"the set is not one that derive knows, such as \mathbb{R}^d, (0, 1) or \{1, \ldots, N\}"
        )
    heads = listed(subject, Notation(conventional=False))
    if ranges and not any(_own_ranges(_root(head), ranges) for head in heads):
        raise MistypedDirective(f"{label_of(heads[0])} does not have the index that the range names")
    declared = [fact for head in heads for fact in _declared(head, like[0], like[1], attributes, ranges)]
    return declared + [_for_all(f.Relation(r"\ne", head, f.ZERO), ranges) for head in heads if nonzero]


def _without_attributes(text: str) -> tuple[str, list[str]]:
    attributes = []
    while match := _LAST_ATTRIBUTES.search(text):
        attributes += _ATTRIBUTE.findall(match[1].replace("semi-", "semi").replace("-", " "))
        text = text[: match.start()] + " " + text[match.end() :].lstrip(", ")
    for attribute in attributes:
        if attribute not in _ATTRIBUTES:
            raise MistypedDirective(f"“{attribute}” is not one of: {', '.join(_ATTRIBUTES)}")
    return text, attributes


def _without_zero(words: Words) -> tuple[Words, bool]:
    """The set with 0 put back, and whether it was left out."""
    if "".join(words) in SIGNS:
        return _words(r"\{-1, 0, 1\}"), True
    nonzero = words[-len(_WITHOUT_ZERO) :] == _WITHOUT_ZERO
    return (words[: -len(_WITHOUT_ZERO)] if nonzero else words), nonzero


def _root(head: Form) -> Form:
    return head.base if isinstance(head, f.Pow) and head.exponent == f.TWO else head


def _top_level(words: Words, signs: Words) -> int | None:
    depth = 0
    for place, word in enumerate(words):
        depth += nesting(word)
        if depth == 0 and word in signs:
            return place
    return None


def _without_ranges(text: str, notation: Notation) -> tuple[str, Ranges]:
    text, *clauses = _FOR.split(text)
    if not clauses:
        return text, ()
    clause = _RANGE_DOTS.sub(r",\\dots,", _AND.sub(", ", ", ".join(clauses)))
    words = _words(re.sub(r"\\in\s*\\\{(.*?)\\\}", r"=\1", clause))
    ranges: list[IndexRange] = []
    letters: list[Form] = []
    members: list[Form] = []
    for part in filter(None, parts_of(parse(words))):
        pieces = part.children if part.text == "=" else (part,)
        values = [resolve(words[piece.start : piece.end], notation).form for piece in pieces]
        if members and len(values) == 1:
            members += values
        else:
            letters, members = [*letters, values[0]], values[1:]
        if members[-2:-1] == [f.DOTS] and members[-1] != f.DOTS:
            if members[0] == f.DOTS or not integers(members) or not all(map(is_plain, letters)):
                raise MistypedDirective(_RANGE_HELP)
            ranges += [IndexRange(letter, members[0], members[-1]) for letter in letters if is_plain(letter)]
            letters, members = [], []
    if letters or not ranges:
        raise MistypedDirective(_RANGE_HELP)
    return text, tuple(ranges)


def _definition(subject: Words, value: Words, ranges: Ranges, notation: Notation) -> Fact:
    own = {name(subject[0])}
    head = resolve(
        subject, replace(notation, functions=notation.functions | own, declared=notation.declared | own)
    ).form
    if isinstance(head, f.Call):  # its parameters hide whatever else has those letters
        roots = [_root(part) for part in head.arguments]
        if len(set(roots)) < len(roots) or not all(isinstance(root, f.Symbol | f.Stack) for root in roots):
            raise MistypedDirective("the parameters of a function must be different names")
        letters = all_names(part for part in head.arguments if is_plain(part))
        notation = replace(notation, functions=notation.functions - letters, declared=notation.declared | letters)
    defined = defining(head, resolve(value, notation).form)
    if defined is None or isinstance(defined[0], f.Slope):
        raise MistypedDirective("only a name or a function can be defined")
    return Fact(defined[0], facts.Equals(defined[1]), indices=tuple(found.letter.name for found in ranges))


def _law(words: Words, notation: Notation) -> facts.Random:
    for symbol, law_name in _LAWS_BY_SYMBOL.items():
        if words[: len(symbol) + 1] == (*symbol, "("):
            words = (rf"\operatorname{{{law_name}}}", *words[len(symbol) :])
    law = resolve(words, replace(notation, declared=notation.declared - set(map(name, words[:1])))).form
    if not isinstance(law, f.Law):
        raise MistypedDirective(r"the law is not one that derive knows, such as \mathcal{N}(\mu, \sigma^2)")
    return facts.Random(law)


def _own_ranges(head: Form, ranges: Ranges) -> Ranges:
    """In the order of the head's scripts."""
    scripts = head.scripts if isinstance(head, f.Symbol) else ()
    return tuple(dict.fromkeys(found for script in scripts for found in ranges if found.letter == script.value))


def _traits(attributes: list[str], dims: tuple[Form | None, ...]) -> tuple[str, ...]:
    traits = tuple(sorted(set(attributes) - {"random", "independent"}))
    for trait in traits:
        if not dims:
            raise MistypedDirective(f"only a vector or a matrix can be {trait}")
        if trait == "unit" and f.ONE not in dims:
            raise MistypedDirective("only a vector can be unit")
        if trait not in _OF_VECTORS and dims[0] != dims[1]:
            raise MistypedDirective(f"only a square matrix can be {trait}")
    return traits


def _declared(head: Form, shape: facts.Shaped, kind: Property, attributes: list[str], ranges: Ranges) -> list[Fact]:
    if _root(head) != head:  # a variance declares its root
        real = isinstance(kind, facts.Bounded) and not (shape.dims or kind.high or kind.integer)
        if not isinstance(kind, facts.Bounded) or not real or kind.low not in (None, f.ZERO):
            raise MistypedDirective("a square can only be declared real or positive")
        kind, head = replace(kind, low=f.ZERO), _root(head)
    if not isinstance(head, f.Symbol):
        raise MistypedDirective("only a name can be declared")
    traits, own = _traits(attributes, shape.dims), _own_ranges(head, ranges)
    if isinstance(kind, facts.Complex) and attributes:
        raise MistypedDirective(f"a complex name cannot be {attributes[0]}")
    properties = [shape, kind]
    if traits:
        properties.append(facts.HasTraits(traits))
    if own:
        properties.append(facts.Numbered(own))
    if {"random", "independent"} & set(attributes) and not isinstance(kind, facts.Random):
        properties.append(facts.Random())
    if "independent" in attributes:
        properties.append(facts.Independent())
    return [Fact(head, found, indices=tuple(letter.name for letter, _, _ in own)) for found in properties]
