"""Looking at links: comparisons, concordances and figures."""
