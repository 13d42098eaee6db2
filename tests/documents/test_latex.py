import pytest

from derive.documents import COMPUTED, Directive, Formula, Prose
from tests.documents.helpers import formulas, latex, maths, notices, only, outline, split, texts


@pytest.mark.parametrize(
    ("text", "display"),
    [
        ("$a=b$", False),
        (r"\(a=b\)", False),
        (r"\begin{math}a=b\end{math}", False),
        (r"\ensuremath{a=b}", False),
        ("$$a=b$$", True),
        (r"\[a=b\]", True),
        (r"\begin{equation*}a=b\end{equation*}", True),
        (r"\begin {align} a=b \end {align}", True),
        (r"\begin{alignat*}{2}a=b\end{alignat*}", True),
        (r"\begin{IEEEeqnarray}{rCl}a=b\end{IEEEeqnarray}", True),
        (r"\begin{empheq}[box=\fbox]{align}a=b\end{empheq}", True),
        (r"\def\be{\begin{equation}}\def\ee{\end{equation}}\be a=b \ee", True),
        (r"\def\ba#1\ea{\begin{align}#1\end{align}}\ba a=b \ea", True),
        (r"\newcommand{\eq}[1]{\[#1\]}\eq{a=b}", True),
        (r"\newcommand{\env}[2]{\begin{#1}#2\end{#1}}\env{gather}{a=b}", True),
        (r"\newenvironment{eq}{\begin{equation}}{\end{equation}}\begin{eq}a=b\end{eq}", True),
        (r"\newenvironment{eq}{\align}{\endalign}\begin{eq}a=b\end{eq}", True),
        (r"\NewEnviron{eq}{\begin{gather}\BODY\end{gather}}\begin{eq}a=b\end{eq}", True),
    ],
)
def test_delimiters(text, display):
    document = latex(text)
    (formula,) = only(Formula, document)
    assert (texts(formula.tokens), formula.display) == (["a", "=", "b"], display)
    assert text[formula.start : formula.end].strip() == "a=b"
    assert [text[token.start : token.end] for token in formula.tokens] == ["a", "=", "b"]
    assert not notices(document)


@pytest.mark.parametrize(
    "hidden",
    [
        "% $x=1$\n",
        r"\verb|$x=1$| \verb+%+",
        r"\lstinline{$x$} \lstinline[language=R]!$x!",
        r"\url{a.org/$x%20} \href{a.org/%20$}{link}",
        "\\begin{verbatim}\n$x=1$ % \\end{verbatim}",
        "\\begin{lstlisting}[language=R]\nd$x\n\\end{lstlisting}",
        "\\begin{comment}\n$x=1$\n\\end{comment}",
        r"\lstnewenvironment{code}{}{} \begin{code} d$x \end{code}",
        r"\begin{tikzpicture}\draw ($(a)+(b)$);\end{tikzpicture}",
        r"\iffalse $x=1$ \ifx\a\b $y \iff z$ \else \fi $z$ \fi",
        "\\iffalse\n% derive: skip\n\\fi",
        "\n<<fit, echo=FALSE>>=\nd$x %*% d$y\n@\n",
        r"\Sexpr{d$x}",
        r"costs \$5 or 10\%",
        r"\newcommand{\hide}[1]{}\hide{$x=1$}",
        r"\invisible<1->{$x=1$} \only<0>{$x=1$} \phantom{$x=1$}",
        r"\begin{frame}<presentation:0> $x=1$ \end{frame} \frame<0>{$x=1$}",
        r"\begin{invisibleenv}<1-> $x=1$ \end{invisibleenv}",
    ],
)
def test_what_is_left_alone(hidden):
    document = latex(f"$a$ {hidden} $b$")
    assert formulas(document) == [["a"], ["b"]]
    assert not notices(document) and not only(Directive, document)


def test_the_preamble_and_what_follows_the_document_are_no_text():
    document = latex(r"\documentclass{article}\title{$x$}\begin{document}so $a$\end{document} $b$")
    assert outline(document) == ["so ", "$a$"]


def test_prose_keeps_its_words_and_order():
    document = latex("where $X$ is~an \\emph{$n \\times p$\n matrix}\\label{m}, by \\eqref{eq:a}.\n\nNext")
    assert outline(document) == ["where ", "$X$", " is an ", "$n\\timesp$", " matrix, by (eq:a).\n\nNext"]


def test_a_comment_line_does_not_part_paragraphs():
    assert only(Prose, latex("one\n% aside\ntwo"))[0].text == "one two"


