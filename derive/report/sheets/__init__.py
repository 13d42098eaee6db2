"""Standalone LaTeX sheets: of the lectures' derivations, of their mistakes, and of a user's own notes."""
