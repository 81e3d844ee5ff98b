"""The local engine: its networks, and the rules that make a draft of what they say."""
