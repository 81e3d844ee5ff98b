"""The LLM engine: what it asks, and how each proposal is checked."""
