"""A run summed up for plots and summaries."""
