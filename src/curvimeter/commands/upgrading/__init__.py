"""`curvimeter upgrade`. What is known of earlier releases is here, or in a stage's `changes`."""
