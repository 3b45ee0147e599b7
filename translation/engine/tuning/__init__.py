"""Tuning the feature weights of any model to BLEU, on n-best lists."""
