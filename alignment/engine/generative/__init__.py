"""What the aligners that are trained by EM share: the cell index, IBM model 1 and the HMM's trellis."""
