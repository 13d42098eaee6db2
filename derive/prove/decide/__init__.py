"""Inequalities and linear equations."""
