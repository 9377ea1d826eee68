"""Stores, models, and the runner that carries out what the domain decides."""
