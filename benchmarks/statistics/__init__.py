"""Simulations and real files that put the statistics to the test."""
