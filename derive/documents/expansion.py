"""Macro expansion, one token at a time."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from derive.documents import limits
from derive.documents.choices import CHOOSERS, MATHS_CHOOSERS, Choice
from derive.documents.conditionals import UNDECIDED, decide, number, opens_conditional, take_branch
from derive.documents.definitions import DEFINERS, EXPANDING_DEFINERS, define_expanded
from derive.documents.macros import Macro, Origin, grouped, placed
from derive.documents.model import Token
from derive.documents.packages import COMPUTED_MACROS, require
from derive.documents.scope import Definitions
from derive.documents.stream import Stream, spelling
from derive.documents.vocabulary import ENTER, LEAVE, MATHS_CLOSERS, RELATION, commands, environment_name

_CALL_COST = 10
_ORDINARY_COST = 2_000
_DEEPEST = 40  # expansions that wait for one another, as `\expandafter` does for the next
_EXPANDABLE = commands("csname expandafter unless else or fi")
_BUILT_IN = frozenset((*DEFINERS, *EXPANDING_DEFINERS, *MATHS_CHOOSERS, *COMPUTED_MACROS, *_EXPANDABLE))
_BUILT_IN |= commands("begin end global begingroup endgroup require")


class Expander:
    """Gives the tokens of a stream with macros expanded, and carries out the definitions that it meets."""

    def __init__(self, definitions: Definitions) -> None:
        self.definitions = definitions
        self.grouping = False  # whether a group limits a definition, as it does in TeX and does not in MathJax
        self.problem: str | None = None  # set when an expansion was cut short, or a formula has no one reading
        self.switched_off: list[Token] = []  # the conditionals that have hidden a relation
        self._branches: list[bool | None] = []  # for each open conditional, whether its branch is the chosen one
        self._undecided = 0
        self._waiting = 0
        self._spent = 0
        # What costly formulas may spend in all, so that a runaway macro used a thousand times is still quick.
        self._reserve = 3 * limits.EXPANSION_TOKENS
        self._culprit = ""  # the last macro that the author called
        self._endless: set[str] = set()  # those that overran after the reserve was gone

    def allow_for(self, characters: int) -> None:
        """Widen the budget for one more text: a longer one has more long formulas and arguments."""
        self._reserve += 5 * characters

    def start_afresh(self) -> None:
        """Begin a new formula or stretch of prose, with its own budget."""
        self._reserve -= max(0, self._spent - _ORDINARY_COST)
        self._spent = 0
        self.problem = None

    @contextmanager
    def group(self) -> Iterator[None]:
        """A group around a formula or a file, which also ends those that are left open within it."""
        depth = self.definitions.depth
        if self.grouping:
            self.definitions.enter("$")
        yield
        self.definitions.unwind(depth)

    def next(self, stream: Stream, maths: bool, as_argument: bool = False) -> Token | None:
        """The next token that is not a macro. `as_argument` keeps what a macro stands for together, in braces."""
        while written := stream.next():
            token = written
            if len(token.text) > 1:
                macro = self.definitions.macros.get(token.text)
                if macro and (maths or self.expands_in_prose(token.text)):
                    if macro.final:
                        token = Token(macro.body[0].text, token.start, token.end, True, token.spaced)
                    elif self._call(macro, token, stream, as_argument):
                        continue
                if self._obey(token, written, stream, maths):
                    continue
            self.definitions.globally = False
            if self.grouping:
                self._follow_groups(token.text)
            return token
        return None

    def expand_once(self, stream: Stream) -> bool:
        """Expand the next token one level, if it is a macro of the author's or a conditional."""
        if self._waiting > _DEEPEST:
            self._give_up()
        if self.problem or not (token := stream.next()):
            return False
        self._waiting += 1
        macro = self.definitions.macros[token.text] if self.definitions.is_authored(token.text) else None
        if macro and not macro.final:
            expanded = self._call(macro, token, stream, False)
        else:
            expanded = self._expand(token._replace(text=macro.body[0].text) if macro else token, token, stream, False)
        self._waiting -= 1
        if not expanded:
            stream.push([token])
        return expanded

    def expand_fully(self, tokens: Sequence[Token]) -> list[Token]:
        """Some tokens as `\\edef` would leave them."""
        stream, result = Stream.of(tokens), list[Token]()
        while stream.peek():
            if stream.take("\\noexpand") or stream.take("\\protect") or stream.take("\\unexpanded"):
                result += stream.argument() or ()
            elif not self.expand_once(stream):
                result.append(stream.pending.pop())
        return result

    def leaves_alone(self, texts: set[str]) -> bool:
        """Whether expansion would change none of the tokens of a formula, which is quick to tell."""
        return (
            self.definitions.macros.keys().isdisjoint(texts)
            and _BUILT_IN.isdisjoint(texts)
            and not any(text.startswith("\\if") for text in texts)
        )

    def expands_in_prose(self, text: str) -> bool:
        """Whether a macro is the author's own, or opens a formula. The other built-in ones are for use within one."""
        macro = self.definitions.macros.get(text)
        if macro is None or macro.origin is Origin.AUTHOR:
            return macro is not None
        return text.endswith("}") or any(token.text == "\\ensuremath" for token in macro.body[:1])

    def _follow_groups(self, text: str) -> None:
        if text == "{" or (text.startswith("\\begin{") and text != "\\begin{document}"):
            self.definitions.enter(text)
        elif text == "}":
            self.definitions.leave("{")
        elif text.startswith("\\end{"):
            self.definitions.leave("\\begin" + text.removeprefix("\\end"))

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
        self._give_up()
        self._reserve -= self._spent
        self._spent = 0
        return False

    def _give_up(self) -> None:
        self.problem = self.problem or f"the macro {self._culprit} never ends, or grows beyond the limit"

    def _obey(self, token: Token, written: Token, stream: Stream, maths: bool) -> bool:
        """Carry out a command that is built in here, if `token` is one. `written` may be another name for it."""
        text, definitions = token.text, self.definitions
        if text not in _BUILT_IN and not text.startswith(("\\if", ENTER, LEAVE)):
            return False
        if text.startswith((ENTER, LEAVE)):
            if self.grouping:
                (definitions.enter if text.startswith(ENTER) else definitions.leave)(environment_name(text))
            return maths  # in prose it goes on to mark a block
        if text in DEFINERS or text in EXPANDING_DEFINERS:
            definitions.globally |= text in ("\\gdef", "\\xdef", "\\csgdef")
            definitions.in_doubt = self._undecided > 0
            if text in DEFINERS:
                DEFINERS[text](stream, definitions)
            else:
                define_expanded(stream, self)
            definitions.globally = definitions.in_doubt = False
        elif text == "\\global":
            definitions.globally = True
        elif text == "\\begingroup":
            if self.grouping:
                definitions.enter(text)
        elif text == "\\endgroup":
            definitions.leave("\\begingroup")
        elif text == "\\require":
            require(spelling(stream.argument() or ()), definitions)
        elif text in ("\\begin", "\\end") and (name := stream.between("{", "}")):  # the name came from a macro
            edge = f"{text}{{{spelling(self.expand_fully(name))}}}"
            stream.push([Token(edge, token.start, max(token.end, stream.reached), True)])
        else:
            return self._expand(token, written, stream, maths)
        return True

    def _expand(self, token: Token, written: Token, stream: Stream, maths: bool) -> bool:
        """Expand a built-in command that only stands for other tokens, if `token` is one."""
        text = token.text
        stream.reached = token.end
        if chooser := (MATHS_CHOOSERS if maths else CHOOSERS).get(text) or COMPUTED_MACROS.get(text):
            self.push_choice(chooser(stream, self), written, stream)
        elif text == "\\csname":
            name = "\\" + spelling(self.expand_fully(stream.until("\\endcsname") or ()))[:100]
            stream.push([Token(name, token.start, max(token.end, stream.reached), True, token.spaced)])
        elif text == "\\expandafter":
            self._expand_after(stream)
        elif text in ("\\else", "\\or", "\\fi"):
            self._end_branch(written, text, stream)
        elif text == "\\unless" and (conditional := stream.next()):
            macro = self.definitions.macros.get(conditional.text)
            value = decide(macro.body[0].text if macro and macro.final else conditional.text, stream, self, maths)
            self._start_branch(None if value is None else not value, conditional, stream, maths)
        elif text == "\\ifcase":
            self._start_case(written, stream, maths)
        elif opens_conditional(text, stream, self.definitions):
            return self._start_branch(decide(text, stream, self, maths), written, stream, maths)
        else:
            return False
        return True

    def push_choice(self, choice: Choice, command: Token, stream: Stream) -> None:
        """Put what a command stands for in its place."""
        taken = placed(choice.taken, command.start, max(command.end, stream.reached))
        if command.spaced and (taken or stream.peek()):
            first = taken.pop(0) if taken else stream.pending.pop()
            taken.insert(0, first._replace(spaced=True))
        self._note_hidden(choice.dropped, command)
        if self._afford(len(taken)):
            stream.push(taken)

    def _expand_after(self, stream: Stream) -> None:
        if held := stream.next():
            named = stream.peek() == "\\csname"
            self.expand_once(stream)
            # `\csname` makes an undefined name `\relax`, which is how `\ifx` finds that out.
            if named and held.text == "\\ifx" and not self.definitions.is_defined(stream.peek()) and stream.pending:
                stream.push([stream.pending.pop()._replace(text="\\relax")])
            stream.push([held])

    def _start_branch(self, value: bool | None, conditional: Token, stream: Stream, maths: bool) -> bool:
        if value is None:
            if not (whole := take_branch(stream, self.definitions, ("\\fi",))):
                return conditional.text == UNDECIDED  # with no `\fi` it is some other command, such as `\ifft`
            stream.retreat(whole)
            self._undecided += 1
            if maths:
                self.problem = self.problem or "it depends on a conditional that only TeX could decide"
        if value is not False or self._skip(conditional, stream, ("\\else", "\\fi")) == "\\else":
            self._branches.append(value)
        return True

    def _start_case(self, conditional: Token, stream: Stream, maths: bool) -> None:
        case = number(stream, self)
        if case is None:
            self._start_branch(None, conditional, stream, maths)
            return
        end: str | None = "\\or"
        while case and end == "\\or":
            case, end = case - 1, self._skip(conditional, stream, ("\\or", "\\else", "\\fi"))
        if end in ("\\or", "\\else"):
            self._branches.append(end == "\\or")

    def _end_branch(self, written: Token, text: str, stream: Stream) -> None:
        if self._branches and (text == "\\fi" or (self._branches[-1] and self._skip(written, stream, ("\\fi",)))):
            self._undecided -= self._branches.pop() is None

    def _skip(self, conditional: Token, stream: Stream, ends: tuple[str, ...]) -> str | None:
        """Pass a branch that is not taken, and give the token that ends it."""
        passed = take_branch(stream, self.definitions, ends)
        if not passed:
            return None
        stream.forget(conditional.end, passed[-1].start)
        if conditional.text != "\\iffalse":  # that is how a passage is commented out
            self._note_hidden(passed, conditional)
        return passed[-1].text

    def _note_hidden(self, tokens: Sequence[Token], conditional: Token) -> None:
        texts = {token.text for token in tokens if not token.expanded}
        has_formula = "$" in texts or not texts.isdisjoint(MATHS_CLOSERS)
        if has_formula and any(map(RELATION.fullmatch, texts)):
            self.switched_off.append(conditional)
