"""Times the readers on ordinary and on faulty text, at one size and at ten times that size.

Usage: python benchmarks/reading_speed.py [REPEATS]

A ratio near 10 means that reading is linear in time. The unit is the time of `python -c "import sympy"`.
"""

import subprocess
import sys
import time

from derive.documents import read_text

# Each text is a start, then one piece repeated, then another repeated as often.
TEXTS = {
    "ordinary": ("", "Let $x_i \\in \\R$. Then\n$$\\sum_{i=1}^n x_i = n \\bar x$$\n\n", ""),
    "nested braces": ("$", "{", "}"),
    "nested macros in a formula": ("$$", "\\norm{", "}"),
    "nested macros in prose": ("\\def\\a#1{#1}", "\\a{", "}"),
    "nested overlays": ("", "\\only<2>{", "}"),
    "nested headings": ("", "\\section{", "}"),
    "a recursive macro": ("\\def\\a{x\\a}", "$\\a$ ", ""),
    "unclosed arguments": ("", "$\\norm{x$ ", ""),
    "unclosed definitions": ("", "\\def\\a{ ", ""),
    "unclosed text": ("", "$\\text{x$ ", ""),
    "unclosed dollars": ("", "$x and so\n\n", ""),
    "unclosed displays": ("", "$$x\n\nand so on \\[ x = ", ""),
    "unclosed environments": ("", "\\begin{align} \\begin{verbatim} ", ""),
    "unclosed conditionals": ("", "\\iffalse x ", ""),
    "unclosed markup": ("", '<!-- <pre> <a b=" [x]( ` \\verb| <<\n', ""),
    "unclosed fences": ("", "```r\n", ""),
    "one long line": ("> ", "$a>\tb$ _ ", ""),
    "prices": ("", "$5 and ", ""),
    "white space": ("$$x", " \t ", "\n"),
    "nested conditionals": ("", "\\ifdim x ", "\\fi "),
    "nested groups": ("", "{\\gdef\\a{x}\\begin{a}", "\\end{b}}"),
    "nested expansions": ("\\def\\a{x}", "\\expandafter\\edef\\csname a", "\\endcsname"),
    "overlays in formulas": ("", "\\[ \\only<+>{a = b} \\only<+>{a = c} \\] ", ""),
    "nested lists": ("", "- > a. ", "\n"),
    "unclosed directives": ("", "````{note}\n:::{math}\n", ""),
    "unclosed tags": ("", "<div> {% highlight %} {{< a >}} \\begin{a} \\a{ [ \n\n", "</div>"),
    "many paragraphs": ("", "$$\n+ a\n$$\n- b\n", ""),
    "roles": ("", ".. note:: :math:`a=b` and `c\n\n   .. math:: d\n\n", ""),
    "unclosed roles": ("", ":math:`a ``b \\[ *c ", ""),
    "tables": ("", "+---+\n| a |\n", "=== ===\n"),
    "directives": ("", "% derive: skip\n<!-- derive: skip -->\n", ""),
}


def seconds(text: str, kind: str) -> float:
    start = time.process_time()
    read_text(text, kind=kind)
    return time.process_time() - start


def main() -> None:
    repeats = int(sys.argv[1]) if len(sys.argv) > 1 else 1_000
    start = time.perf_counter()
    subprocess.run([sys.executable, "-c", "import sympy"], check=True)
    print(f"one unit: {time.perf_counter() - start:.2f} s")
    for name, (head, opening, closing) in TEXTS.items():
        row = f"{name:28}"
        for kind in ("latex", "markdown", "rst"):
            short, long = (seconds(head + opening * n + closing * n, kind) for n in (repeats, 10 * repeats))
            row += f"  {kind} {short:5.2f} s {long:6.2f} s (x{long / short:3.0f})"
        print(row, flush=True)


if __name__ == "__main__":
    main()
