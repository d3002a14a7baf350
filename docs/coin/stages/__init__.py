"""A module for each stage."""
