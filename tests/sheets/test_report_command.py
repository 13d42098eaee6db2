"""`derive report` on a user's own file, and what it says when it cannot do as asked."""

import shutil
from pathlib import Path

import pytest

import derive
from derive.report.sheets.compiling import TexError, compile_sheet
from derive.results import library

NOTES = r"""\documentclass{article}
\newcommand{\sq}[1]{#1^2}
\begin{document}
\[ (a + b)^2 = \sq{a} + 2ab + b^2 \]
\[ \det \begin{pmatrix} a & b \\ c & d \end{pmatrix} = ad + bc \]
\[ m = \frac{u + v}{2} \]
\section{Areas}
\[ \int_0^\infty x e^{-2 x} dx = \frac{1}{4} \]
\[ (m - u)^2 = \left(\frac{v - u}{2}\right)^2 = \frac{v^2 - 2 u v + u^2}{4} \]
Since $3 > 0$, we have \[ \frac{1}{2} + \frac{1}{3} = \frac{3}{6} + \frac{2}{6} = \frac{5}{6} \]
\[ \oint_C \omega = \mystery{x} \]
\end{document}
"""
UNRULY = r"""
\section{\input{private} 50\% é}
\[ (x + 1 + \input{private} = \write18{touch made} y \]
\[ \text{\input{private}} + x = x + \text{50\% ^^5cinput private é 正} \]
\[ \operatorname{\catcode`\%=12} (x) = x^2^3 \]
\[ (x + 1 = \left( 2 \]
$ never closed
"""


def test_the_sheet_of_a_user_s_notes(report):
    Path("notes.tex").write_text(NOTES, encoding="utf-8")
    assert report("notes.tex", "-o", ".") == (0, "")
    assert Path("notes.tex").read_text(encoding="utf-8") == NOTES
    sheet = Path("notes-sheet.tex").read_text(encoding="utf-8")
    assert "2 derivations and 1 mistake" in sheet and r"\section*{Areas}" in sheet
    assert "integrate by parts" in sheet and r"\labelled{Given}" in sheet and "= ad - bc}" in sheet
    assert not any(trivial in sheet for trivial in ("(a+b)", "{6}", "> 0", "oint"))
    assert not derive.check_file("notes-sheet.tex").alarms

    report("notes.tex", "-o", ".", "--exercise")
    exercise = Path("notes-sheet-exercise.tex").read_text(encoding="utf-8")
    assert "ad+bc" in exercise and "ad - bc" not in exercise and "by parts" in exercise and "Bigl[" not in exercise


def test_a_document_s_commands_never_reach_tex(report, typeset):
    name = "50% #1 {a_b} $é.tex"
    Path(name).write_text(NOTES.replace(r"\end{document}", UNRULY), encoding="utf-8")
    assert report(name, "--pdf")[0] == 0
    [sheet], [pdf] = Path("reports").glob("*.tex"), Path("reports").glob("*.pdf")
    latex = sheet.read_text(encoding="utf-8")
    unbroken = latex.replace(r"\allowbreak{}", "")
    assert latex.isascii() and "private" in unbroken
    assert not any(command in unbroken for command in (r"\input", r"\write", r"\catcode", r"\mystery", "^^"))
    assert pdf.read_bytes().startswith(b"%PDF") and "write18" not in typeset(latex)


def test_without_tex_the_sheet_is_written_and_the_message_says_what_to_install(report, monkeypatch):
    monkeypatch.setenv("PATH", "")
    status, message = report("determinants", "--pdf")
    assert status == 2 and "pdflatex" in message and "texlive-pictures" in message
    assert Path("reports/determinants.tex").exists()


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_a_missing_tex_package_is_named():
    with pytest.raises(TexError, match="TeX lacks absent.sty: install"):
        compile_sheet(r"\documentclass{article}\usepackage{absent}\begin{document}x\end{document}")


def test_a_wrong_name_is_refused_before_anything_is_written(report):
    status, message = report("determinants", "bais")
    assert status == 2 and "bais: no such file, topic or result" in message and "bias" in message
    assert not Path("reports").exists()


def test_two_files_that_would_share_a_sheet_are_refused(report):
    Path("notes.tex").touch()
    Path("notes.md").touch()
    assert report("notes.tex", "notes.md") == (2, "notes.tex and notes.md would both be written to notes-sheet.tex")


def test_only_our_own_sheets_are_replaced(report):
    Path("errata.tex").write_text("mine")
    for _ in range(2):
        status, message = report("errata", "determinants", "-o", ".")
        assert status == 2 and message.count("left alone") == 1
    assert Path("errata.tex").read_text(encoding="utf-8") == "mine" and Path("determinants.tex").exists()


def test_an_unreadable_file_does_not_lose_the_other_sheets(report):
    Path("broken.ipynb").write_text("{")
    status, message = report("broken.ipynb", "determinants")
    assert status == 2 and "broken.ipynb" in message
    assert [path.name for path in Path("reports").iterdir()] == ["determinants.tex"]


def test_results_of_the_library_make_one_sheet_that_is_proved_again(report, typeset):
    assert report("kalman-gain", "softmax", "determinants") == (0, "")
    assert sorted(path.name for path in Path("reports").iterdir()) == ["determinants.tex", "results.tex"]
    sheet = Path("reports/results.tex").read_text(encoding="utf-8")
    assert "The Kalman gain" in sheet and "law of total" in sheet and "convention" in sheet
    verdicts = [finding.verdict for finding in derive.check_file("reports/results.tex")]
    assert verdicts.count("proved") == sheet.count("\n\\step{") + 1
    assert "Output written" in typeset(sheet)


def test_a_card_lists_the_formulas_of_a_subject(report, typeset):
    subject = library()["kalman-gain"].subject
    assert report("--card", subject.upper()) == (0, "")
    card = Path("reports/results-card.tex").read_text(encoding="utf-8")
    assert card.count("\n\\labelled{") == sum(entry.subject == subject for entry in library().values())
    assert "\n\\step{" not in card and "Output written" in typeset(card)
    status, message = report("--card", "kalman-gian")
    assert status == 2 and "did you mean kalman-gain" in message
