"""Questions asked of scenarios and replays."""
