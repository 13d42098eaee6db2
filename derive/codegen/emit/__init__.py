"""From index notation to the text of a Python module."""
