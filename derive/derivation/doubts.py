"""What the words around a question say that its term does not. The term's value would then answer another question."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence

from derive import terms as t
from derive.context import facts
from derive.context.facts import Fact, FactSource, Force, Gap
from derive.context.scope import Scope
from derive.context.statements import Passage, Sentence, Statement
from derive.derivation.stated_laws import subject_letter
from derive.forms import constructs as f
from derive.forms.queries import all_names, spell

_INDEPENDENT = re.compile(r"independen|\bi\.? ?i\.? ?d\b|random sample")
_DEPENDENT = re.compile(
    r"(?:\bnot|n't|\bno longer)(?: \w+){0,2} independent|\bdependen[tc]|(?<!un)correlat|jointly|without replacement"
)
_RESTRICTED = re.compile(
    r"\b(?:integers|whole numbers|unit (?:vector|sphere|ball|circle|length|norm)s?|simplex|constrain\w*|restricted)\b"
)
# How a law is written, how it is called, and the parameter that it does not take in a directive.
_CONVENTIONS = (
    (r"(?<!Inverse)Gamma", "gamma", "scale"),
    (r"Exp", "exp", r"scale|(?:by|is) (?:its|the|their) mean"),
    (r"\{N\}|^N|Normal", r"normal|gaussian|\{n\}", "deviation|precision"),
)
_IN_GENERAL = r"throughout|always|convention|parametri|parameteri|second (?:parameter|argument)|we write|denotes"
_CALCULUS = (t.Derivative, t.Integral, t.Limit, t.Expect, t.Covariance, t.Optimum)
_INFORMATION = (t.Entropy, t.Information, t.Divergence)


def require_independence(names: Collection[str], passage: Sequence[Sentence], is_stated: bool = False) -> None:
    """To the judges, names with laws of their own are independent. That has to be the text's last word on it."""
    for words in map(_with_signs, passage):
        is_stated = (is_stated or bool(_INDEPENDENT.search(words))) and not _DEPENDENT.search(words)
    if not is_stated:
        listed = " and ".join(sorted(name.replace("#", "i") for name in names))
        raise ValueError(f"it needs the joint law of {listed}: say that they are independent, if they are")


def _with_signs(sentence: Sentence) -> str:
    """Its words, and X ⊥ Y put into words."""
    written = "".join(x.text for s in sentence.statements for x in s.formula.tokens)
    said = [
        "not independent" if denied else "independent"
        for denied in re.findall(r"(\\not)?(?:\\!|\\perp)*\\perp", written)
    ]
    return " ".join([sentence.text.lower(), *said])


def require_law_in_force(name: str, statements: Sequence[Statement]) -> None:
    """The last of the statements is in the question's sentence. Another problem's X is not this one's."""
    law = next((s for s in reversed(statements) if s.signs == [r"\sim"] and name in subject_letter(s)), None)
    if law is None:
        return
    here, there = statements[-1].sentence.section, law.sentence.section
    mentions = [s for s in statements if s.number > law.number and not s.signs and name in subject_letter(s)]
    is_renamed = any(
        re.search(rf"\blet @{s.number} (?:be|denote|count) (?!as\b|independent)", s.sentence.text.lower())
        for s in mentions
    )
    _require_usual_parameters(law)
    if is_renamed or not _lies_under(here, there):
        raise ValueError(f"the law of {name} was stated for another problem: state it again, if it still holds")


def _require_usual_parameters(law: Statement) -> None:
    """Only a law's own sentence is heard when it is read. Another may say that "we write Gamma laws by their scale"."""
    written = "".join(law.sides[-1].texts)
    for spelling, name, rival in _CONVENTIONS:
        if re.search(spelling, written) and not re.search(f"{rival}|rate|variance", law.sentence.text.lower()):
            after = law.sentence.following
            sentences = [after] if after and re.match(rf"(here|where)\b.*\b({rival})", after.text.lower()) else []
            earlier = law.sentence.previous
            while earlier:
                words = f"{earlier.text} {' '.join(''.join(s.sides[-1].texts) for s in earlier.statements)}".lower()
                is_general = re.search(_IN_GENERAL, words) and re.search(name, words) and re.search(rival, words)
                sentences, earlier = sentences + [earlier] * bool(is_general), earlier.previous
            if sentences:
                raise ValueError("another sentence says what the parameters of its law mean: say it beside the law")


def _lies_under(section: Passage, outer: Passage) -> bool:
    level, reached = outer.opening.level if outer.opening else -1, outer
    while reached is not section and reached.following and reached.following.opening:
        if (reached := reached.following).opening and reached.opening.level <= level:
            return False
    return True


def require_condition_written(question: str, sentence: Sentence) -> None:
    """Where one law rests on another, E[k] is the marginal mean, whatever the words before it hold fixed."""
    found = re.search(
        r"\b(?:given(?! by)|conditional\w*|conditioned|fixed|observ\w+|posterior)\b", sentence.text.lower()
    )
    if found and not re.search(r"\\mid|\|", question):
        raise ValueError(rf"the text says “{found[0]}”: write the condition in the formula, after \mid")


def require_plain(numbers: Collection[str], scope: Scope) -> None:
    """These names were taken for real constants."""
    for fact in _said(scope):
        if isinstance(fact.subject, f.Symbol) and spell(fact.subject) in numbers and _is_no_constant(fact.property):
            raise ValueError(f"what the text says of {spell(fact.subject)} could not be used: say it in a directive")


def require_understood(term: t.Term, scope: Scope, sentence: Sentence, guessed: Collection[str]) -> None:
    parts, words = list(term.walk()), sentence.text.lower()
    if not any(isinstance(part, _CALCULUS) for part in parts):
        for fact in _said(scope):
            if isinstance(said := fact.property, facts.Unmodelled) and said.gap is Gap.ALGEBRA:
                raise ValueError(f"only ordinary arithmetic is worked out, and the text says “{said.words}”")
    free = [part for part in parts if isinstance(part, t.Optimum) and not part.constraints]
    if any(v.name in guessed for part in free for v in part.variables) and (found := _RESTRICTED.search(words)):
        raise ValueError(f"the text says “{found[0]}”: write the constraint in the formula, after “subject to”")
    if isinstance(term, _INFORMATION) and re.search(r"\bbits\b|base[- ](?:2|two)", words):
        raise ValueError(r"information is worked out in nats: for bits, divide the question by \ln 2")


def _said(scope: Scope) -> Iterator[Fact]:
    return (fact for fact in scope.known if fact.source is FactSource.TEXT and fact.force >= Force.CURRENT)


def _is_no_constant(said: facts.Property) -> bool:
    match said:
        case facts.Shaped(dims):
            return bool(dims)
        case facts.Equals(value):
            return bool(all_names([value]))
    return isinstance(said, facts.Complex | facts.DependsOn | facts.Random | facts.HasTraits)
