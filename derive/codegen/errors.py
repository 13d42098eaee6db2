"""Why no function was made."""


class Unsupported(ValueError):
    """The formula has a value, but uses something that has no array code."""
