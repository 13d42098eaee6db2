"""`derive check`."""

from __future__ import annotations

import gc
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from typing import TYPE_CHECKING

import click

from derive.cli.console import ProgressBar, complain, say, wants_colour
from derive.report.plain import counted, location, mistyped_directives

if TYPE_CHECKING:
    from derive.cli.inputs import Gatherer
    from derive.engine.findings import FileReport, Finding
    from derive.engine.run import Outcome

    Accepted = Iterable[tuple[str, list[Finding]]]  # each file, with the findings whose fixes are to be written

EXAMPLES = r"""{keep}
Examples:
  derive check notes.tex                     one file, and what it \inputs
  derive check --preamble macros.tex course/ every document in a folder
  derive check -v notes.md                   every relation, not only alarms
  derive check --why 42 notes.md             the facts and readings behind a verdict
  derive check --diff notes.md               the fixes that --fix would make
  derive check --review notes.md             decide on each suggestion
  derive check --format html notes.md > report.html
  derive check -e "\sqrt{{x^2}} = x" --given "assume x > 0"

Exit status: 0 with no alarm, 1 with any, 2 for a wrong call, a mistyped directive or an unreadable file.
Settings are read from the nearest derive.toml.
""".format(keep="\b")


@click.command("check", epilog=EXAMPLES)
@click.argument("paths", nargs=-1, metavar="FILE|FOLDER...")
@click.option("-e", "relations", multiple=True, metavar="RELATION", help="Check this LaTeX formula.")
@click.option("--given", multiple=True, metavar="DIRECTIVE", help="Start from this directive. Repeatable.")
@click.option("--strict", is_flag=True, help="Guess nothing, and take every relation as a claim.")
@click.option(
    "--preamble",
    "preambles",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False),
    help="Read macros from this file first. Repeatable.",
)
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "json", "html", "github"]),
    default="text",
    help="The form of the report, which goes to standard output.",
)
@click.option("-v", "--verbose", is_flag=True, help="List every relation.")
@click.option("--explain", is_flag=True, help="List every relation, with the steps of its proof.")
@click.option("--why", type=click.IntRange(min=1), metavar="LINE", help="Show how this line came by its verdict.")
@click.option("--fix", is_flag=True, help="Apply each fix that is certain.")
@click.option("--review", is_flag=True, help="Go through the suggestions one by one, on a terminal.")
@click.option("--diff", is_flag=True, help="Print what --fix would change, and change nothing.")
@click.option("--watch", is_flag=True, help="Check again whenever a file is saved.")
@click.option("-j", "--jobs", type=click.IntRange(min=1), metavar="N", help="Use N workers (default: one a core).")
@click.option("--no-cache", is_flag=True, help="Neither read nor write the cache of verdicts.")
@click.option("--stdin-filename", default="<stdin>", metavar="NAME", help="The file that standard input stands for.")
def command(
    paths: tuple[str, ...],
    relations: tuple[str, ...],
    given: tuple[str, ...],
    strict: bool,
    preambles: tuple[str, ...],
    form: str,
    verbose: bool,
    explain: bool,
    why: int | None,
    fix: bool,
    review: bool,
    diff: bool,
    watch: bool,
    jobs: int | None,
    no_cache: bool,
    stdin_filename: str,
) -> int:
    """Check the mathematics in LaTeX, Markdown and notebooks.

    Each relation is proved, tested or refuted, or else is left unchecked with the reason. The path - is standard input.
    """
    if not paths and not relations:
        raise click.UsageError("name a file or a folder, or give a formula with -e (see derive check --help)")
    if len(relations) > 1:
        raise click.UsageError(r"-e can be given once; part several relations with \\")
    if diff and form != "text":
        raise click.UsageError(f"--diff prints a diff, so it cannot go with --format {form}")
    if fix and not diff and (relations or "-" in paths):
        raise click.UsageError("--fix changes files; use --diff with -e or standard input")
    if review and (diff or form != "text" or relations or "-" in paths):
        raise click.UsageError("--review changes files, so it cannot go with --diff, --format, -e or standard input")
    if why and (fix or diff or review or form != "text"):
        raise click.UsageError("--why only explains, so it cannot go with --fix, --diff, --review or --format")
    if watch and (fix or diff or review or why or form != "text" or relations or "-" in paths):
        raise click.UsageError(
            "--watch reports on files, so it cannot go with --fix, --diff, --review, --why, --format, -e or -"
        )
    if review and not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise click.UsageError("--review asks questions, so it needs a terminal")

    from derive.cli.inputs import Gatherer
    from derive.settings import SettingsError

    with_steps = explain or form == "html"
    check = partial(_check, paths=paths, strict=strict, explain=with_steps, jobs=jobs, no_cache=no_cache)
    if watch:
        from derive.cli import watching

        def check_once() -> list[str]:
            gatherer = Gatherer(preambles, given, cached=not no_cache)
            for path in dict.fromkeys(paths):
                gatherer.add_path(path)
            outcome = check(gatherer)
            _print_messages(gatherer, outcome)
            _print_report(outcome, gatherer, form, verbose or explain, explain)
            return [report.path for report in outcome.reports]

        watching.watch(paths, preambles, check_once)

    gatherer = Gatherer(preambles, given, cached=not no_cache)
    try:
        for relation in relations:
            gatherer.add_relation(relation)
        for path in dict.fromkeys(paths):
            if path == "-":
                gatherer.add_standard_input(stdin_filename)
            else:
                gatherer.add_path(path)
        if why and not gatherer.errors:
            return _print_account(gatherer, why, strict)
        outcome = check(gatherer)
        if fix and not diff and _write(_certain(outcome, paths), outcome, gatherer.errors):
            outcome = check(gatherer)
        if review and _write(_reviewed(outcome, paths, gatherer), outcome, gatherer.errors):
            outcome = check(gatherer)
    except SettingsError as error:
        raise click.ClickException(str(error)) from None

    failed = _print_messages(gatherer, outcome)
    if relations and not paths:
        outcome.reports = [report for report in outcome.reports if report.relations]  # the directives are no file
        if not outcome.reports and not failed:
            complain(r"-e: no relation in this formula; it needs a sign such as = or \le")
            failed = True
    if diff:
        _print_diff(_certain(outcome, paths), outcome)
    elif outcome.reports or not failed or form == "json":
        _print_report(outcome, gatherer, form, verbose or explain or bool(relations), explain)
    return 2 if failed else int(any(finding.alarm for report in outcome.reports for finding in report.relations))


