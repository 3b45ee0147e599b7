"""What `import workbench` offers. It stands above all four packages, and nothing imports it."""
