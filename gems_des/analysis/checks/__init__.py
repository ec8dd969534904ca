"""Warnings about a scenario that is valid, but cannot do what its author meant."""
