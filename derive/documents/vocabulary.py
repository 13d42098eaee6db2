"""The standard LaTeX names that the readers know."""


def commands(names: str) -> frozenset[str]:
    """The tokens for a list of command names."""
    return frozenset("\\" + name for name in names.split())


def _starred(names: str) -> frozenset[str]:
    return frozenset(name + star for name in names.split() for star in ("", "*"))


def environment_name(text: str) -> str:
    """The name in a `\\begin{name}` or `\\end{name}` token."""
    return text[text.index("{") + 1 : -1]


MATHS_ENVIRONMENTS = _starred(
    "equation align gather multline eqnarray flalign alignat xalignat xxalignat displaymath math "
    "dmath IEEEeqnarray empheq"
)
# These belong inside a formula, but MathJax also shows them on their own.
ROW_ENVIRONMENTS = frozenset({"aligned", "alignedat", "split", "gathered"})
# Their first argument is about layout: the number of columns, say.
LAYOUT_OPENERS = frozenset(
    f"\\begin{{{name}}}" for name in _starred("alignat alignedat xalignat xxalignat IEEEeqnarray empheq")
)
MATHS_CLOSERS = {"\\[": "\\]", "\\(": "\\)"} | {f"\\begin{{{n}}}": f"\\end{{{n}}}" for n in MATHS_ENVIRONMENTS}

# Code, comments and drawings: what they hold is not read at all.
UNREAD_ENVIRONMENTS = _starred(
    "verbatim Verbatim BVerbatim LVerbatim semiverbatim alltt lstlisting minted comment filecontents Sinput Soutput "
    "Scode kframe Highlighting pycode sageblock tikzpicture tikzcd pgfpicture picture pspicture"
)
# These arrange text without starting a new part of the argument.
LAYOUT_ENVIRONMENTS = _starred(
    "document center flushleft flushright minipage columns column multicols itemize enumerate description quote "
    "figure subfigure wrapfigure table tabular tabularx subequations tiny scriptsize footnotesize small normalsize "
    "large Large spacing adjustbox knitrout Schunk overprint overlayarea onlyenv uncoverenv visibleenv textblock"
)

HEADINGS = commands("part chapter section subsection subsubsection paragraph subparagraph")
BLOCK_COMMANDS = commands("frame exercise problem question hrule")
TEXT_COMMANDS = commands(
    "text textrm textnormal textit textbf textsf texttt textup textsc emph mbox hbox fbox makebox framebox parbox "
    "intertext shortintertext tag footnote colorbox fcolorbox raisebox scalebox resizebox rotatebox"
)

# How many arguments these take, for when a macro stands as one without braces, as in `\frac\top\bottom`.
ARGUMENT_COUNTS = dict.fromkeys(
    commands(
        "sqrt hat widehat bar overline underline tilde widetilde vec dot ddot check boldsymbol pmb "
        "mathbf mathrm mathcal mathbb mathsf mathit underbrace overbrace"
    ),
    1,
) | dict.fromkeys(commands("frac dfrac tfrac cfrac binom dbinom tbinom overset underset stackrel"), 2)

# Authors redefine these only to change their look, so the standard meaning is kept.
STRUCTURAL = (
    commands(
        "left right middle big Big bigg Bigg bigl bigr Bigl Bigr frac dfrac tfrac binom sqrt sum prod int iint oint "
        "lim limits nolimits partial infty cdot dots ldots cdots underbrace overbrace overset underset stackrel "
        "text operatorname mathrm label tag ref eqref cite nonumber notag begin end item par quad qquad ensuremath "
        "input include usepackage newcommand renewcommand def let else fi [ ] ( ) \\ { } , ; !"
    )
    | HEADINGS
    | frozenset(MATHS_CLOSERS)
    | frozenset(MATHS_CLOSERS.values())
    | frozenset(
        f"\\{edge}{{{name}}}"
        for edge in ("begin", "end")
        for name in ROW_ENVIRONMENTS | _starred("document array cases matrix pmatrix bmatrix vmatrix")
    )
)

# A macro that uses one of these programs TeX or draws a symbol, which the readers do not follow.
PROGRAMMING = commands(
    "futurelet afterassignment aftergroup catcode halign ialign ooalign mathpalette setbox sbox vcenter mathaccent "
    "ifdim ifnum ifcase ifcat loop foreach tikz ExplSyntaxOn"
)
