"""Studies on a server, and the files of a report."""
