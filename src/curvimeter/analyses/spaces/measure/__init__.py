"""Plain functions on objects in memory."""
