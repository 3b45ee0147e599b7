"""Parallel text in the forms that people have it."""
