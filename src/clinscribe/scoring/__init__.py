"""Overlap counts and intervals that every task's scorer shares."""
