"""Whole experiments: a plan of steps, and the report of their results."""
