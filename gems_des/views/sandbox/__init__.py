"""The sandbox: a scenario that is edited on its map, and missions that are played there."""
