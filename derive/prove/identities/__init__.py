"""Showing that a normal form is zero, by rules that are too costly for every product."""
