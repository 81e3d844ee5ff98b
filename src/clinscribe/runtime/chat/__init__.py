"""Asking an OpenAI-compatible server, and finding what it quotes."""
