"""From terms to index notation."""
