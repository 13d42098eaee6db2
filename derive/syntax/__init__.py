"""A formula's tokens to chains of relations, and each side to an untyped tree."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from derive.documents.model import Token
from derive.syntax.joining import to_words
from derive.syntax.layout import Chain, split_chains
from derive.syntax.parser import parse, parse_part
from derive.syntax.tree import EMPTY, Node
from derive.syntax.words import ParseError, Word, texts


def parse_formula(tokens: Sequence[Token]) -> list[Node]:
    """The trees of all the sides that can be read."""
    trees = []
    with suppress(ParseError):
        for chain in split_chains(tokens):
            for side in chain.sides:
                with suppress(ParseError):
                    trees.append(parse(texts(side)))
    return trees
