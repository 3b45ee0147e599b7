"""Aligners trained by EM: the cell index, IBM model 1, the HMM, and the joint aligner."""
