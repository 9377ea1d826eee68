"""What mindlog is compared with. Each module is imported only when it is needed."""
