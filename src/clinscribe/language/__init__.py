"""Words, spoken numbers, units and times."""
