"""Are these predictions calibrated?"""
