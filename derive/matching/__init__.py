"""A relation to the result of the library that it states, or is one slip from. See docs/matching.md."""
