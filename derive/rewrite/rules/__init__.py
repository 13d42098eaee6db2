"""The rules, by subject. `order` says which is tried first."""
