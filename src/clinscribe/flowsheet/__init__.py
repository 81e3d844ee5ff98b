"""A nurse's dictation, charted on a hospital's own flowsheet."""
