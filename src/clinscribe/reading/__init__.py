"""A small module for each file format."""
