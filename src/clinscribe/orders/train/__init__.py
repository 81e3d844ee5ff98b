"""Training text, and training. Only `trainer` needs PyTorch."""
