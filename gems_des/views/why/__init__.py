"""The Why page: explanations, fixes and relay plans."""
