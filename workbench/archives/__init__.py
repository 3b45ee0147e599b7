"""Backups and project exports: a zip of one SQLite database and the results' folders.

A database, rather than a dump, so that the migrations which upgrade a server also upgrade its archives.
"""
