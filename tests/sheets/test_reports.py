"""The sheets in reports/: they are fresh, they compile, and the checker confirms them."""

import re
from collections import Counter
from decimal import Decimal
from itertools import zip_longest
from pathlib import Path

import pytest

import derive
from derive.lectures import TOPICS
from derive.report.sheets.errata import mistakes

REPORTS = Path(__file__).parents[2] / "reports"
SHEETS = ["crowley.tex", "errata.tex", "shimodaira.tex"]
DECIMAL = re.compile(r"(-?\d+\.\d+)")


def differences(old, new):
    """Where two sheets differ by more than their line breaks, or than 1 in a decimal's last place."""
    parts = (DECIMAL.split(" ".join(text.split())) for text in (old, new))
    for place, (before, after) in enumerate(zip_longest(*parts, fillvalue="")):
        if place % 2 and before and after:
            last_place = min(Decimal(number).as_tuple().exponent for number in (before, after))
            if abs(Decimal(before) - Decimal(after)) > Decimal(10) ** last_place:
                yield before, after
        elif before != after:
            yield before, after


def test_only_the_last_digit_may_differ():
    assert not list(differences("(0.000,1.299) x", "(-0.001,1.300)\nx"))
    assert list(differences("1.297 x", "1.299 x"))
    assert list(differences("1.297 x^2", "1.297 x^3"))
    assert list(differences("1.297", "1.297 2.5"))


def test_the_committed_sheets_are_fresh(report):
    assert report("-o", "fresh") == (0, "")
    assert sorted(path.name for path in Path("fresh").iterdir()) == SHEETS
    assert sorted(path.name for path in REPORTS.glob("*.tex")) == SHEETS
    for name in SHEETS:
        stale = next(
            differences((REPORTS / name).read_text(encoding="utf-8"), Path("fresh", name).read_text(encoding="utf-8")),
            None,
        )
        assert not stale, f"reports/{name} is stale: run `derive report -o reports`"


@pytest.mark.parametrize("name", SHEETS)
def test_each_sheet_compiles_and_fits_its_pages(name, typeset):
    latex = (REPORTS / name).read_text(encoding="utf-8")
    assert "not proved" not in latex and "does not agree" not in latex and "found none" not in latex
    assert r"\ascii{92}" not in latex, "a formula is shown as its source"
    assert "Output written" in typeset(latex)


@pytest.mark.parametrize("lecture", ["Crowley", "Shimodaira"])
def test_the_checker_proves_every_step_and_result_from_the_sheet_itself(lecture):
    topics = [topic for topic in TOPICS.values() if topic.lecture == lecture]
    relations = sum(len(each.steps) + len(each.results) for topic in topics for each in topic.derivations)
    found = derive.check_file(REPORTS / f"{lecture.lower()}.tex")
    assert [warning for warning in found.warnings if "is not checked here" not in warning.message] == []
    others = [finding for finding in found if finding.verdict != "proved"]
    assert [(f.line, f.verdict, f.reason) for f in others if "skips" not in (f.reason or "")] == []
    assert len(found) - len(others) == relations


def test_the_checker_notices_a_slip_in_a_sheet(report):
    report("determinants", "-o", ".")
    sheet = Path("determinants.tex")
    sheet.write_text(sheet.read_text(encoding="utf-8").replace("a d - b c", "a d + b c", 1), encoding="utf-8")
    assert [finding.verdict for finding in derive.check_file(sheet).alarms] == ["refuted"]


def test_the_errata_s_mistakes_are_skipped_and_their_corrections_proved():
    formulas = sum(bool(mistake.wrong) for mistake in mistakes())
    found = derive.check_file(REPORTS / "errata.tex")
    assert Counter(finding.verdict for finding in found) == {"proved": formulas, "unchecked": formulas}
