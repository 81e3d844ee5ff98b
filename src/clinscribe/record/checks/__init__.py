"""Whether the speech bears a statement out. All but `splicing` serve both engines."""
