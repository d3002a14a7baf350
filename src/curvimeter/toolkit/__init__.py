"""What analyses share: their declarations, common parameters, commands' folders and results."""
