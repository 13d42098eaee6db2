"""Fixes for what is known to be wrong, and how certain each is."""
