"""The names of the symmetrisation heuristics, apart from their kernel so that forms need no numba."""

HEURISTICS = ("intersection", "union", "grow-diag", "grow-diag-final", "grow-diag-final-and")
DEFAULT_HEURISTIC = "grow-diag-final-and"
