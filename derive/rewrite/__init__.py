"""Named rules, each with its condition, and the search for the route that a teacher would take through them."""
