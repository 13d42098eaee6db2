"""Deciding that a normal form is zero, or has a sign."""
