"""Experiments on forks of an agent."""
