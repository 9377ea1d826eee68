"""Histories that were recorded elsewhere. A format is a module, listed in `formats.py`."""