def _check(
    gatherer: Gatherer, paths: tuple[str, ...], strict: bool, explain: bool, jobs: int | None, no_cache: bool
) -> Outcome:
    from derive.engine.cache import Cache
    from derive.engine.pool import Pool
    from derive.engine.run import run
    from derive.engine.withholding import has_certain_fix, withheld

    inputs = [given._replace(explained=explain) for given in gatherer.inputs]
    with closing(Pool(jobs)) as pool, closing(ProgressBar()) as progress, _without_collector():
        outcome = run(inputs, pool, None if no_cache else Cache(), strict, progress)
    named = {given.name for given in inputs}
    outcome.reports = [r for r in outcome.reports if r.path in named or not gatherer.excluded(r.path)]
    for report in outcome.reports:
        if any(map(has_certain_fix, report.relations)) and not _may_edit(report.path, paths):
            report.relations = list(map(withheld, report.relations))
    return outcome


@contextmanager
def _without_collector() -> Iterator[None]:
    """The plans that this process gathers are all needed to the end, so a search for garbage would find none."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


def _print_messages(gatherer: Gatherer, outcome: Outcome) -> bool:
    """Whether any is an error."""
    for note in gatherer.notes:
        say(note)
    errors = gatherer.errors + outcome.errors + mistyped_directives(outcome.reports)
    for message in errors:
        complain(message)
    return bool(errors)


def _print_account(gatherer: Gatherer, line: int, strict: bool) -> int:
    from derive.documents import DocumentError
    from derive.documents.characters import printable
    from derive.engine.explaining import explain

    if len(gatherer.inputs) != 1:
        raise click.UsageError("--why takes one file")
    (given,) = gatherer.inputs
    try:
        account = explain(given.read(), line, strict, given.directives, given.results)
    except DocumentError as error:
        complain(str(error))
        return 2
    click.echo("\n".join(map(printable, account)) or f"{given.name}: no relation stands on line {line}")
    return 0


def _may_edit(path: str, named: tuple[str, ...]) -> bool:
    """Not a file that is somebody else's, such as a shared `\\input`."""
    from derive.cli.fixing import is_within, roots_of

    return is_within(path, roots_of(named or (os.curdir,)))


