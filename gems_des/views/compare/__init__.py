"""Two runs on one playhead, and the what-if that makes the second."""
