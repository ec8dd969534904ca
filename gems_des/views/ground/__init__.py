"""The map: terrain, units, links and messages at the playhead."""
