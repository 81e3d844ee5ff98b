"""Typed spans in English and Vietnamese speech."""
