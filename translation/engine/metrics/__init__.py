"""Automatic scores of translations, and tests of their differences. Only TER needs numba."""
