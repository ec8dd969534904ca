"""The rules of missions and of the EMDAR drill."""
