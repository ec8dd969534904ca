"""What a run recorded: its tables, its file and its metrics."""
