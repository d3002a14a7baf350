"""What `publish` and `pull` do."""
