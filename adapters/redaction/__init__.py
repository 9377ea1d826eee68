"""Writing a store anew, with some text masked."""
