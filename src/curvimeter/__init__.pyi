# The public interface, for editors and for the lazy imports of `__init__.py`.
from .analyses.corpus.api import compare_corpora as compare_corpora
from .analyses.corpus.api import corpus_geometry as corpus_geometry
from .analyses.corpus.api import sweep_corpus as sweep_corpus
from .analyses.graph.api import graph_geometry as graph_geometry
from .analyses.layers.api import layer_geometry as layer_geometry
from .analyses.reliability.api import calibration_report as calibration_report
from .analyses.reliability.api import compare_calibration as compare_calibration
from .analyses.spaces.api import compare_spaces as compare_spaces
from .analyses.spaces.api import fit_space as fit_space
from .analyses.uncertainty.api import compare_uncertainty as compare_uncertainty
from .analyses.uncertainty.api import uncertainty_geometry as uncertainty_geometry
from .analyses.vectors.api import vector_geometry as vector_geometry
from .errors import InputError as InputError
from .geometry.graph.api import edge_curvature as edge_curvature
from .geometry.graph.api import graph_controls as graph_controls
from .geometry.graph.api import ollivier_ricci as ollivier_ricci
from .geometry.graph.api import ricci_communities as ricci_communities
from .geometry.graph.api import ricci_flow as ricci_flow
from .geometry.riemann.curvature import christoffel_symbols as christoffel_symbols
from .geometry.riemann.curvature import ricci_tensor as ricci_tensor
from .geometry.riemann.curvature import riemann_tensor as riemann_tensor
from .geometry.riemann.curvature import scalar_curvature as scalar_curvature
from .geometry.riemann.curvature import sectional_curvature as sectional_curvature
from .geometry.riemann.geodesics import geodesic as geodesic
from .geometry.riemann.softmax.api import softmax_curvature as softmax_curvature
from .models.heads.scorer import load_scorer as load_scorer
from .stats.calibration import expected_calibration_error as expected_calibration_error
from .study.loading import load_study as load_study

__version__: str
