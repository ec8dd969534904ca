"""Teaching a class: its roles and their links, following a replay, and live exercises."""
