"""Which space fits my data: Euclidean, hyperbolic or spherical?"""
