"""Files as people really save them, and files that would bring a careless checker down."""

import json

import pytest

PROSE = "Voilà, le café."
BODY = """{prose}

$$(a + b)^2 = a^2 + 2ab + b^2$$

{prose}

$$
(x - y)^2 = x^2 + 2xy + y^2
$$
"""
CLEAN = BODY.format(prose=PROSE)
SAVED = {
    "windows": CLEAN.replace("\n", "\r\n").encode(),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "latin-1": CLEAN.encode("latin-1"),
    "no-break spaces": CLEAN.replace(" ", "\u00a0").encode(),
    "tabs": CLEAN.replace(" ", "\t").encode(),
    "année 2/mes notes": CLEAN.encode(),
}
AFTER = "\n\n\\[ (a + b)^2 = a^2 + 2ab + b^2 \\]\n"


def facts(file):
    return [(r["line"], r["column"], r["end_line"], r["verdict"], r["counterexample"]) for r in file["relations"]]


@pytest.mark.parametrize("suffix", [".md", ".tex"])
def test_how_a_file_was_saved_changes_no_verdict(checked, write, suffix):
    write("clean" + suffix, CLEAN)
    paths = [str(write(name + suffix, content)) for name, content in SAVED.items()]
    files = checked("clean" + suffix, *paths)
    expected = facts(files["clean" + suffix])
    assert [verdict for *_, verdict, _ in expected] == ["proved", "suspect"]
    assert {path: facts(files[path]) for path in paths} == dict.fromkeys(paths, expected)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.md", CLEAN.encode("utf-16")),
        ("a.tex", CLEAN.encode("utf-16-le")),
        ("a.tex", b"%PDF-1.7\n" + bytes(range(256)) * 9),
        ("a.ipynb", b'{"cells": [{"cell_type": "mark'),
        ("a.ipynb", b"[" * 100_000),
        ("-", CLEAN.encode("utf-16")),
    ],
    ids=["utf-16", "utf-16 unmarked", "binary", "cut notebook", "deep notebook", "utf-16 on standard input"],
)
def test_an_undecodable_file_is_never_called_empty(derive, write, name, content):
    run = derive("check", write(name, content), stdin=content)
    if run.returncode == 2:
        assert run.stdout == "" and run.stderr.count("\n") == 1 and "a bug in derive" not in run.stderr
    else:
        assert "2 relations" in run.stdout


@pytest.mark.parametrize("opening", ["$x + 1", r"\begin{equation} x + 1", r"\[ x + 1"])
def test_what_is_never_closed_is_reported_where_it_opens(checked, write, opening):
    file = checked(write("a.tex", f"Text.\n\nSo {opening}{AFTER}"))["a.tex"]
    assert [(warning["line"], warning["column"]) for warning in file["warnings"]] == [(3, 4)]
    assert file["relations"][-1]["verdict"] == "proved"


MONSTERS = {
    "recursive macro": r"\newcommand{\again}{\again\again} \[ \again = 1 \]",
    "nested braces": r"\[ " + "{" * 10_000 + "x" + "}" * 10_000 + r" = x + 1 \]",
    "nested brackets": r"\[ " + "(" * 10_000 + "x" + ")" * 10_000 + r" = x + 1 \]",
    "tower": r"\[ 9^{9^{9^9}} = 1 \]",
    "factorial": r"\[ (10^{12})! = 1 \]",
    "long sum": r"\[ \sum_{n=1}^{10^{12}} \frac{1}{n^2 + 1} = 1 \]",
    "long formula": r"\[ " + "x + " * 100_000 + r"1 = x \]",
    "long number": r"\[ " + "7" * 6000 + r" + 1 = 2 \]",
    "high power": r"\[ (a + b + c)^{100000} = a \]",
}


@pytest.mark.parametrize("monster", MONSTERS.values(), ids=MONSTERS)
def test_a_monster_meets_a_limit_and_the_rest_is_checked(checked, write, monster):
    file = checked("--strict", "--given", r"let a, b, c, x \in \mathbb{R}", write("a.tex", monster + AFTER))["a.tex"]
    *first, last = file["relations"]
    assert last["verdict"] == "proved"
    assert first or file["warnings"]
    for relation in first:
        assert relation["verdict"] in ("unchecked", "refuted") and relation["reason"]
        # The clock and the memory limit are backstops, which none of these should need.
        assert not any(word in (relation["detail"] or "") for word in ("seconds", "memory", "a bug in derive"))


def test_files_that_include_each_other(checked, write):
    write("a.tex", r"\input{b}" + AFTER)
    write("b.tex", r"\input{a}" + AFTER)
    files = checked(".")
    assert [[r["verdict"] for r in file["relations"]] for file in files.values()] == [["proved"], ["proved"]]
    assert len(files["b.tex"]["warnings"]) == 1


def test_a_documents_text_stays_text(derive, write):
    attack = b"<script>alert(1)</script> \x1b[2J caf\xe9"
    path = write(
        "a.tex", b"\\[ (x - y)^2 = % " + attack + b"\n x^2 + 2xy + y^2 \\] $a = \\text{" + attack + b"\n::error::x}$"
    )
    output = {form: derive("check", "-v", "--format", form, path).stdout for form in ("text", "json", "html", "github")}
    assert not any("\x1b" in text for text in output.values())
    assert "<script>alert" in json.loads(output["json"])["files"][0]["relations"][0]["text"]
    assert "<script>alert" not in output["html"] and "&lt;script&gt;alert" in output["html"]
    assert "\n::error::" not in output["text"] + output["github"]


def test_a_file_in_another_language_is_named_and_never_rewritten(derive, write):
    typst = write("course/a.typ", "$ 2^10 = 1024 $")
    write("course/b.md", AFTER)
    write("course/site/b.html", AFTER)
    write("course/c.adoc", AFTER)
    alone, folder = derive("check", "--fix", typst), derive("check", "--fix", "course")
    assert alone.returncode == 2 and "a.typ: Typst files are not read" in alone.stderr
    assert folder.returncode == 0 and "1 proved" in folder.stdout
    assert "a.typ: not checked" in folder.stderr and "c.adoc: not checked" in folder.stderr
    assert "b.html" not in folder.stderr
    assert typst.read_text(encoding="utf-8") == "$ 2^10 = 1024 $"
