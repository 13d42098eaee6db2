"""What `--fix` writes unasked, and `--review` on a pseudo-terminal."""

import os
import subprocess
import sys

import pytest

LAST = "$$(s + t)^2 = s^2 + 3st + t^2$$\n"
MIDDLE = "$$(s - t)^2 = s^2 + 2st + t^2 = (t - s)^2$$\n"
OTHERS = [LAST.replace("s", letter) for letter in "uv"]
STRICT = "<!-- derive: strict -->\n<!-- derive: let s, t \\in \\mathbb{R} -->\n"

LEFT_ALONE = {
    "the end of a chain": LAST,
    "the end of a longer chain": "$$(s + t)^2 = (s + t)(s + t) = s^2 + st + t^2$$",
    "a slip that the next row carries along": "$$(s + 3)^2 = s^2 - 6s + 9 = (s - 3)^2$$",
    "the question of a claim": STRICT + "$$(s + 1)(s + 4) = s^2 + 6s + 5$$",
}


@pytest.mark.parametrize("text", LEFT_ALONE.values(), ids=LEFT_ALONE)
def test_fix_never_edits_where_the_place_is_in_doubt(derive, write, text):
    path = write("a.md", text)
    derive("check", "--fix", path)
    assert path.read_text(encoding="utf-8") in (text, text.replace("6s + 5", "5s + 4"))


def test_fix_mends_a_middle_side_and_the_end_of_a_claim(derive, write):
    path = write("a.md", f"{MIDDLE}\n{STRICT}\n{LAST}")
    assert derive("check", "--fix", path).returncode == 0
    assert (
        path.read_text(encoding="utf-8")
        == f"{MIDDLE.replace('+ 2st', '- 2st')}\n{STRICT}\n{LAST.replace('3st', '2st')}"
    )


def test_the_summary_counts_what_waits(derive, write):
    summary = derive("check", write("a.md", f"{MIDDLE}\n{LAST}")).stdout.splitlines()[-1]
    assert summary.endswith("(--fix mends 1; 1 suggestion waits for --review)")


@pytest.mark.parametrize(
    "text", [r"$$(s + t)^2 = s^2 + \phantom{2}st + t^2 = (t + s)^2$$", r"\input{../common/rows}"], ids=["gap", "shared"]
)
def test_a_fix_that_would_be_refused_is_not_promised(derive, checked, write, text):
    write("common/rows.tex", MIDDLE)
    path = write("course/a.tex", text)
    fixes = [found["fix"] for file in checked(path).values() for found in file["relations"] if found["fix"]]
    assert [fix["certain"] for fix in fixes] == [False]
    run = derive("check", "--fix", path)
    assert path.read_text(encoding="utf-8") == text and "--fix mends" not in run.stdout
    assert "by hand" in run.stderr or "outside" in run.stderr


@pytest.mark.parametrize("in_one_repository", [False, True])
def test_a_file_outside_the_named_folder_is_changed_only_within_its_repository(derive, write, in_one_repository):
    shared = write("common/rows.tex", MIDDLE)
    if in_one_repository:
        write(".git/HEAD", "")
    run = derive("check", "--fix", write("course/main.tex", r"\input{../common/rows}"))
    assert (shared.read_text(encoding="utf-8") != MIDDLE) == in_one_repository
    assert ("outside" in run.stderr) != in_one_repository


def reviewed(path, keys):
    pty = pytest.importorskip("pty")
    ours, theirs = pty.openpty()
    os.write(ours, keys.encode())
    command = [sys.executable, "-m", "derive", "check", "--review", str(path)]
    subprocess.run(command, stdin=theirs, stdout=theirs, stderr=theirs, timeout=40)
    os.write(theirs, b"END")
    output = b""
    while not output.endswith(b"END"):
        output += os.read(ours, 65536)
    os.close(ours), os.close(theirs)
    return output.decode()


def test_review_applies_passes_and_skips(derive, write):
    path = write("a.md", "\n".join([LAST, *OTHERS]))
    shown = reviewed(path, "a\n\ns\n")
    assert shown.count("[a]pply") == 3 and "giving (s + t)^2 = s^2 + 2st + t^2" in shown
    assert path.read_text(encoding="utf-8") == "\n".join(
        [LAST.replace("3st", "2st"), OTHERS[0], "<!-- derive: skip -->\n" + OTHERS[1]]
    )
    assert "1 to look at" in derive("check", path).stdout


@pytest.mark.parametrize("leaving", ["q\n", "\x04"])
def test_leaving_a_review_keeps_the_answers_so_far(write, leaving):
    path = write("a.md", f"{LAST}\n{OTHERS[0]}")
    reviewed(path, "a\n" + leaving)
    assert path.read_text(encoding="utf-8") == f"{LAST.replace('3st', '2st')}\n{OTHERS[0]}"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.tex", "So\n  \\begin{align}\n  (s + t)^2 &= s^2 + 3st + t^2\n  \\end{align}\n"),
        ("a.tex", "With $s = s$ we get $(s + t)^2 = s^2 + 3st + t^2$.\r\n"),
        ("a.md", "> So\n>\n> $$\n> (s + t)^2 = s^2 + 3st + t^2\n> $$\n"),
        ("a.md", "So\n\n```{math}\n:label: square\n(s + t)^2 = s^2 + 3st + t^2\n```\n"),
        ("a.rst", "So\n\n.. math::\n\n   (s + t)^2 = s^2 + 3st + t^2\n"),
        ("a.txt", "\\section{Squares} So $(s + t)^2 = s^2 + 3st + t^2$."),
        ("a.ipynb", '{"cells": [{"cell_type": "markdown", "source": ["- $(s + t)^2 = s^2 + 3st + t^2$"]}]}'),
    ],
)
def test_an_added_skip_covers_its_formula(derive, write, name, text):
    path = write(name, text)
    reviewed(path, "s\n")
    assert "derive: skip" in path.read_text(encoding="utf-8")
    run = derive("check", "-v", path)
    assert run.returncode == 0 and run.stdout.count("a directive skips it") == 1


def test_review_needs_a_terminal(derive, write):
    run = derive("check", "--review", write("a.md", LAST))
    assert run.returncode == 2 and "terminal" in run.stderr


def test_an_edit_that_would_lose_a_comment_is_left_to_the_author(derive, write):
    text = "% derive: strict\n% derive: let s, t ∈ ℝ\n\\[ (s + t)^2 = s^2 + 2st + t^2 + % why\n 1 = (t + s)^2 \\]"
    path = write("a.tex", text)
    assert "by hand" in derive("check", "--fix", path).stderr
    assert "[a]pply" not in reviewed(path, "a\nq\n")
    assert path.read_text(encoding="utf-8") == text
