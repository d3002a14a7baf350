"""Is this graph curved beyond what its degrees explain?"""
