"""Measure the curvature of token graphs and of a language model's uncertainty space.

The names in `__all__` are the public interface. Every submodule is private.
"""

from importlib import import_module as _import_module
from typing import Any as _Any

__version__ = "0.3.0"

# Resolved on first use, so that graph work never pays for importing torch.
_HOMES = {
    "InputError": "errors",
    "edge_curvature": "geometry.graph.api",
    "graph_controls": "geometry.graph.api",
    "ricci_communities": "geometry.graph.api",
    "ricci_flow": "geometry.graph.api",
    "ollivier_ricci": "geometry.graph.api",
    "christoffel_symbols": "geometry.riemann.curvature",
    "ricci_tensor": "geometry.riemann.curvature",
    "riemann_tensor": "geometry.riemann.curvature",
    "scalar_curvature": "geometry.riemann.curvature",
    "sectional_curvature": "geometry.riemann.curvature",
    "softmax_curvature": "geometry.riemann.softmax.api",
    "geodesic": "geometry.riemann.geodesics",
    "vector_geometry": "studies.representations.api",
    "calibration_report": "stats.reliability",
    "expected_calibration_error": "stats.calibration",
    "load_scorer": "models.heads.scorer",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> _Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(_import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted(__all__)
