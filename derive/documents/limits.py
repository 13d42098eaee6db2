"""The limits of reading. Each is far above real use, and `docs/reading.md` states them."""

FILE_BYTES = 10_000_000
NOTEBOOK_BYTES = 100_000_000  # most of a notebook is the pictures in its outputs
FORMULA_TOKENS = 20_000
BRACE_DEPTH = 100
EXPANSION_TOKENS = 100_000  # what the macros of one formula may read and write
INPUT_DEPTH = 30
REREAD_CHARACTERS = 5_000_000  # of files that one document includes more than once
BLOCK_DEPTH = 100  # of lists, quotations and directives within one another
