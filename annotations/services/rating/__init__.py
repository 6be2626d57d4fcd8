"""Raters, their holds and their answers."""
