"""The analysis plots, for the browser, notebooks and picture files."""