def _editable(outcome: Outcome, paths: tuple[str, ...]) -> list[FileReport]:
    """The reports with a suggestion that may be written."""
    editable = []
    for report in outcome.reports:
        if not any(finding.has_suggestion for finding in report.relations):
            continue
        if _may_edit(report.path, paths):
            editable.append(report)
        else:
            say(f"{report.path}: left as it is, since it lies outside the repository or folder that was named")
    return editable


def _certain(outcome: Outcome, paths: tuple[str, ...]) -> Accepted:
    from derive.engine.withholding import has_certain_fix

    accepted = {report.path: list(filter(has_certain_fix, report.relations)) for report in _editable(outcome, paths)}
    for path, finding, cause in outcome.harms:
        if path in accepted:
            say(f"{location(path, finding)}: to be fixed by hand, as {cause}")
    return accepted.items()


def _reviewed(outcome: Outcome, paths: tuple[str, ...], gatherer: Gatherer) -> Accepted:
    from derive.cli.review import review
    from derive.engine.manuscript import Manuscript

    reports = _editable(outcome, paths)
    return review(reports, outcome.sources, Manuscript(given.read for given in gatherer.inputs if reports))


def _write(accepted: Accepted, outcome: Outcome, errors: list[str]) -> bool:
    """Whether any file was changed."""
    from derive.cli.fixing import FixError, fix_file

    changed = False
    for path, findings in accepted:
        if not findings:
            continue
        try:
            fix_file(path, findings, outcome.sources)
        except FixError as error:
            errors.append(f"{path}: not fixed: {error}")
            continue
        changed = True
        for finding in findings:
            say(f"{location(path, finding)}: fixed: {finding.fix and finding.fix.message}")
    return changed


def _print_diff(accepted: Accepted, outcome: Outcome) -> None:
    from derive.cli.fixing import unified_diff
    from derive.report.terminal import show_diff

    count = 0
    for path, findings in accepted:
        count += len(findings)
        diff = unified_diff(path, findings, outcome.sources)
        if sys.stdout.isatty():
            sys.stdout.write(show_diff(diff, wants_colour()))
        else:  # byte for byte, for `patch`
            sys.stdout.buffer.write(diff.encode(errors="surrogateescape"))
    sys.stdout.flush()
    say(f"{counted(count, 'relation')} would be fixed")


def _print_report(outcome: Outcome, gatherer: Gatherer, form: str, verbose: bool, explain: bool) -> None:
    if form == "json":
        from derive.report import json

        text = json.render(outcome.reports, explain)
    elif form == "github":
        from derive.report import github

        text = github.render(outcome.reports)
        github.add_to_job_summary(outcome.reports)
    elif form == "html":
        from derive.engine.manuscript import documents
        from derive.report import html

        text = html.render(outcome.reports, documents(given.read for given in gatherer.inputs))
    else:
        from derive.report import terminal

        text = terminal.render(outcome.reports, outcome.sources, verbose, explain, wants_colour())
    sys.stdout.write(text)
    sys.stdout.flush()
