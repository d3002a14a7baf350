"""Files of predictions. Names propose what their columns mean, and the data must confirm it."""
