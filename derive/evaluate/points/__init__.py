"""The values of the variables, and the environment in which a compiled term finds them."""
