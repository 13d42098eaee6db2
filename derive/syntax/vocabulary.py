"""The LaTeX commands that the parser knows, by the part they play."""

from __future__ import annotations

import re

from derive.documents.vocabulary import commands


def _aliases(table: dict[str, str]) -> dict[str, str]:
    return {alias: word for word, names in table.items() for alias in commands(names)}


GREEK = commands(
    "alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa lambda mu nu xi pi varpi rho varrho "
    "sigma varsigma tau upsilon phi varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega "
    "ell hbar imath jmath wp aleph"
)
SYMBOLS = commands("infty emptyset top bullet star dagger perp prime circ") | {"*"}

SYNONYMS = _aliases(
    {
        r"\le": "leq leqslant leqq",
        r"\ge": "geq geqslant geqq",
        r"\ne": "neq",
        "<": "lt lneq lneqq",
        ">": "gt gneq gneqq",
        r"\not\le": "nleq nleqslant",
        r"\not\ge": "ngeq ngeqslant",
        r"\not<": "nless",
        r"\not>": "ngtr",
        r"\not\sim": "nsim",
        r"\not\approx": "ncong napprox",
        r"\not\subseteq": "nsubseteq",
        r"\not\to": "nrightarrow",
        r"\frac": "dfrac tfrac cfrac nicefrac sfrac",
        r"\binom": "dbinom tbinom",
        r"\dots": "ldots cdots dotsc dotsb dotsm dotsi dotso hdots vdots ddots",
        r"\{": "lbrace",
        r"\}": "rbrace",
        "(": "lparen lgroup",
        ")": "rparen rgroup",
        r"\langle": "lang",
        r"\rangle": "rang",
        "[": "lbrack llbracket",
        "]": "rbrack rrbracket",
        "c": "complement",
        "|": "vert",
        r"\|": "Vert parallel",
        r"\top": "intercal",
        r"\to": "rightarrow longrightarrow rarr",
        r"\mapsto": "longmapsto",
        r"\sim": "thicksim",
        r"\propto": "varpropto",
        r"\perp": "bot Perp upmodels",
        r"\dagger": "dag",
        r"\infty": "infin",
        r"\partial": "part",
        r"\nabla": "triangledown bigtriangledown",
        r"\int": "intop smallint",
        r"\limsup": "varlimsup",
        r"\liminf": "varliminf",
        r"\csc": "cosec",
        r"\square": "Box qedsymbol",
        r"\text{because}": "because",
        r"\tan": "tg",
        r"\cot": "ctg cotg",
        r"\arctan": "arctg",
        r"\leftarrow": "gets longleftarrow",
        r"\Rightarrow": "implies Longrightarrow therefore leadsto rArr Rarr Downarrow",
        r"\Leftrightarrow": "iff Longleftrightarrow leftrightarrow Leftarrow Longleftarrow impliedby Updownarrow",
        ":=": "coloneqq coloneq triangleq defeq doteq",
        "=:": "eqqcolon",
        r"\quad": "qquad hfill eqno leqno",
        r"\\": "cr newline",
        r"\approx": "simeq cong thickapprox doteqdot approxeq lessapprox gtrapprox lesssim gtrsim",
        r"\emptyset": "varnothing",
        r"\setminus": "backslash",
        r"\cdot": "cdotp centerdot",
        r"\downarrow": "searrow",
        r"\uparrow": "nearrow",
        "*": "ast",
        ":": "colon",
        "/": "div slash",
    }
) | {rf"\var{name[1:]}": name for name in GREEK if name[1].isupper()}
SYNONYMS |= {rf"\up{name[1:]}": name for name in GREEK if name[1].islower()}

