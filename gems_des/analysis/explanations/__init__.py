"""Why a link, a detection or a message is as it is, and what would change it."""
