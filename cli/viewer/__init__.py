"""The web viewer and the one-file report. Both show what the API computes."""
