"""A gold set as one zip file that is ready to publish, and that file as a gold set again."""
