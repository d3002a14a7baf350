"""Words, figures and the template, which are made when results are shown."""
