"""Marks the target phrase of a claim or premise."""
