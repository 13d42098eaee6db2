import html as entities
import json
import os
import re
import shutil
import subprocess
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import pytest

from derive.engine.findings import FileReport
from derive.report import html
from derive.report.mathml import typeset
from derive.report.sentences import typeset_within

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
FLAGS = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
FLAGS += " --disable-component-update --disable-sync --allow-file-access-from-files --dump-dom"

# The pages stand in frames, as they were written: their own policy would refuse a script of the test's.
DRIVER = """<iframe src="sample.html" width="900" height="2000"></iframe><iframe src="hostile.html"></iframe><pre></pre>
<script>onload = () => {
  const [page, hostile] = [frames[0].document, frames[1].document];
  const shown = () => [...page.querySelectorAll("article")].filter((a) => a.checkVisibility()).map((a) => a.className);
  const box = (selector) => page.querySelector(selector).getBoundingClientRect();
  const type = (text) => {
    page.querySelector("input").value = text;
    page.querySelector("input").dispatchEvent(new Event("input"));
    return shown();
  };
  const seen = {all: shown()};
  seen.colours = [...page.querySelectorAll("article")].map((a) => frames[0].getComputedStyle(a).borderLeftColor);
  seen.stacked = box("mfrac > :first-child").bottom <= box("mfrac > :last-child").top;
  page.querySelector("button[value=dv-alarm]").click();
  seen.alarms = shown();
  page.querySelector("button[value='']").click();
  seen.searched = type("DENSITY");
  seen.none = [type("no such words"), page.querySelector("#nothing").checkVisibility()];
  seen.hostile = [hostile.title == "owned", hostile.scripts.length, hostile.images.length, hostile.links.length];
  seen.text = hostile.querySelector(".dv-formula math").textContent;
  document.querySelector("pre").textContent = JSON.stringify(seen);
}</script>"""


def tags(page):
    found = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.append((tag, dict(attributes)))
    parser.feed(page)
    return found


@pytest.mark.skipif(not CHROMIUM, reason="needs Chromium on PATH")
def test_the_page_in_a_browser(sample, hostile, write):
    write("sample.html", html.render(sample[0]))
    write("hostile.html", html.render(hostile[0]))
    driver = write("driver.html", DRIVER).resolve()
    as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    command = [CHROMIUM, *FLAGS.split(), *as_root, f"--user-data-dir={Path('profile').resolve()}", driver.as_uri()]
    dom = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120, check=True).stdout
    seen = json.loads(entities.unescape(re.search("<pre>(.*?)</pre>", dom, re.S)[1]))
    assert seen["all"] == ["dv-alarm", "dv-proved", "dv-tested", "dv-definition", "dv-unchecked"]
    assert len(set(seen["colours"])) == 5
    assert seen["stacked"]
    assert seen["alarms"] == ["dv-alarm"]
    assert seen["searched"] == ["dv-unchecked"]
    assert seen["none"] == [[], True]
    assert seen["hostile"] == [False, 1, 0, 0]
    assert "<script>" in seen["text"]


def test_the_page_holds_the_facts_and_fetches_nothing(sample):
    page = html.render(sample[0])
    for fact in ("</math> = 1", "the left is 4", "double a term", "<ins>2</ins>", "collect terms", "never closed"):
        assert fact in page
    assert not any({"src", "href"} & set(attributes) for _, attributes in tags(page))
    assert not re.search(r"url\(|@import|https?:", page)


def test_a_document_adds_no_markup_to_a_notebook(hostile):
    fragment = html.render_fragment(hostile[0], verbose=True)
    fragment.encode()
    assert not {"script", "img", "a"} & {tag for tag, _ in tags(fragment)}
    assert not {"href", "style", "onerror"} & {name for _, attributes in tags(fragment) for name in attributes}


@pytest.mark.parametrize("latex", ["x^", r"\left( x", "{" * 2000 + "x", r"\def\a{\a\a}\a", "x+" * 9000, ""])
def test_what_cannot_be_typeset_is_shown_as_source(latex):
    assert latex[:100] in entities.unescape(typeset(latex))


