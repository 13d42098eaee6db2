"""Text made harmless for a page, and formulas measured and broken into rows."""
