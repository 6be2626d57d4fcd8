"""Adequa's own method: every short phrase of the premises is a candidate, and the safest bet wins."""
