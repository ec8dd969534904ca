"""Typed, validated, immutable settings, and the YAML that they are read from."""
