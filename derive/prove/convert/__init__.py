"""From terms to normal forms, with a check that each part is defined."""
