"""Are these vectors flat or curved, and in how many dimensions?"""
