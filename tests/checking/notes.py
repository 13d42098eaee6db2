"""Checks a small document in this process, without workers or cache."""

from derive.documents import read_text
from derive.engine.answering import answer
from derive.engine.planning import plan


def findings(text, kind="markdown", strict=False):
    made = plan(read_text(text, "notes", kind), strict)
    return made.reports([answer(question.link) for question in made.questions])[0].relations


def displayed(text, **options):
    return [found for found in findings(text, **options) if found.display]


def last(text, **options):
    return displayed(text, **options)[-1]


def alarms(text, **options):
    return [found for found in findings(text, **options) if found.alarm]


def declared(claim, *given):
    """One relation under directives, with nothing guessed."""
    text = "".join(f"% derive: {line}\n" for line in given) + rf"\[ {claim} \]"
    (found,) = findings(text, "latex", strict=True)
    return found


def rows(*lines):
    return "$$\n\\begin{aligned}\n" + " \\\\\n".join(lines) + "\n\\end{aligned}\n$$\n"


def with_fix(text, fix):
    lines = text.split("\n")
    for edit in sorted(fix.edits, key=lambda edit: (edit.line, edit.column), reverse=True):
        merged = (
            lines[edit.line - 1][: edit.column - 1] + edit.replacement + lines[edit.end_line - 1][edit.end_column - 1 :]
        )
        lines[edit.line - 1 : edit.end_line] = [merged]
    return "\n".join(lines)
