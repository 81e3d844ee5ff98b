"""Model files and running them, without PyTorch."""
