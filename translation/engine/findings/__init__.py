"""What each system did with each source word, told from links between the source and its translations."""
