"""The model back ends. Each imports its library only when it is used."""
