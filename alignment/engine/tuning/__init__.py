"""Tuning an aligner to any objective."""
