"""A study as a static folder or one archive: its format, and how its files are fetched safely."""
