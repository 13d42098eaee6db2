"""What scikit-learn expects beyond methods and attributes. It is imported only where the caller already uses it."""

from __future__ import annotations

import sys
from typing import Any

from numeric._types import Array, Axis

OUTPUTS = ("default", "pandas", "polars")


def exception(name: str, base: type[Exception]) -> Any:
    """scikit-learn's subclass of `base`. A program that has not imported it cannot be waiting for one."""
    return getattr(sys.modules.get("sklearn.exceptions"), name, base)


def global_output() -> str:
    """The choice of ``sklearn.set_config(transform_output=...)``."""
    sklearn = sys.modules.get("sklearn")
    return sklearn.get_config()["transform_output"] if sklearn else "default"


def table(output: str, values: Array, columns: Array, rows: Axis) -> Any:
    """The values as a data frame of that library."""
    if output == "pandas":
        import pandas  # type: ignore[import-untyped]

        return pandas.DataFrame(values, index=rows, columns=columns, copy=False)
    if output == "polars":
        import polars  # type: ignore[import-not-found, unused-ignore]

        return polars.DataFrame(values, schema=columns.tolist(), orient="row")
    raise ValueError(f"transform_output must be one of {OUTPUTS}, not {output!r}")
