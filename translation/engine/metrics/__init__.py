"""Automatic scores of translations. Nothing here needs numba."""
