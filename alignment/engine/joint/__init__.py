"""The joint aligner: two HMMs trained to agree, on words and their stems."""
