"""The macros in YAML: a page's front matter, and the configuration of Quarto, R Markdown, MyST and others."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING

from derive.documents.builder import Builder
from derive.documents.characters import printable
from derive.documents.files import Format, ending, load
from derive.documents.model import DocumentError, Source
from derive.documents.projects import locate
from derive.documents.sites.macros import define_from_options, define_from_script, define_table, entries

if TYPE_CHECKING:
    from derive.documents.projects import Project

_HEADER_TEXTS = ("header-includes", "include-before", "preamble")
_HEADER_FILES = ("include-in-header", "include-before-body", "in_header", "before_body", "extra_javascript")
_MORE_METADATA = ("metadata-files", "metadata-file", "extends", "extend")
_LATEX_ENDINGS = (".tex", ".sty", ".txt", ".ltx")


def parse_yaml(text: str, builder: Builder, start: int) -> object:
    """The data, with every scalar as a string and no tag obeyed. Faulty YAML gets a notice, and gives None."""
    import yaml

    try:
        return yaml.load(printable(text), yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        cause, place = error.problem, error.problem_mark.index if error.problem_mark else 0
    except (yaml.YAMLError, RecursionError, ValueError):
        cause, place = "it has a control character, or is nested too deeply", 0
    builder.notice(f"the macros here can't be read, as the YAML is not valid: {cause}", start + place)
    return None


def parse_toml(text: str, builder: Builder, start: int) -> object:
    import tomllib

    try:
        return tomllib.loads(text.removeprefix("\ufeff"))
    except (ValueError, RecursionError) as error:
        builder.notice(f"the macros here can't be read, as the TOML is not valid: {error}", start)
        return None


def define_from_metadata(data: object, builder: Builder, project: Project, start: int) -> None:
    """Carry out the definitions that some metadata holds or names. Its files are relative to the builder's source."""
    definitions, here = builder.expander.definitions, os.path.dirname(builder.source.path)
    pages = next(_strings(data, "docs_dir"), "docs")  # of MkDocs
    folders = [here, os.path.join(here, pages), project.conventions.root or here]
    for key, value in entries(data):
        if key in _HEADER_TEXTS:
            read_header("\n".join(_strings(value)), Format.MDX, builder, project)
        elif key in _HEADER_FILES or key in _MORE_METADATA:
            for text in _strings(value, "text"):
                read_header(text, Format.MDX, builder, project)
            for name in _strings(value, "", "file", "path"):
                path = locate(name.lstrip("/"), folders, ("",))
                if path:
                    read_header_file(path, builder, project)
                elif "//" not in name and ending(name) in _LATEX_ENDINGS:
                    builder.notice(f"the input file {name} was not found", start)
        elif key == "math":  # MyST's table
            define_table(
                {k: v for k, v in value.items() if k.startswith("\\")} if isinstance(value, dict) else None, definitions
            )
        elif key == "extra_dependencies":
            packages = ",".join(value if isinstance(value, dict) else _strings(value))
            read_header(f"\\usepackage{{{packages}}}", Format.LATEX, builder, project)
    define_from_options(data, definitions)


def _strings(value: object, *keys: str) -> Iterator[str]:
    """The strings of a value or of a list. A mapping gives those under `keys`; the key "" is for bare ones."""
    for entry in value if isinstance(value, list) else [value]:
        if isinstance(entry, dict):
            yield from (entry[key] for key in keys if isinstance(entry.get(key), str))
        elif isinstance(entry, str) and (not keys or "" in keys):
            yield entry


def read_header(text: str, form: Format, builder: Builder, project: Project) -> None:
    """Carry out the definitions in a text that the builder's source holds."""
    scratch = Builder(Source(builder.source.path, text), [], builder.expander)
    builder.expander.allow_for(len(text))
    project.read_part(scratch, form, 0, len(text))


def read_header_file(path: str, builder: Builder, project: Project) -> None:
    """Carry out the definitions in a file of LaTeX, HTML, Markdown, JavaScript or YAML."""
    if (real := os.path.realpath(path)) in project.headers:
        return
    project.headers.add(real)
    try:
        source = Source(path, load(path))
    except DocumentError as error:
        builder.notice(f"an input file can't be read: {error}", 0)
        return
    own = Builder(source, builder.items, builder.expander)
    if ending(path) in (".js", ".mjs", ".ts", ".mts", ".json"):
        define_from_script(source.text, builder.expander.definitions, own, 0)
    elif ending(path) in (".yml", ".yaml"):
        define_from_metadata(parse_yaml(source.text, own, 0), own, project, 0)
    else:
        read_header(source.text, Format.LATEX if ending(path) in _LATEX_ENDINGS else Format.MDX, own, project)
