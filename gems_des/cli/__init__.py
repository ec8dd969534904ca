"""The `gems` command."""
