"""The standard LaTeX names that the readers know."""

import re
from enum import Enum, auto


def commands(names: str) -> frozenset[str]:
    """The tokens for a list of command names."""
    return frozenset("\\" + name for name in names.split())


def _starred(names: str) -> frozenset[str]:
    return frozenset(name + star for name in names.split() for star in ("", "*"))


def environment_name(text: str) -> str:
    """The name in a `\\begin{name}` or `\\end{name}` token."""
    return text[text.index("{") + 1 : -1]


# How the tokens start that stand first and last in what an environment of the author's expands to.
ENTER, LEAVE = "\\enter{", "\\leave{"

MATHS_ENVIRONMENTS = _starred(
    "equation align gather multline eqnarray flalign alignat xalignat xxalignat displaymath math "
    "dmath dseries darray IEEEeqnarray empheq DispWithArrows"
)
# These belong inside a formula, but MathJax also shows them on their own.
ROW_ENVIRONMENTS = frozenset({"aligned", "alignedat", "split", "gathered"})
BLOCK_OPENERS = frozenset(f"\\begin{{{name}}}" for name in (MATHS_ENVIRONMENTS | ROW_ENVIRONMENTS) - {"math"})
# Their first argument is about layout: the number of columns, say.
LAYOUT_OPENERS = frozenset(
    f"\\begin{{{name}}}" for name in _starred("alignat alignedat xalignat xxalignat IEEEeqnarray empheq")
)
TAKE_OPTIONS = frozenset(f"\\begin{{{name}}}" for name in _starred("dmath dseries darray"))  # those of breqn
MATHS_CLOSERS = {"\\[": "\\]", "\\(": "\\)"} | {f"\\begin{{{n}}}": f"\\end{{{n}}}" for n in MATHS_ENVIRONMENTS}


class Unread(Enum):
    """Why an environment is not read."""

    CODE = auto()  # or a comment: what looks like a formula there is none
    PICTURE = auto()
    EXCLUDED = auto()  # the author has switched it off


UNREAD_ENVIRONMENTS = dict.fromkeys(
    _starred(
        "verbatim Verbatim BVerbatim LVerbatim semiverbatim alltt lstlisting minted comment filecontents Sinput "
        "Soutput Scode kframe Highlighting pycode sageblock sagesilent luacode tcblisting"
    ),
    Unread.CODE,
) | dict.fromkeys(_starred("tikzpicture tikzcd pgfpicture picture pspicture circuitikz asy"), Unread.PICTURE)
# These arrange text without starting a new part of the argument.
LAYOUT_ENVIRONMENTS = _starred(
    "document center flushleft flushright minipage columns column multicols itemize enumerate description quote "
    "figure subfigure wrapfigure table tabular tabularx subequations tiny scriptsize footnotesize small normalsize "
    "large Large spacing adjustbox knitrout Schunk overprint overlayarea onlyenv uncoverenv visibleenv textblock "
    "invisibleenv altenv actionenv alertenv list trivlist compactitem compactenum inparaenum tasks questions parts "
    "subparts choices oneparchoices checkboxes dgroup longtable adjustwidth quotation itshape bfseries sloppypar"
)

HEADING_LEVELS = {
    "\\" + name: level
    for level, name in enumerate(
        ["part", "chapter", "section", "subsection", "subsubsection", "paragraph", "subparagraph"], -1
    )
}
HEADINGS = frozenset(HEADING_LEVELS)
RELATION = re.compile(r"[=<>≤≥≠≈]|\\(?:leq?|geq?|neq?|approx|equiv|propto)(?![a-zA-Z])")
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

# A redefinition of one of these signs that uses something like it only changes its look.
RESTYLED = {
    "\\" + name: likeness
    for names, likeness in {
        "frac dfrac tfrac": r"frac(?!\{#2\}\{#1\})|over|/",
        "binom": "binom|choose|frac|matrix|array|C",
        "sqrt": "sqrt|root|surd",
        "sum": "sum|Sigma",
        "prod": "prod|Pi",
        "int iint oint": "int",
        "lim": "lim",
        "partial": "partial",
        "infty": "infty",
        "cdot": r"cdot|bullet|times|\.|\*|^(?:\\[,;! ])*$",
        "dots ldots cdots": r"dot|\.",
    }.items()
    for name in names.split()
}
# These only arrange what they hold, however an author redefines them.
STRUCTURAL = (
    commands(
        "left right middle big Big bigg Bigg bigl bigr Bigl Bigr limits nolimits underbrace overbrace overset underset "
        "stackrel text operatorname mathrm label tag ref eqref cite nonumber notag begin end item par quad qquad "
        "ensuremath intertext input include usepackage newcommand renewcommand def let else fi [ ] ( ) \\ { } , ; !"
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

# Commands of LaTeX and the AMS packages that can stand only in a formula.
MATHS_COMMANDS = commands(
    "alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa lambda mu nu xi pi varpi rho varrho "
    "sigma varsigma tau upsilon phi varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega "
    "arccos arcsin arctan arg cos cosh cot coth csc deg det dim exp gcd hom inf ker lg lim liminf limsup ln log max "
    "min Pr sec sin sinh sup tan tanh bmod pmod mod sum prod coprod int iint iiint oint bigcup bigcap bigoplus "
    "bigotimes infty partial nabla ell hbar imath jmath Re Im aleph wp emptyset forall exists neg top bot prime angle "
    "triangle pm mp times div cdot ast star circ bullet oplus ominus otimes odot cup cap vee wedge land lor setminus "
    "dagger le leq ge geq ne neq equiv approx sim simeq cong propto ll gg prec succ preceq succeq in ni notin subset "
    "subseteq supset supseteq perp mid parallel to gets mapsto rightarrow leftarrow Rightarrow Leftarrow "
    "Leftrightarrow iff implies langle rangle lfloor rfloor lceil rceil vert Vert lvert rvert lVert rVert cdots "
    "left right over choose mathbb mathcal mathfrak mathsf mathtt mathit boxed"
) | (frozenset(ARGUMENT_COUNTS) - {"\\underline"})
# What `\providecommand` and `\ifdefined` find defined in every document.
STANDARD = MATHS_COMMANDS | STRUCTURAL | frozenset(RESTYLED)
STANDARD |= commands("relax underline textbf textit emph mbox null @nil")

# A macro that uses one of these programs TeX or draws a symbol, which the readers do not follow.
PROGRAMMING = commands(
    "futurelet afterassignment aftergroup catcode halign ialign ooalign mathpalette setbox sbox vcenter mathaccent "
    "ifdim ifcat loop foreach tikz ExplSyntaxOn"
)
# The commands with an `@` that the readers do follow.
INTERNALS = commands("@ifstar @ifnextchar @ifundefined @ifmtarg @empty @nil @undefined @firstoftwo @secondoftwo")
