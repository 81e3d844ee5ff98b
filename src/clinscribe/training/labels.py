"""What the tasks' training labels have in common."""

UNKNOWN = -100  # a label that no loss counts
