"""Small edits to the words of a relation, and the search for one that makes it hold."""
