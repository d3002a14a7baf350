"""Private: model features, heads, training, calibration and probes."""
