"""The macros that a site keeps outside its pages."""

import json
from os.path import normpath
from pathlib import Path

import pytest

from derive.documents import read_file, read_text
from tests.documents.helpers import markdown, maths, notices

DEFINITION = r"\newcommand{\sq}[1]{#1^2}"
SCRIPT = "window.MathJax = {tex: {macros: { // ours\n sq: ['#1^2', 1], }}, f: () => 1};"
SITES = {
    "sphinx": ("rst", {"conf.py": "mathjax3_config = {'tex': {'macros': {'sq': ['#1^2', 1]}}}"}),
    "sphinx, built up": (
        "md",
        {"conf.py": "m = dict(a='b')\nm['sq'] = ['#1' + '^2', 1]\nmathjax_config = {'TeX': {'Macros': m}, 'x': f()}"},
    ),
    "sphinx, preamble": ("rst", {"conf.py": f"latex_elements = {{}}\nlatex_elements['preamble'] = r'{DEFINITION}'"}),
    "sphinx, katex": ("rst", {"conf.py": r"""katex_options = r'macros: {"\\sq": "#1^2"}'"""}),
    "jupyter book": (
        "md",
        {"_config.yml": "sphinx:\n  config:\n    mathjax3_config: {tex: {macros: {sq: ['#1^2', 1]}}}"},
    ),
    "myst": ("md", {"myst.yml": "project:\n  math:\n    '\\sq':\n      macro: '#1^2'"}),
    "quarto, tex": ("qmd", {"_quarto.yml": "format:\n  pdf:\n    include-in-header: h.tex", "h.tex": DEFINITION}),
    "quarto, html": (
        "qmd",
        {"_quarto.yml": "include-in-header:\n  - file: h.html", "h.html": f"<script>{SCRIPT}</script>"},
    ),
    "quarto, text": (
        "qmd",
        {"_quarto.yml": "a: b", "part/_metadata.yml": f"include-in-header:\n  text: '{DEFINITION}'"},
    ),
    "bookdown": ("Rmd", {"_output.yml": "pdf_book:\n  includes:\n    in_header: h.tex", "h.tex": DEFINITION}),
    "bookdown, index": ("Rmd", {"index.Rmd": f"# Preface\n\n{DEFINITION}\n\n$p$"}),
    "mkdocs": (
        "md",
        {"mkdocs.yml": "extra_javascript: [m.js, 'https://a.org/b.js']\nx: !!python/name:a.b", "docs/m.js": SCRIPT},
    ),
    "mkdocs, own folder": ("md", {"mkdocs.yml": "docs_dir: part\nextra_javascript: [s/m.js]", "part/s/m.js": SCRIPT}),
    "a named table": ("md", {"js/m.js": r'const TEX_MACROS = {"\\sq": "#1^2"}; katex.render(a, {macros: TEX_MACROS})'}),
    "sphinx, a file": (
        "rst",
        {"conf.py": "m = json.load(open('macros.json'))", "macros.json": '{\n\t"sq": ["#1^2", 1]\n}'},
    ),
    "hugo, older": ("md", {"config.toml": "[params.katex.macros]\n'\\sq' = '#1^2'"}),
    "jekyll": ("md", {"_layouts/page.html": r"<div style='width:1%'>$$\gdef\sq#1{#1^2}$$</div>"}),
    "hugo": ("md", {"layouts/partials/math.html": r'<script>render({macros: {"\\sq": `#1^2`}})</script>'}),
    "mdbook": ("md", {"book.toml": '[preprocessor.katex]\nmacros = "m.txt"', "m.txt": r"\sq:#1^2"}),
    "editor": ("md", {".vscode/settings.json": json.dumps({"markdown.math.macros": {r"\sq": "#1^2"}})}),
}


@pytest.mark.parametrize(("ending", "files"), SITES.values(), ids=SITES)
def test_a_page_has_the_macros_of_its_site(write, ending, files):
    write(files | {f"part/page.{ending}": r":math:`\sq{x}`"})
    document = read_file(f"part/page.{ending}")
    assert maths(document) == ["x^2"] and not notices(document)


@pytest.mark.parametrize(
    "head",
    [
        "---\nmath:\n  '\\sq': '#1^2'\n---",
        f"---\nheader-includes: |\n  % \\def\\sq{{no}}\n  {DEFINITION}\n---",
        '---\nheader-includes:\n  - "\\\\newcommand{\\\\sq}[1]{#1^2}"\n---',
        "+++\n[katex.macros]\n'\\sq' = '#1^2'\n+++",
        f"<script>\n{SCRIPT}\n</script>",
    ],
)
def test_a_page_has_the_macros_of_its_head(head):
    document = markdown(head + "\n\n$\\sq{x}$")
    assert maths(document) == ["x^2"] and not notices(document)


def test_a_notebook_has_front_matter_in_a_raw_cell():
    cells = [
        {"cell_type": "raw", "source": "---\nmath:\n  '\\v': w\n---"},
        {"cell_type": "markdown", "source": r"$\v$"},
    ]
    assert maths(read_text(json.dumps({"cells": cells}), "a.ipynb")) == ["w"]


def test_conf_py_is_never_run(write):
    write(
        {"conf.py": "open('ran', 'w')\ndefault_role = 'math'\nextensions = ['sphinx_math_dollar']", "a.rst": "`a` $b$"}
    )
    assert maths(read_file("a.rst")) == ["a", "b"] and not Path("ran").exists()


def test_a_site_loads_physics_and_gives_a_default_argument(write):
    write(
        {"conf.py": "mathjax3_config = {'tex': {'packages': {'[+]': ['physics']}, 'macros': {'p': ['#2^#1', 2, 'n']}}}"}
    )
    write({"a.md": r"$\div \p{x} \p[2]{y}$"})
    assert maths(read_file("a.md")) == [r"\nabla\cdotx^ny^2"]


def test_the_page_wins_and_changes_nothing_for_the_next_and_a_changed_site_is_read_again(write):
    write({"myst.yml": "math: {'\\v': a}", "a.md": r"$\def\v{b}\v$", "b.md": r"$\v$"})
    assert [maths(read_file(name)) for name in ("a.md", "b.md")] == [["b"], ["a"]]
    write({"myst.yml": "math: {'\\v': cc}"})
    assert maths(read_file("b.md")) == ["cc"]


def test_a_macro_on_which_templates_differ_stays_unknown(write):
    write({"_layouts/a.html": r"$\def\v{1}\def\w{3}$", "_layouts/b.html": r"$\def\v{2}$", "a.md": r"$\v\w$"})
    assert maths(read_file("a.md")) == [r"\v3"]


def test_the_nearest_site_is_the_only_one(write):
    write({"myst.yml": "math: {'\\v': a}", "inner/myst.yml": "title: b", "inner/a.md": r"$\v$"})
    assert maths(read_file("inner/a.md")) == [r"\v"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("conf.py", "macros = {"),
        ("myst.yml", "math: {a"),
        ("myst.yml", "math: " + "[" * 5000),
        ("book.toml", "macros = ["),
        ("js/m.js", "MathJax = {macros: {a: f()}}"),
    ],
    ids=["python", "yaml", "deep yaml", "toml", "script"],
)
def test_a_configuration_that_cannot_be_read_is_reported_and_the_page_is_read(write, name, text):
    write({name: text, "a.md": "$a$"})
    document = read_file("a.md")
    assert maths(document) == ["a"] and "can't be read" in notices(document)[0][2]
    assert document.items[0].source.path == normpath(name)
