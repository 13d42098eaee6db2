"""`derive report`."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import click

from derive.cli.console import ProgressBar, complain, say
from derive.cli.entries import entries_named, nearest_entries
from derive.report.plain import mistyped_directives, visible
from derive.results import Result

if TYPE_CHECKING:
    from derive.derivation.questions import Question

EXAMPLES = """\b
Examples:
  derive report -o reports           a sheet for each lecture, and the errata
  derive report bias --pdf           one topic
  derive report crowley --exercise   a lecture, with the steps left blank
  derive report kalman-gain softmax  results of the library, derived; derive show lists them
  derive report --card kalman-gain   the same as a card of formulas
  derive report problems.tex -o .    a copy in which each "= ?" is worked out
  derive report notes.tex --pdf      the derivations and mistakes of notes with no "= ?"

Exit status: 0 if every sheet was made, even one that shows mistakes, and 2 if not.
"""
ERRATA = "errata"


class _Sheet(NamedTuple):
    stem: str
    write: Callable[[bool], bytes]  # as an exercise or not
    original: Path | None = None  # the document of which it is a copy


@click.command("report", epilog=EXAMPLES)
@click.argument("names", nargs=-1, metavar="[NAME|FILE]...")
@click.option(
    "-o",
    "--output",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    default="reports",
    metavar="DIR",
    help="Write into this folder (default: reports).",
)
@click.option("--pdf", is_flag=True, help="Also compile each sheet with pdflatex.")
@click.option("--exercise", is_flag=True, help="Leave the steps blank.")
@click.option("--card", is_flag=True, help="List the library's results as formulas, without their derivations.")
def command(names: tuple[str, ...], folder: Path, pdf: bool, exercise: bool, card: bool) -> int:
    """Write sheets to hand out.

    Name a lecture (crowley, shimodaira), one of their topics, errata, results or subjects of the library, or a
    document of your own.
    """
    from derive.lectures import LECTURES
    from derive.report.sheets.compiling import TexError, compile_sheet, find_pdflatex

    sheets = _sheets(names or (*map(str.lower, LECTURES), ERRATA), card)
    written, failed = {}, False
    for sheet in sheets:
        path = folder / f"{sheet.stem}{'-exercise' * exercise}{sheet.original.suffix if sheet.original else '.tex'}"
        try:
            _refuse_to_replace(path)
            written[path] = (sheet.write(exercise), sheet.original)
        except click.ClickException as error:
            complain(error.message)
            failed = True
        else:
            _save(path, written[path][0])
    if pdf:
        try:
            find_pdflatex()
        except TexError as error:
            raise click.ClickException(str(error)) from None
        for path, (content, original) in written.items():
            try:
                if path.suffix != ".tex":
                    raise TexError("--pdf compiles only LaTeX; build this one as you build the original")
                _save(path.with_suffix(".pdf"), compile_sheet(content, original and original.parent).pdf)
            except TexError as error:
                complain(f"{path}: {error}")
                failed = True
    return 2 if failed else 0


def _sheets(names: tuple[str, ...], card: bool) -> list[_Sheet]:
    """What each name stands for. A wrong one is refused before any work is done."""
    from derive.lectures import LECTURES, TOPICS
    from derive.report.sheets.entries import entries_sheet, formula_card
    from derive.report.sheets.errata import errata_sheet
    from derive.report.sheets.lectures import lecture_sheet, topic_sheet

    known: dict[str, Callable[[bool], str]] = {name.lower(): partial(lecture_sheet, name) for name in LECTURES}
    known |= {ERRATA: errata_sheet, **{name: partial(topic_sheet, topic) for name, topic in TOPICS.items()}}
    sheets, files, entries = {}, dict[str, str](), dict[str, Result]()
    for name in names:
        if (card or (name.lower() not in known and not os.path.isfile(name))) and (found := entries_named(name)):
            entries |= {entry.name: entry for entry in found}
        elif card:
            raise click.UsageError(f"{name}: a card is made of the library's results{nearest_entries(name)}")
        elif name.lower() in known:
            sheets[name.lower()] = _Sheet(name.lower(), partial(_encoded, known[name.lower()]))
        elif os.path.isfile(name):
            stem = f"{Path(name).stem}-sheet"
            if not os.path.samefile(files.setdefault(stem, name), name):
                raise click.UsageError(f"{files[stem]} and {name} would both be written to {stem}.tex")
            sheets[stem] = _document_sheet(stem, name)
        elif os.path.isdir(name):
            raise click.UsageError(f"{name} is a folder: name a document in it, or give it to -o")
        else:
            raise click.UsageError(f"{name}: no such file, topic or result{nearest_entries(name, known)}")
    if entries:
        stem = (next(iter(entries)) if len(entries) == 1 else "results") + "-card" * card
        write = partial(formula_card if card else entries_sheet, list(entries.values()))
        sheets[stem] = _Sheet(stem, partial(_encoded, write))
    return list(sheets.values())


def _encoded(write: Callable[[bool], str], exercise: bool) -> bytes:
    return write(exercise).encode()


def _document_sheet(stem: str, name: str) -> _Sheet:
    """A worked copy of a document that has questions, and for any other its derivations and mistakes."""
    from derive.derivation.questions import questions_in
    from derive.documents import DocumentError, read_file
    from derive.settings import SettingsError, SettingsFinder

    with suppress(DocumentError, SettingsError):  # which the checker then reports
        settings = SettingsFinder().for_file(name)
        document = read_file(name, preambles=settings.preamble)
        if questions := list(questions_in(document, settings.directives)):
            return _Sheet(stem, partial(_worked_copy, name, questions), Path(name))
    return _Sheet(stem, partial(_encoded, partial(_notes_sheet, name)))


def _worked_copy(name: str, questions: list[Question], exercise: bool) -> bytes:
    from derive.cli.fixing import FixError, Splice, edited
    from derive.documents.files import Format, format_of
    from derive.report.sheets.inlining import set_in_included
    from derive.report.sheets.solutions import SIGNATURE, sources_of, worked_copy

    if format_of(name) in (Format.RST, Format.MDX, None):
        raise click.ClickException(f"{name}: “= ?” is worked out in LaTeX, Markdown, Quarto and notebooks only")
    document = questions[0].document
    copy = worked_copy(document, questions, format_of(name) is Format.LATEX, exercise)
    for source in (sources := sources_of(document)):
        if source.path == name:
            set_in_included(copy, source, sources)
    if included := dict.fromkeys(source.path for source in copy.splices if source.path != name):
        message = f"{name}: “= ?” in an included file is left as it is; name it too: {', '.join(included)}"
        if not any(SIGNATURE in new for source, own in copy.splices.items() if source.path == name for *_, new in own):
            raise click.ClickException(message)
        say(message)
    for failure in copy.failures:
        say(failure)
    changes = [
        (source.cell, source.text, [Splice(*each) for each in own])
        for source, own in copy.splices.items()
        if source.path == name
    ]
    try:
        return edited(name, changes)
    except FixError as error:
        raise click.ClickException(f"{name}: {error}") from None


def _notes_sheet(name: str, exercise: bool) -> str:
    from derive.cli.inputs import Gatherer
    from derive.engine.cache import Cache
    from derive.engine.pool import Pool
    from derive.engine.run import run
    from derive.report.headings import headings_by_path
    from derive.report.sheets.notes import notes_sheet
    from derive.settings import SettingsError

    gatherer = Gatherer((), ())
    try:
        gatherer.add_path(name)
    except SettingsError as error:
        raise click.ClickException(str(error)) from None
    # NumPy is loaded by now, and its threads make a fork unsafe.
    with closing(Pool(fork=False)) as pool, closing(ProgressBar()) as progress:
        outcome = run([given._replace(explained=True) for given in gatherer.inputs], pool, Cache(), False, progress)
    if errors := gatherer.notes + gatherer.errors + outcome.errors + mistyped_directives(outcome.reports):
        raise click.ClickException(errors[0])
    headings = headings_by_path(given.read() for given in gatherer.inputs)
    return notes_sheet(os.path.basename(name), outcome.reports, headings, exercise)


def _refuse_to_replace(path: Path) -> None:
    from derive.report.sheets.page import FIRST_LINE
    from derive.report.sheets.solutions import SIGNATURE

    text = path.read_bytes() if path.is_file() else b""
    if text and not text.startswith(FIRST_LINE.encode()) and SIGNATURE.encode() not in text:
        raise click.ClickException(
            f"{path} is not a sheet of ours, so it was left alone: choose another folder with -o"
        )


def _save(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    click.echo(visible(str(path)))
