"""Paying raters, and running a study on Prolific."""
