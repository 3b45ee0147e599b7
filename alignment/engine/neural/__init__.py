"""The neural aligner: a pretrained multilingual encoder, HMMs over its similarities, and a classifier."""