def test_boundaries():
    text = r"\section*{A}\begin{theorem}\begin{itemize}\item<2-> $x$\end{itemize}\end{theorem}"
    assert outline(latex(text))[:5] == ["<Boundary section>", "A\n\n", "<Boundary block>", "<Boundary item>", "$x$"]


def test_directives_come_before_the_formula_that_follows_or_holds_them():
    document = latex("\\def\\v{x}$a$ % derive: let \\v \\in \\R\n\\[ b % derive: skip\n\\]")
    assert outline(document) == ["$a$", r"<Directive let \v \in \R>", "<Directive skip>", "$b$"]
    assert texts(only(Directive, document)[0].tokens) == split(r"let x \in \mathbb{R}")


def test_directives_keep_their_order_inside_an_argument():
    document = latex("\\newcommand{\\slide}[1]{#1}\\slide{$a$\n% derive: skip\n$b$}")
    assert outline(document) == ["$a$", "<Directive skip>", "$b$"]


@pytest.mark.parametrize(
    "inside", [r"x \text{ if $y$ holds}", r"\frac{a}{b", r"\text{a", r"\begin{cases} a \\[2pt] b \end{cases}"]
)
@pytest.mark.parametrize("sign", ["$", "$$"])
def test_the_inside_stays_as_written(inside, sign):
    assert formulas(latex(f"{sign}{inside}{sign}\n\n$z$")) == [split(inside), ["z"]]


def test_adjacent_inline_formulas():
    assert formulas(latex("$a$$b$")) == [["a"], ["b"]]


def test_spaces_are_marked():
    (formula,) = only(Formula, latex(r"$\text{if so}$"))
    assert [token.text for token in formula.tokens if token.spaced] == ["s"]


def test_a_repeated_argument_is_one_formula():
    assert formulas(latex(r"\newcommand{\twice}[1]{#1 #1}\twice{$a$}")) == [["a"]]


@pytest.mark.parametrize(
    ("opener", "rest"),
    [
        ("$", "a = b\n\nThen $c=d$."),
        ("$", "a = b and then $c=d$."),
        ("$", "a = b, so\n$$c=d$$"),
        ("$$", "a = b\n\nIt follows that\n$$c=d$$"),
        ("$$", "a = b\n\n$$c=d$$"),
        (r"\[", r"a = b so \[c=d\]"),
        (r"\(", "a = b\n\n\\(c=d\\)"),
        (r"\begin{align}", r"a = b \begin{equation}c=d\end{equation}"),
        (r"\begin{align}", r"a = b \end{align*} $c=d$"),
        (r"\begin{equation}", r"a = b \section{Next} $c=d$"),
        (r"\begin{verbatim}", "$c=d$"),
    ],
)
def test_an_unclosed_opener_is_reported_and_the_rest_is_read(opener, rest):
    document = latex(f"$x$\n\nSee {opener}{rest}")
    assert notices(document) == [(3, 5, f"{opener} is never closed")]
    assert formulas(document) == [["x"], ["c", "=", "d"]]


def test_text_that_any_slide_shows_is_read():
    assert maths(latex(r"\only<1>{$a$}\alt<2>{$b$}{$c$}\invisible<2>{$d$}\temporal<2>{$e$}{$f$}{$g$}")) == list(
        "abcdefg"
    )


def test_a_statement_that_a_later_slide_replaces_is_a_formula_of_its_own():
    document = latex(r"\begin{align} \only<1>{a&=b\\&=c\\} \only<2>{d&=e\\} f&=g \end{align}")
    assert maths(document) == [r"a&=b\\&=c", r"d&=e\\f&=g"] and not notices(document)


def test_both_branches_of_an_undecided_test_are_read():
    assert maths(latex(r"\ifnum\value{page}>1 $a$\else $b$\fi \iftoggle{unknown}{$c$}{$d$}")) == list("abcd")


@pytest.mark.parametrize(("before", "after"), [("", ""), (r"\begin{split}", r"\end{split}")])
def test_intertext_is_prose_between_two_displays(before, after):
    document = latex(
        rf"\begin{{align}}{before} a&=b \\ \intertext{{and, as $c$ is \emph{{odd}},}} &=d {after}\end{{align}}"
    )
    assert outline(document) == [f"${before}a&=b{after}$", "and, as ", "$c$", " is odd,", f"${before}&=d{after}$"]
    assert [formula.display for formula in only(Formula, document)] == [True, False, True]


def test_a_value_from_sweave_is_one_unknown_token():
    assert formulas(latex(r"$1 \Sexpr{f(d$x, {2})} = 3$")) == [["1", COMPUTED, "=", "3"]]
