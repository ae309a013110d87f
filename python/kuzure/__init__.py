"""Physics for things that stand, fall and un-fall.

Units are metres, kilograms, seconds and radians, and y is up. Importing this package registers the
environments `Kuzure/Tower-v0`, `Kuzure/Bridge-v0` and `Kuzure/Shelter-v0` with Gymnasium.
"""

from . import _native
from ._animation import Animation, Assembly, assemble
from ._check import CheckResult, check, check_batch
from ._materials import Material
from ._model import Model, read
from ._shapes import Box, Capsule, Cylinder, HeightField, Hull, Mesh, Sphere
from ._structure import Structure, Update
from ._world import Contacts, Event, Hits, World
from .envs import BuildEnv, BuildVectorEnv, StructuralPenalty

__version__ = _native.VERSION

__all__ = [
    "Animation",
    "Assembly",
    "Box",
    "BuildEnv",
    "BuildVectorEnv",
    "Capsule",
    "CheckResult",
    "Contacts",
    "Cylinder",
    "Event",
    "HeightField",
    "Hits",
    "Hull",
    "Material",
    "Mesh",
    "Model",
    "Sphere",
    "StructuralPenalty",
    "Structure",
    "Update",
    "World",
    "assemble",
    "check",
    "check_batch",
    "read",
]
