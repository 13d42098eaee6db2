"""Damaged input gets a reading or one of our own errors, and nothing else."""

import random
import re
from contextlib import suppress
from pathlib import Path

import pytest

from derive.context.directives import read_directive
from derive.documents import tokenize
from derive.forms.errors import MistypedDirective, ReadingError
from derive.forms.notation import Notation, resolve
from derive.syntax import ParseError, split_chains, texts

LINES = [
    line
    for path in sorted(Path(__file__).parent.glob("*.txt"))
    for line in path.read_text(encoding="utf-8").splitlines()
]
FORMULAS = [line.partition(" ")[2] for line in LINES if line[:1].isalpha()]
DIRECTIVES = [given for line in LINES if line.startswith("@") for given in line[2:].split(" ;; ")]
DIRECTIVES += ["assume a, b > 0 and x_n != 1 for n = 1, 2, ..., N", r"let x \in \{-1, 0, \dots\}"]
PIECE = re.compile(r"\\[A-Za-z]+|\\.|\w{3,}|.")
PIECES = sorted({piece for text in FORMULAS + DIRECTIVES for piece in PIECE.findall(text)})


def mutated(text, dice):
    pieces = PIECE.findall(text)
    for _ in range(dice.randint(1, 3)):
        place = dice.randrange(len(pieces) + 1)
        new = dice.choice([[], [], [dice.choice(PIECES)], dice.choices(pieces or PIECES, k=2)])
        pieces[place : place + dice.randint(0, 3)] = new
    return "".join(piece + " " * piece[1:].isalpha() for piece in pieces)


def read_sides(latex, strict):
    """How many of the sides could be read."""
    read = 0
    with suppress(ParseError):
        for side in (side for chain in split_chains(tokenize(latex)) for side in chain.sides):
            with suppress(ReadingError):
                read += bool(resolve(texts(side), Notation(conventional=not strict))[0])
    return read


@pytest.mark.parametrize("strict", [False, True])
def test_damaged_formulas(strict):
    dice = random.Random(strict)
    assert sum(read_sides(mutated(latex, dice), strict) for latex in FORMULAS) > len(FORMULAS) / 2


def test_damaged_directives():
    dice, read = random.Random(0), 0
    for text in DIRECTIVES * 30:
        with suppress(MistypedDirective):
            read += bool(read_directive(mutated(text, dice), Notation(conventional=False)))
    assert read > 0
