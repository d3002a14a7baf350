"""The published heads, which learn a metric on top of a model: is that metric flat or curved?"""
