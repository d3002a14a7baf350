"""Private: sources, tokens and co-occurrence counts."""