@pytest.mark.parametrize(
    ("latex", "markup"),
    [
        (r"\boldsymbol{\mu}", "𝝁"),
        (r"\mathbf{xy}", "𝐲"),
        (r"\Sigma", '<mi mathvariant="normal">Σ</mi>'),
        (r"\lVert x \rVert", 'stretchy="false"'),
        (r"f(\frac{a}{b})", 'stretchy="true"'),
        (r"a \stackrel{!}{=} b", "<mover>"),
        (r"y := 1", ">≔</mo>"),
    ],
)
def test_notation_looks_as_it_does_in_tex(latex, markup):
    assert markup in typeset(latex)


@pytest.mark.parametrize(
    ("sentence", "shown"),
    [
        (r"\mu, <em> are in \mathbb{R}^{m \times n}", "M, &lt;em&gt; are in M"),
        (r"the left is 4; the right lacks 2 a \sin(x) \exp(2 x)", "the left is 4; the right lacks M"),
        ("the right has 98 a too much", "the right has M too much"),
        ("a is real; A is a n × n matrix; a sum has a term", "M is real; M is a M matrix; a sum has a term"),
        ("only one side has p(a, b), x_i", "only one side has M, M"),
        (r"x is in [0, ∞); swap \int f \, dx and a", "M is in M; swap M and M"),
        ("the text says “a b_c” of x", "the text says “a b_c” of M"),
        ("a bug (KeyError at long_sums.py:12: 3)", "a bug (KeyError at long_sums.py:12: 3)"),
    ],
)
def test_each_formula_of_a_sentence_is_typeset_whole(sentence, shown):
    assert re.sub("<math.*?</math>", "M", typeset_within(sentence)) == shown


def test_a_matrix_in_a_counterexample_is_set_as_one(finding):
    report = FileReport("a.md", [finding("A = B", counterexample={"A": "[[1, 0], [-1/2, 3]]"})])
    assert [tag for tag, _ in tags(html.render([report])) if tag in ("mtr", "mtd")] == ["mtr", "mtd", "mtd"] * 2


@pytest.mark.parametrize(
    "base", [r"\binom{n}{k}", *(rf"\begin{{{kind}matrix}}A&B\\C&D\end{{{kind}matrix}}" for kind in ("p", "b", "v"))]
)
def test_a_script_is_on_the_whole_of_a_bracketed_base(base):
    whole, exponent = ElementTree.fromstring(typeset(base + "^{-1}")).find(".//msup")
    assert "".join(exponent.itertext()) == "−1"
    assert whole[0].text in "([|" and whole[-1].text in ")]|"


@pytest.mark.parametrize("name", ["dcases", "dcases*", "rcases", "psmallmatrix", "bmatrix*", "array"])
def test_rows_are_set_as_a_table(name):
    table = ElementTree.fromstring(typeset(rf"\begin{{{name}}}[a]&b\\c&d\end{{{name}}}")).find(".//mtable")
    assert [["".join(cell.itertext()) for cell in row] for row in table] == [["[a]", "b"], ["c", "d"]]


def test_the_page_keeps_the_headings_that_have_relations(derive, write):
    text = r"""\newcommand\half{\frac12} $1=1$ \section{Empty} \section{Costs of \$5 <b>} \subsection{On $\half$} $2=2$
        \begin{frame}{A slide} $3=3$ \end{frame} \section{Last} $4=4$"""
    page = derive("check", "--format", "html", write("a.tex", text)).stdout
    found = re.findall(r'<(h[2-6])>(.*?)</h|data-source="(\d)', re.sub("<math[^>]*><mrow><mfrac>.*?</math>", "½", page))
    assert ["".join(entry) for entry in found] == [
        *("1", "h2Costs of $5 &lt;b&gt;", "h3On ½", "2", "h4A slide", "3", "h2Last", "4")
    ]
