"""Where to put relays, and at what frequency and power."""
