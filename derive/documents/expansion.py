"""Macro expansion, one token at a time and without recursion."""

from __future__ import annotations

from derive.documents import limits
from derive.documents.choices import MATHS_CHOOSERS, PROSE_CHOOSERS, decide, opens_conditional, skip_branch
from derive.documents.definitions import DEFINERS
from derive.documents.macros import Definitions, Macro, grouped
from derive.documents.model import Token
from derive.documents.stream import Stream, spelling

_CALL_COST = 10
_ORDINARY_COST = 2_000
_NAMING = ("\\csname", "\\expandafter")
_EDGES = ("\\begin", "\\end")
_BRANCHING = ("\\else", "\\fi")
_BUILT_IN = frozenset((*DEFINERS, *MATHS_CHOOSERS, *_NAMING, *_EDGES, *_BRANCHING))


class Expander:
    """Gives the tokens of a stream with macros expanded, and carries out the definitions that it meets."""

    def __init__(self, definitions: Definitions) -> None:
        self.definitions = definitions
        self.problem: str | None = None  # set when an expansion was cut short
        self._branches: list[bool | None] = []  # for each open conditional, the value of its test
        self._spent = 0
        # What costly formulas may spend in all, so that a runaway macro used a thousand times is still quick.
        self._reserve = 3 * limits.EXPANSION_TOKENS
        self._culprit = ""  # the last macro that the author called
        self._endless: set[str] = set()  # those that overran after the reserve was gone

    def allow_for(self, text: str) -> None:
        """Widen the budget for one more file: a longer one has more long formulas and arguments."""
        self._reserve += 5 * len(text)

    def start_afresh(self) -> None:
        """Begin a new formula or stretch of prose, with its own budget."""
        self._reserve -= max(0, self._spent - _ORDINARY_COST)
        self._spent = 0
        self.problem = None

    def next(self, stream: Stream, maths: bool, as_argument: bool = False) -> Token | None:
        """The next token that is not a macro. `as_argument` keeps what a macro stands for together, in braces."""
        while token := stream.next():
            if len(token.text) == 1:
                return token
            macro = self.definitions.macros.get(token.text)
            if macro and (maths or self.expands_in_prose(token.text)):
                if macro.final:
                    token = Token(macro.body[0].text, token.start, token.end, True, token.spaced)
                elif self._call(macro, token, stream, as_argument):
                    continue
            if not self._obey(token, stream, maths):
                return token
        return None

    def leaves_alone(self, texts: set[str]) -> bool:
        """Whether expansion would change none of the tokens of a formula, which is quick to tell."""
        return (
            self.definitions.macros.keys().isdisjoint(texts)
            and _BUILT_IN.isdisjoint(texts)
            and not any(text.startswith("\\if") for text in texts)
        )

    def expands_in_prose(self, text: str) -> bool:
        """Whether a command is the author's own: the built-in fallbacks are for formulas."""
        return text in self.definitions.authored

    def _call(self, macro: Macro, token: Token, stream: Stream, as_argument: bool) -> bool:
        if not token.expanded:
            self._culprit = token.text
        stream.reached = token.end
        arguments = macro.read_arguments(stream)
        if arguments is None:
            return False
        call = token._replace(end=max(token.end, stream.reached))
        tokens = macro.substitute(arguments, call)
        if as_argument and len(tokens) > 1 and not macro.parameters:
            tokens = grouped(tokens)
        if self._afford(len(tokens) + sum(map(len, arguments)), token.text in self._endless):
            stream.push(tokens)
        else:
            if self._reserve <= 0:
                self._endless |= {self._culprit, token.text}
            while stream.pending and call.start <= stream.pending[-1].start < call.end:
                stream.pending.pop()
        return True

    def _afford(self, tokens: int, hopeless: bool = False) -> bool:
        """Charge one expansion. After the budget is spent a little is granted anew, to reach the formula's end."""
        self._spent += _CALL_COST + tokens
        allowed = limits.EXPANSION_TOKENS if self._reserve > 0 else _ORDINARY_COST
        if self._spent <= allowed and not hopeless:
            return True
        self.problem = self.problem or f"the macro {self._culprit} never ends, or grows beyond the limit"
        self._reserve -= self._spent
        self._spent = 0
        return False

    def _obey(self, token: Token, stream: Stream, maths: bool) -> bool:
        """Carry out a command that is built in here, if `token` is one."""
        text = token.text
        if text not in _BUILT_IN and not text.startswith("\\if"):
            return False
        if definer := DEFINERS.get(text):
            definer(stream, self.definitions)
        elif chooser := (MATHS_CHOOSERS if maths else PROSE_CHOOSERS).get(text):
            chosen = list(chooser(stream, self.definitions))
            if chosen and token.spaced:
                chosen[0] = chosen[0]._replace(spaced=True)
            if not maths or self._afford(len(chosen)):
                stream.push(chosen)
        elif text in _NAMING:
            self._build_name(token, stream)
        elif text in _EDGES and (name := stream.between("{", "}")):  # the name came from a macro's argument
            stream.push([Token(f"{text}{{{spelling(name)}}}", token.start, max(token.end, stream.reached), True)])
        elif text in _BRANCHING:
            self._end_branch(text, stream)
        elif text in self.definitions.switches or opens_conditional(text, stream):
            value = decide(text, stream, self.definitions, maths)
            if value is not False or skip_branch(stream) == "\\else":
                self._branches.append(value)
        else:
            return False
        return True

    def _end_branch(self, text: str, stream: Stream) -> None:
        if self._branches and (text == "\\fi" or (self._branches[-1] and skip_branch(stream))):
            self._branches.pop()

    def _build_name(self, token: Token, stream: Stream) -> None:
        """`\\csname`, and `\\expandafter` in its commonest use: `\\expandafter\\def\\csname name\\endcsname`."""
        held = [] if token.text == "\\csname" else stream.argument() or []
        if (token.text == "\\csname" or stream.take("\\csname")) and (letters := stream.until("\\endcsname")):
            stream.push([Token("\\" + spelling(letters)[:100], token.start, max(token.end, stream.reached), True)])
        stream.push(held)
