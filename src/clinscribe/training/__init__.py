"""The training loop, the networks and their export. Needs the `train` extra."""
