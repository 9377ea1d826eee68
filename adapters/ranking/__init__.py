"""Ranking memories, artifacts and anchors against a text."""
