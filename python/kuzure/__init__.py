"""Physics for things that stand, fall and un-fall.

Units are metres, kilograms, seconds and radians, and y is up. Importing this package registers the
environments `Kuzure/Tower-v1`, `Kuzure/Bridge-v1` and `Kuzure/Shelter-v1` with Gymnasium, and their
version 0.
"""

from . import _native
from ._animation import Animation, Assembly, assemble
from ._check import Bonds, CheckReport, Sensitivities, check, check_batch
from ._diffusion import Diffusion
from ._materials import Material
from ._model import Model, read
from ._repair import Change, RepairReport, repair
from ._shapes import Box, Capsule, Cylinder, HeightField, Hull, Mesh, Sphere
from ._structure import Structure, StructureUpdate
from ._world import Contacts, Event, Hits, Profile, World
from .envs import (
    BuildEnv,
    BuildVectorEnv,
    ConstructionEnv,
    ConstructionVectorEnv,
    Plan,
    StructuralPenalty,
)

__version__ = _native.VERSION

__all__ = [
    "Animation",
    "Assembly",
    "Bonds",
    "Box",
    "BuildEnv",
    "BuildVectorEnv",
    "Capsule",
    "Change",
    "CheckReport",
    "ConstructionEnv",
    "ConstructionVectorEnv",
    "Contacts",
    "Cylinder",
    "Diffusion",
    "Event",
    "HeightField",
    "Hits",
    "Hull",
    "Material",
    "Mesh",
    "Model",
    "Plan",
    "Profile",
    "RepairReport",
    "Sensitivities",
    "Sphere",
    "StructuralPenalty",
    "Structure",
    "StructureUpdate",
    "World",
    "assemble",
    "check",
    "check_batch",
    "read",
    "repair",
]

# Pickles name a class by its module, and only this one is public.
for _name in __all__:
    globals()[_name].__module__ = __name__