IGNORED = commands(
    ", ; : ! > / thinspace medspace thickspace negthinspace enspace enskip displaystyle textstyle scriptstyle limits "
    "scriptscriptstyle nolimits nonumber notag allowbreak displaybreak strut mathstrut relax hline checkmark qedhere "
    "tiny scriptsize footnotesize small normalsize large Large protect noindent centering it mit sf tt pause xspace "
    "hdashline midrule toprule bottomrule vline nobreak qed square blacksquare vfill medskip smallskip bigskip "
    "space boldmath unboldmath IEEEyesnumber IEEEnonumber IEEEyessubnumber IEEEeqnarraynumspace "
    "hfil hss negmedspace negthickspace nobreakspace displaylimits LARGE huge Huge normalfont sl nolinebreak hrulefill"
) | {"\\ ", "\\\n", "\\\t", "\\\r", "~", "\\", r"\$", "✓", "✔"}
BOXES = commands("square blacksquare")
BLANK = r"\blank"  # stands for a gap that the reader is to fill in
DROPS_ARGUMENT = commands(
    "label tag phantom hphantom vphantom hspace vspace color mspace footnote textcolor eqref ref cref cite "
    "cline cdashline noalign cancelto vdotswithin shortvdotswithin tikzmark enclose Arrow"
)
LENGTH_FOLLOWS = commands("kern mkern hskip mskip")
TRANSPARENT = commands(
    "boxed mathop mathbin mathrel mathord mathopen mathclose smash mathclap mathllap mathrlap lefteqn ensuremath "
    "cancel bcancel xcancel underbrace overbrace underbracket overbracket substack alert shoveleft shoveright "
    "mathnormal mathinner mathpunct red blue green orange purple gray"
)
SIZES = frozenset(f"\\{size}{side}" for size in ("big", "Big", "bigg", "Bigg") for side in ("", "l", "r", "m"))
BOLD = commands("mathbf bm boldsymbol pmb mathbfit symbf bold")
FONTS = _aliases(
    {r"\mathcal": "mathcal mathscr cal", r"\mathbb": "mathbb mathds mathbbm mathbbold Bbb", r"\mathfrak": "mathfrak"}
)
UPRIGHT = commands("mathrm operatorname mathsf mathtt mathit mathup symup symrm")
TEXT = commands("text textrm mbox hbox textit textsf texttt textnormal textup textsc textbf emph intertext")
TEXT |= commands("textsl textmd fbox framebox makebox colorbox fcolorbox raisebox scalebox resizebox rlap llap clap")
# With so many arguments before the text.
SETTINGS_OF_BOXES = {r"\colorbox": 1, r"\fcolorbox": 2, r"\raisebox": 1, r"\scalebox": 1, r"\resizebox": 2}
ACCENTS = _aliases(
    {
        r"\hat": "hat widehat Hat",
        r"\bar": "bar overline widebar overbar Bar",
        r"\tilde": "tilde widetilde Tilde",
        r"\vec": "vec overrightarrow Vec",
        r"\dot": "dot Dot",
        r"\ddot": "ddot",
        r"\check": "check widecheck",
        r"\breve": "breve",
        r"\underline": "underline underbar",
    }
)

SIGNS_WITH_NOTES = _aliases(
    {
        "=": "xlongequal xequal",
        r"\to": "xrightarrow",
        r"\leftarrow": "xleftarrow",
        r"\Rightarrow": "xRightarrow",
        r"\Leftrightarrow": "xLeftrightarrow",
    }
)

FUNCTIONS = commands("log ln lg exp sin cos tan cot sec csc sinh cosh tanh coth arcsin arccos arctan det")
BIG_OPERATORS = commands("sum prod lim max min sup inf argmax argmin arg bigcup bigcap limsup liminf nabla partial")
INTEGRALS = {r"\int": 1, r"\iint": 2, r"\iiint": 3, r"\oint": 1}

