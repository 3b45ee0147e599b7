"""What links are good for: a dictionary, labels carried across, and a score for each pair."""
