"""The two-pass discriminative aligner of Lambert et al. (2009)."""
