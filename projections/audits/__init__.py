"""The audits: queries that turn a history into findings."""
