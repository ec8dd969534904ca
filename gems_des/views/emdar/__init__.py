"""The EMDAR operator's console."""
