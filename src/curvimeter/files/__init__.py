"""Private: reading users' tables and hub files, and writing results."""
