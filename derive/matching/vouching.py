"""Why a formula that states a result may still not be the one that its text asks for. None of this is an alarm."""

from __future__ import annotations

from derive.context.facts import Nearness, Topic
from derive.context.phrases import words_of
from derive.matching.candidates import Candidate
from derive.matching.quantities import Likeness, likeness_at_most
from derive.matching.search import Search
from derive.matching.slips import is_near_named
from derive.results import Statement


def may_vouch(search: Search, match: Candidate) -> bool:
    return not (_wants_other_variant(match) or _lacks_independence(match) or _is_overshadowed(search, match))


def _wants_other_variant(match: Candidate) -> bool:
    """A "central difference" is not the forward one, though one entry lists both."""
    said = dict(match.mentions.hypotheses)

    def nearness(statement: Statement) -> int:
        wanted = (said.get(words_of(phrase), 0) for phrase in statement.wanted)
        is_its_case = any(said.get(words_of(phrase)) is Nearness.SENTENCE for phrase in statement.only)
        return Nearness.SENTENCE if is_its_case else max(wanted, default=0)

    nearest = max(map(nearness, match.pattern.result.statements))
    return nearest >= Nearness.NEAR and nearest > nearness(match.pattern.statement)


def _lacks_independence(match: Candidate) -> bool:
    """The result is about independent draws, and the text about correlated ones."""
    laws = match.pattern.model.laws.items()
    has_draws = any(law.name in ("Binomial", "Multinomial") or (name and name.children) for name, law in laws)
    return has_draws and match.scope.speaks_of(Topic.DEPENDENCE)


def _is_overshadowed(search: Search, match: Candidate) -> bool:
    """It states a result that was named before, where its own sentence names another: "the SARSA update is …"."""
    if match.recalled.nearness is Nearness.SENTENCE:
        return False
    named = [found for found in search.prospects if found.recalled.nearness is Nearness.SENTENCE]
    rivals = (found.pattern for found in named if found.recalled.by_name)
    if any((own := likeness_at_most(match.left, rival)) is not None and own >= match.likeness for rival in rivals):
        return True
    return match.likeness is not Likeness.SPELT_OUT and is_near_named(search, named)
