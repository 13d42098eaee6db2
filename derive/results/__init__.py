"""The library of standard results, as data: one TOML file a subject, in `subjects/`."""

from derive.results.built_in import library
from derive.results.entries import Result, Standing, Statement
from derive.results.loading import EntryError, results_in
from derive.results.search import search
