"""Whether the speech bears a statement out. Both engines use these."""
