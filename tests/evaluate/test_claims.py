"""Claims of known truth, one a line in claims/*.txt: `status :: directives :: relation`.

A directive is written without `let`, and `in R`, `in R+`, `in N` and `in Z` are short for the usual sets.
"""

import re
from pathlib import Path

import pytest

from derive.elaborate import read_claim
from derive.evaluate import screen, search


def directive(text):
    text = re.sub(r" in ([RNZ])", r" \\in \\mathbb{\1}", text.strip()).replace("{R}+", "{R}_{>0}")
    return text if text.startswith("assume") else f"let {text}"


def cases():
    for path in sorted(Path(__file__).parent.glob("claims/*.txt")):
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
            status, given, latex = map(str.strip, line.split("::"))
            directives = [directive(part) for part in given.split(";") if part.strip()]
            yield pytest.param(status, directives, latex, id=f"{path.stem}:{number}")


@pytest.mark.parametrize(("status", "given", "latex"), list(cases()))
def test_claim(status, given, latex):
    claim = read_claim(latex, given)
    outcome = search(claim)
    assert outcome.status == status, outcome
    assert (outcome.obstacle is not None) == (status == "undecided")
    if status == "holds":
        assert screen(claim) is not False
