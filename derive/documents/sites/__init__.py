"""The macros that a site keeps for its pages. Every configuration is read as data, and none is run."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

from derive.documents import disk
from derive.documents.builder import Builder, outlasts_text
from derive.documents.expansion import Expander
from derive.documents.files import Format, ending, load
from derive.documents.macros import Origin
from derive.documents.model import Document, DocumentError, Item, Source
from derive.documents.packages import fallbacks
from derive.documents.projects import Conventions, Project, locate
from derive.documents.scope import Definitions
from derive.documents.sites.macros import TABLE, define_from_options, define_table, entries
from derive.documents.sites.metadata import define_from_metadata, parse_toml, parse_yaml, read_header, read_header_file

_LEVELS_UP = 8
_MOST_THEME_FILES = 200
_LARGEST_THEME_FILE = 200_000  # bytes; a larger one is a library

# The files that mark the root of a site, and those that also count in the folders below it.
_MARKDOWN_ROOTS = (
    *("conf.py", "_config.yml", "_config.yaml", "myst.yml", "mkdocs.yml", "mkdocs.yaml", "book.toml"),
    *("hugo.toml", "hugo.yaml", "docusaurus.config.js", "docusaurus.config.ts", "_quarto.yml", "_quarto.yaml"),
    *(".vitepress/config.js", ".vitepress/config.mjs", ".vitepress/config.ts", ".vitepress/config.mts"),
    *("astro.config.mjs", "astro.config.ts", "quartz.config.ts", "docusaurus.config.mjs"),
)
_CONFIGURATIONS = {
    Format.RST: (("conf.py", "_config.yml"), ()),
    Format.PANDOC: (
        ("_quarto.yml", "_quarto.yaml", "_output.yml", "_bookdown.yml", "_site.yml", "index.Rmd"),
        ("_metadata.yml",),
    ),
}
# `config.toml` is Hugo's older name, and `preamble.sty` is Obsidian's.
_OTHERWISE = (_MARKDOWN_ROOTS, ("_metadata.yml", "config.toml", ".vscode/settings.json", "preamble.sty"))
# Where themes keep the templates and scripts that set up MathJax or KaTeX.
_THEME_FOLDERS = (
    *("_layouts", "_includes", "layouts", "_templates", "overrides", "theme", "_static"),
    *("javascripts", "js", "assets/js", "static/js"),
)
_SETS_UP_MATHS = re.compile(r"\\(?:(?:re)?newcommand|g?def|DeclareMathOperator)\b|physics")
_OPENED = re.compile(r"""^[^#\n]*\b(?:open|Path)\(\s*["']([^"'\n]+)["']""", re.MULTILINE)
_HOLDS_SETTINGS = re.compile(
    r"(?i)math|latex|macros|include|_header|_body|javascript|preamble|metadata-file|extend|extra_"
)


@dataclass(frozen=True)
class Site:
    """What a page starts with."""

    definitions: Definitions
    conventions: Conventions
    notices: list[Item]


def site_of(path: str, form: Format) -> Site:
    """The site around a page. Its parts are the caller's to change."""
    site = _read_site((os.path.dirname(path), form))
    return replace(site, definitions=site.definitions.copy(), conventions=replace(site.conventions))


@disk.remembered
def _read_site(pages: tuple[str, Format]) -> Site:
    folder, form = pages
    roots, others = _CONFIGURATIONS.get(form, _OTHERWISE)
    folders = list(_folders_up(folder, roots))
    top = folders[-1]
    rooted = any(disk.is_file(os.path.join(top, name)) for name in roots)
    project = Project(Document(folder), Expander(fallbacks()), top, Conventions(top if rooted else None))
    for place in reversed(folders):
        for path in _theme_files(place):
            _read_theme_file(path, project)
        for name in (*roots, *others):
            if configuration := locate(name, [place], ("",)):
                _read_configuration(configuration, project)
    notices = list(filter(outlasts_text, project.document.items))
    return Site(project.expander.definitions, project.conventions, notices)


def _folders_up(folder: str, roots: tuple[str, ...]) -> Iterator[str]:
    """From a page's folder up to the root of its site, or else of its repository."""
    for _ in range(_LEVELS_UP + 1):
        yield folder
        parent = os.path.normpath(os.path.join(folder, os.pardir))
        marked = any(disk.exists(os.path.join(folder, name)) for name in (*roots, ".git"))
        if marked or os.path.abspath(parent) == os.path.abspath(folder):
            return
        folder = parent


def _theme_files(folder: str) -> Iterator[str]:
    installed = (os.path.join("themes", name, "layouts") for name in disk.names_in(os.path.join(folder, "themes")))
    for theme in (*_THEME_FOLDERS, *installed):
        yield from islice(_scripts_and_templates(os.path.join(folder, theme)), _MOST_THEME_FILES)


def _scripts_and_templates(folder: str) -> Iterator[str]:
    paths = [os.path.join(folder, name) for name in disk.names_in(folder)]
    yield from (path for path in paths if ending(path) in (".html", ".js", ".hbs") and not path.endswith(".min.js"))
    for path in paths:
        if os.path.isdir(path) and not os.path.islink(path):
            yield from _scripts_and_templates(path)


def _read_theme_file(path: str, project: Project) -> None:
    """Which template a page uses is not worked out, so a macro on which two of them differ stays unknown."""
    if not os.path.isfile(path) or os.path.getsize(path) > _LARGEST_THEME_FILE:
        return
    try:
        text = load(path)
    except DocumentError:
        return
    has_macros = TABLE.search(text) or _SETS_UP_MATHS.search(text)
    if not has_macros or (ending(path) == ".js" and not re.search("(?i)mathjax|katex", text)):
        return
    apart = Project(Document(path), Expander(fallbacks()), project.folder)
    read_header_file(path, Builder(Source(path, text), project.document.items, apart.expander), apart)
    definitions = project.expander.definitions
    definitions.in_doubt = True
    for name, macro in apart.expander.definitions.macros.items():
        if macro.origin is Origin.AUTHOR:
            definitions.define(name, macro)
        elif macro.origin is Origin.PACKAGE and not definitions.is_authored(name):
            definitions.macros[name] = macro
    definitions.in_doubt = False


def _read_configuration(path: str, project: Project) -> None:
    from derive.documents.sites.conf_py import apply_settings, parse_conf

    name = os.path.basename(path)
    project.conventions.myst |= name in ("conf.py", "myst.yml") or disk.is_file(
        os.path.join(project.folder, "_toc.yml")
    )
    try:
        source = Source(path, load(path))
    except DocumentError as error:
        Builder(Source(path, ""), project.document.items, project.expander).notice(str(error), 0)
        return
    builder = Builder(source, project.document.items, project.expander)
    if name == "index.Rmd":  # bookdown joins the chapters to it
        read_header(source.text, Format.PANDOC, builder, project)
    elif name == "conf.py":
        apply_settings(parse_conf(builder), builder, project)
        for opened in _OPENED.findall(source.text):
            if found := locate(opened, [os.path.dirname(path)], ("",)):
                _read_opened(found, builder, project)
    elif name != "preamble.sty" and not _HOLDS_SETTINGS.search(source.text):
        return
    elif ending(path) == ".toml":
        _read_toml(builder, project)
    elif ending(path) in (".yml", ".yaml"):
        data = parse_yaml(source.text, builder, 0)
        sphinx = data.get("sphinx") if isinstance(data, dict) else None  # Jupyter Book
        if isinstance(sphinx, dict):
            settings = sphinx.get("config")
            apply_settings(sphinx | (settings if isinstance(settings, dict) else {}), builder, project)
        else:
            define_from_metadata(data, builder, project, 0)
    else:
        read_header_file(path, builder, project)


def _read_opened(path: str, builder: Builder, project: Project) -> None:
    """A file that `conf.py` opens: LaTeX, or a table whose name says that it holds macros."""
    if ending(path) in (".sty", ".tex"):
        read_header_file(path, builder, project)
    elif ending(path) in (".json", ".yml", ".yaml") and "macro" in os.path.basename(path).lower():
        try:
            text = load(path).expandtabs()  # JSON is YAML, but for its tabs
        except DocumentError as error:
            builder.notice(f"an input file can't be read: {error}", 0)
            return
        table = parse_yaml(text, Builder(Source(path, text), builder.items, builder.expander), 0)
        define_table(table, project.expander.definitions)
        define_from_options(table, project.expander.definitions)


def _read_toml(builder: Builder, project: Project) -> None:
    """Hugo keeps a table of macros there, and mdBook the name of a file with a line `\\name:body` for each."""
    data = parse_toml(builder.source.text, builder, 0)
    define_from_metadata(data, builder, project, 0)
    for key, value in entries(data):
        if key == "macros" and isinstance(value, str) and (path := locate(value, [project.folder], ("",))):
            try:
                lines = (line.partition(":") for line in load(path).splitlines() if line.startswith("\\"))
                define_table({name.strip(): body for name, _, body in lines}, project.expander.definitions)
            except DocumentError as error:
                builder.notice(f"an input file can't be read: {error}", 0)
