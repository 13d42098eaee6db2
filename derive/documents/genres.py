"""What a block is, from its name in the markup or from its title."""

from __future__ import annotations

import re

from derive.documents.characters import BLANK, printable
from derive.documents.model import Genre


def _by_word(table: dict[Genre, str]) -> dict[str, Genre]:
    return {word: genre for genre, words in table.items() for word in words.split()}


_WORDS = _by_word(
    {
        Genre.THEOREM: "theorem lemma proposition corollary claim fact property criterion satz théorème lemme teorema",
        Genre.DEFINITION: "definition notation définition definición definizione",
        Genre.ASSUMPTION: "assumption axiom postulate conjecture",
        Genre.PROOF: "proof derivation beweis preuve démonstration demostración dimostrazione",
        Genre.EXAMPLE: "example beispiel exemple ejemplo esempio exemplo",
        Genre.EXERCISE: "exercise problem question quiz task homework aufgabe übung exercice ejercicio esercizio",
        Genre.HINT: "hint",
        Genre.SOLUTION: "solution answer soln lösung solución soluzione",
        Genre.REMARK: "remark note tip observation aside important bemerkung remarque",
        Genre.WARNING: "warning caution danger pitfall mistake misconception",
        Genre.ALGORITHM: "algorithm",
    }
)
# These name a block in markup, but would mean something else as its title.
_NAMES = _WORDS | _by_word(
    {
        Genre.FRAME: "frame slide",
        Genre.THEOREM: "thm theo lem prop prp cor coro",
        Genre.DEFINITION: "def defn defi dfn",
        Genre.ASSUMPTION: "cnj conj hypothesis hyp",
        Genre.PROOF: "pf prf",
        Genre.EXAMPLE: "exm exmp exa eg",
        Genre.EXERCISE: "exr exer exo prob",
        Genre.SOLUTION: "sol ans",
        Genre.REMARK: "rem rmk info seealso",
        Genre.WARNING: "error failure attention",
        Genre.ALGORITHM: "alg",
    }
)
_WITHIN_NAME = re.compile(
    r"theorem|(?<!ri)thm|lemma|definition|defn|proof|example|exercise|problem|question|solution|answer|remark|slide"
    r"|(?<!md)frame(?!d)"
)
_NUMBER = r"\#?(?:[A-Z]\.?)?\d[\w.-]{0,12}(?<!\.)|[A-Z]\b|[IVX]{2,4}\b"
_TITLE = re.compile(
    rf"""[\W\d]*+(?i:(?:worked|common|practice|review|further)\s+)?(?P<word>[^\W\d]++)
    (?:\s*(?:\Z|[.:(\[,!–—]|-\s|{_NUMBER}) | \s+(?:of|to|for)\s+(?:the\s+)?(?P<object>\w*))""",
    re.VERBOSE,
)
_EMPHASISED = r"""
    (?P<mark>\*{1,3}|_{1,3})(?P<markdown>[^\W\d].{0,150}?)(?P=mark)
  | <(?:b|strong|em|i|u)>(?P<html>[^<\n]{1,150})</
  | \\(?:textbf|textit|textsc|emph|underline)\{(?P<latex>.{1,150}?)\}
  | \{\\(?:bf|it|sc|em)[a-z]*+(?P<declared>.{1,150}?)\}
"""
_RUN_IN = re.compile(
    rf"{_EMPHASISED} | (?P<plain>[A-Z]\w++(?:{BLANK}(?:{_NUMBER}))?(?:{BLANK}\([^()\n]{{1,80}}\))?)[.:](?!\S)",
    re.VERBOSE,
)


def genre_of_name(name: str) -> Genre | None:
    """For an environment, a directive or a class, such as `thm`, `prf:lemma`, `callout-tip` or `myproof`."""
    name = name.lower()
    for word in reversed(re.findall(r"[^\W\d_]+", name)):
        if genre := _NAMES.get(word) or _WORDS.get(word.removesuffix("s")):
            return genre
    within = _WITHIN_NAME.search(name)
    return _NAMES[within[0]] if within else None


def genre_of_title(title: str) -> Genre | None:
    """For "Example 3", "Exercises" or "Proof of the bound", and not for "Problem setup"."""
    if not (match := _TITLE.match(title[:200])):
        return None
    word = match["word"].lower()
    genre = _WORDS.get(word) or _WORDS.get(word.removesuffix("s"))
    if match["object"] is None or genre in (Genre.PROOF, Genre.EXAMPLE, Genre.DEFINITION):
        return genre
    # "Solution to Exercise 2" answers something. "Solution of linear systems" is a topic.
    answers = match["object"][:1].isdigit() or genre_of_name(match["object"]) in (Genre.EXERCISE, Genre.EXAMPLE)
    return genre if answers else None


def run_in_title(text: str, start: int) -> str | None:
    """The title with which a paragraph opens a block by hand: `**Proof.**`, `\\textbf{Example 2}` or `Solution:`."""
    match = _RUN_IN.match(text, start)
    if not match or not match.lastgroup:
        return None
    title = printable(" ".join(match[match.lastgroup].replace("~", " ").split())).rstrip(".:")
    genre = genre_of_title(title)
    return None if genre in (None, Genre.REMARK, Genre.HINT) else title  # "Note:" interrupts no proof
