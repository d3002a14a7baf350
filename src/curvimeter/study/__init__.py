"""A whole study: all the analyses' parameters together, its reports, and `load_study`."""
