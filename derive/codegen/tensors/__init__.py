"""Formulas in index notation, where a trace, a transpose and a sum over samples are all one kind of product."""
