"""Integrals, series and expectations of functions of those values."""
