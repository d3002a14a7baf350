"""The measuring: plain functions on objects in memory, with no words and no jobs."""
