"""Commands of common packages, and customary shorthands, in plain LaTeX. An author's own definition wins."""

from functools import cache

from derive.documents.definitions import define_all
from derive.documents.macros import Definitions, Macro
from derive.documents.stream import lex

_OPERATORS = "Var var Cov cov Corr corr tr Tr trace diag rank sign sgn erf erfc argmin argmax softmax logit KL"

_SHORTHANDS = {
    "R RR Reals reals": r"\mathbb{R}",
    "NN": r"\mathbb{N}",
    "Z ZZ": r"\mathbb{Z}",
    "Q QQ": r"\mathbb{Q}",
    "C CC": r"\mathbb{C}",
    "E EE": r"\mathbb{E}",
    "P PP Prob": r"\mathbb{P}",
    "Normal": r"\mathcal{N}",
    "eps": r"\varepsilon",
    "bm symbf symbfit mathbfit": r"\boldsymbol",
    "mathds mathbbm Bbb symbb": r"\mathbb",
    "nicefrac sfrac flatfrac": r"\frac",
    "mleft": r"\left",
    "mright": r"\right",
    "coloneqq coloneq Coloneqq defeq": ":=",
    "eqqcolon": "=:",
    "vcentcolon": ":",
    "lt": "<",
    "gt": ">",
    "grad gradient": r"\nabla",
    "laplacian": r"\nabla^2",
    "cross crossproduct": r"\times",
    "vdot dotproduct": r"\cdot",
    "qc qcomma": r",\quad",
}

_PACKAGES = r"""
\NewDocumentCommand\N{d()}{\IfValueTF{#1}{\mathcal{N}(#1)}{\mathbb{N}}}

% mathtools
\DeclarePairedDelimiter\abs{|}{|}
\DeclarePairedDelimiter\norm{\|}{\|}
\DeclarePairedDelimiter\floor{\lfloor}{\rfloor}
\DeclarePairedDelimiter\ceil{\lceil}{\rceil}
\NewDocumentCommand\mathclap{o m}{#2} \let\mathllap\mathclap \let\mathrlap\mathclap
\let\cramped\mathclap \let\smashoperator\mathclap \let\shoveleft\mathclap \let\shoveright\mathclap
\let\Aboxed\mathclap \let\lefteqn\mathclap
\NewDocumentCommand\MoveEqLeft{o}{}
\NewDocumentCommand\ArrowBetweenLines{s o}{}
\def\adjustlimits{}
\def\splitfrac#1#2{#1#2} \let\splitdfrac\splitfrac

% physics
\NewDocumentCommand\qty{t\big t\Big t\bigg t\Bigg}{\@fenced} \let\quantity\qty
\NewDocumentCommand\@fenced{d()}{\IfValueTF{#1}{\left(#1\right)}{\@square}}
\NewDocumentCommand\@square{o}{\IfValueTF{#1}{\left[#1\right]}{\@barred}}
\NewDocumentCommand\@barred{d||}{\IfValueTF{#1}{\left|#1\right|}{\Bqty}}
\DeclarePairedDelimiter\pqty{(}{)}
\DeclarePairedDelimiter\bqty{[}{]}
\DeclarePairedDelimiter\Bqty{\{}{\}}
\let\vqty\abs \let\absolutevalue\abs
\NewDocumentCommand\eval{s m}{\left.#2\right|} \let\evaluated\eval
\NewDocumentCommand\order{s m}{\mathcal{O}\left(#2\right)}
\NewDocumentCommand\comm{s m m}{\left[#2,#3\right]} \let\commutator\comm
\NewDocumentCommand\vb{s m}{\IfBooleanTF{#1}{\boldsymbol{#2}}{\mathbf{#2}}} \let\vectorbold\vb
\NewDocumentCommand\va{s m}{\vec{#2}} \let\vectorarrow\va
\NewDocumentCommand\vu{s m}{\hat{\mathbf{#2}}} \let\vectorunit\vu
\NewDocumentCommand\dd{o g}{\mathrm{d}\IfValueT{#1}{^{#1}}\IfValueT{#2}{#2}} \let\differential\dd
\NewDocumentCommand\@derivative{m m m m}{%
  \IfValueTF{#4}{\frac{#1\IfValueT{#2}{^{#2}}#3}{#1#4\IfValueT{#2}{^{#2}}}}%
                {\frac{#1\IfValueT{#2}{^{#2}}}{#1#3\IfValueT{#2}{^{#2}}}}}
\NewDocumentCommand\dv{s o m g}{\@derivative{\mathrm{d}}{#2}{#3}{#4}} \let\derivative\dv \let\odv\dv
\NewDocumentCommand\pdv{s o m g g}{%
  \IfValueTF{#5}{\frac{\partial^2#3}{\partial#4\partial#5}}{\@derivative{\partial}{#2}{#3}{#4}}}
\let\pderivative\pdv \let\partialderivative\pdv
\NewDocumentCommand\fdv{s o m g}{\@derivative{\delta}{#2}{#3}{#4}}
\NewDocumentCommand\bra{s m}{\left\langle#2\right|}
\NewDocumentCommand\ket{s m}{\left|#2\right\rangle}
\NewDocumentCommand\braket{s m g}{\left\langle#2\IfValueT{#3}{\middle|#3}\right\rangle}
\NewDocumentCommand\ip{s m g}{\left\langle#2\IfValueT{#3}{,#3}\right\rangle} \let\innerproduct\ip
\NewDocumentCommand\mel{s m m m}{\left\langle#2\middle|#3\middle|#4\right\rangle}
\NewDocumentCommand\expval{s m g}{\IfValueTF{#3}{\mel{#3}{#2}{#3}}{\left\langle#2\right\rangle}}
\let\ev\expval \let\expectationvalue\expval
\def\pmqty#1{\begin{pmatrix}#1\end{pmatrix}}
\def\bmqty#1{\begin{bmatrix}#1\end{bmatrix}}
\def\vmqty#1{\begin{vmatrix}#1\end{vmatrix}} \let\mdet\vmqty
\NewDocumentCommand\@matrix{m}{\begin{matrix}#1\end{matrix}}
\NewDocumentCommand\@barredmatrix{d||}{\IfValueTF{#1}{\vmqty{#1}}{\@matrix}}
\NewDocumentCommand\@squarematrix{o}{\IfValueTF{#1}{\bmqty{#1}}{\@barredmatrix}}
\NewDocumentCommand\mqty{s d()}{\IfValueTF{#2}{\pmqty{#2}}{\@squarematrix}}
\let\smqty\mqty \let\matrixquantity\mqty
\NewDocumentCommand\qq{s m}{\quad\text{#2}\quad} \let\qqtext\qq
\def\qand{\qq{and}} \def\qor{\qq{or}} \def\qif{\qq{if}} \def\qfor{\qq{for}} \def\qthen{\qq{then}}
"""

