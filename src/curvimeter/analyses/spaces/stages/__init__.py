"""A module for each stage. Those that begin with an underscore are shared by several."""
