"""Exact numbers, balls, dual numbers and symbolic variates, and the operations on them."""