COMPARISONS = {"=": "=", r"\equiv": "=", "<": "<", ">": ">", r"\le": "<=", r"\ge": ">=", r"\ne": "!="}
NEGATABLE = commands("le ge sim approx propto subset subseteq to perp") | {"<", ">"}
BARS = {r"\lvert": "|", r"\rvert": "|", r"\lVert": r"\|", r"\rVert": r"\|", "|": "|", r"\|": r"\|"}
LESS, GREATER = ("<", r"\le"), (">", r"\ge")
ORDERS = LESS + GREATER
ACCUMULATES = "+="  # stands for -= and *= too: none of them states anything
RELATIONS = (
    frozenset(COMPARISONS)
    | {":=", "=:", ACCUMULATES}
    | commands("approx propto sim in notin ni to mapsto leftarrow subset subseteq supset supseteq ll gg succ succeq")
    | commands("prec preceq perp downarrow uparrow questeq asymp subsetneq")
    | {r"\not" + sign for sign in NEGATABLE}
)
IMPLICATIONS = commands("Rightarrow Leftrightarrow")
QUANTIFIERS = commands("forall exists")
SIGNS = frozenset({"+", "-", r"\pm", r"\mp"})
TIMES = frozenset({r"\cdot", r"\times", "*"})
OTHER_OPERATIONS = commands("otimes odot oplus circ cap cup setminus wedge vee land lor bmod mod")
OTHER_OPERATIONS |= commands("circledast boxplus boxminus boxtimes ominus oslash sqcup uplus diamond")
GAPS = ("&", r"\quad")
SEPARATORS = frozenset({",", ";", ":", r"\mid", r"\atop"})
DIFFERENTIALS = ("d", r"\mathrm{d}", r"\partial")

BEFORE_OPERAND = SIGNS | TIMES | RELATIONS | FUNCTIONS | {"", "(", "[", "{", "/", "&", ","}

COUNT = r"\operatorname{count}"
KET = r"\mathbf{|\rangle}"  # the name of every ket
STRAY_BRACKET = r"\stray"  # stands for a bracket whose partner is in another side
CLOSERS = {"(": ")", "[": "]", r"\{": r"\}", r"\langle": r"\rangle", r"\lfloor": r"\rfloor", r"\lceil": r"\rceil"}
_NESTING = dict.fromkeys(("{", *CLOSERS), 1) | dict.fromkeys(("}", *CLOSERS.values()), -1)
CONNECTIVES = re.compile(
    r"where|with|for|if|and|or|when|whenever|since|as|then|so|thus|hence|iff|otherwise|else|while|because|given|by|"
    r"subject|such|all|any|is|are|st|s\.t\.|i\.e\.|e\.g\.|at|on|in|to|using|implies|but|also"
)


def is_letter(word: str) -> bool:
    return (len(word) == 1 and word.isalpha()) or word in GREEK


def is_name(word: str) -> bool:
    """A letter, perhaps with a font or an accent, or an upright name."""
    return is_letter(word) or (word.endswith("}") and len(word) > 2 and not word.startswith((r"\begin", r"\end")))


SUBJECT_TO = r"\text{ subject to }"  # the word before each constraint of an optimiser


def is_prose(word: str) -> bool:
    return word.startswith(r"\text{")


def is_phrase(word: str) -> bool:
    """Words that may name a quantity or an event, unlike those that join two formulas or remark on one."""
    first = prose_of(word).partition(" ")[0].lower()
    return is_prose(word) and not CONNECTIVES.fullmatch(first) and not re.search(r"^\(|[:,]$", prose_of(word))


def prose_of(word: str) -> str:
    return word.removeprefix(r"\text{")[:-1]


def nesting(word: str) -> int:
    """1 for a bracket or brace that opens, -1 for one that closes."""
    return _NESTING.get(word, 0)


def is_matrix(environment: str | None) -> bool:
    return environment is not None and (environment in ("array", "tabular") or environment.lower().endswith("matrix"))


def environment(word: str) -> str | None:
    return word[7:-1].rstrip("*") if word.startswith(r"\begin{") else None
