"""The `mindlog` command: the only part that prints."""
