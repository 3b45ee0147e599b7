"""The GIZA++ chain: IBM models 1 and 2, the HMM with word classes, and IBM model 4."""
