"""The elevation grid, its generator and its readers."""
