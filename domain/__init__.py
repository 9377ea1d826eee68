"""What the mind does next: pure functions of the log."""
