"""Tuning the discriminative aligner's weights to any objective."""