# The physics package changes the meaning of these, so they wait until it is loaded.
_PHYSICS = r"\def\div{\nabla\cdot} \def\curl{\nabla\times} \def\var{\delta}" + "".join(
    rf"\let\@{name}\{name} \NewDocumentCommand\{name}{{o}}{{\@{name}\IfValueT{{#1}}{{^{{#1}}}}}}"
    for name in ("sin", "cos", "tan", "cot", "sec", "csc", "sinh", "cosh", "tanh", "log", "ln")
)


class _Trusted(Definitions):
    """Takes every definition, also one that names a helper defined further down."""

    def define(self, name: str, macro: Macro) -> None:
        self.macros[name] = macro


@cache
def _fallback_macros() -> dict[str, Macro]:
    definitions = _Trusted()
    bodies = _SHORTHANDS | {name: f"\\operatorname{{{name}}}" for name in _OPERATORS.split()}
    for names, body in bodies.items():
        tokens = tuple(lex(body))
        for name in names.split():
            definitions.define("\\" + name, Macro(tokens, final=len(tokens) == 1))
    define_all(_PACKAGES, definitions)
    return definitions.macros


def load_known_package(name: str, definitions: Definitions) -> None:
    """Define what a package that is not at hand changes in standard commands."""
    if name == "physics" and "\\@sin" not in definitions.macros:
        define_all(_PHYSICS, definitions)


def fallbacks() -> Definitions:
    """What is defined before a document defines anything."""
    return Definitions(dict(_fallback_macros()))
