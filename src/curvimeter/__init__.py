"""Measure the curvature of token graphs and of a language model's uncertainty space.

The names in `__all__` are the public interface. Every submodule is private.
"""

import lazy_loader as _lazy_loader

__version__ = "0.3.0"

# `__init__.pyi` lists the names. Each is imported on first use, so graph work never loads torch.
__getattr__, __dir__, __all__ = _lazy_loader.attach_stub(__name__, __file__)
