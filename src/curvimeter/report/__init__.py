"""The page, its style, and the phrases that sections share. It names no analysis."""
