"""The program, and a file for each command that looks after a study."""
