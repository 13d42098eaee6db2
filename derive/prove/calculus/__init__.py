"""Derivatives, integrals, series, limits and expectations of normal forms."""
