"""The library of standard results, as data: one TOML file a subject, in `subjects/`."""

from derive.results.entries import Result, Standing, Statement
from derive.results.loading import EntryError, library, results_in
from derive.results.search import search
