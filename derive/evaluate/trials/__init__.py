"""Which points to try, and how the two sides compare at one."""
