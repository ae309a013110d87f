"""Physics for things that stand, fall and un-fall.

Units are metres, kilograms, seconds and radians, and y is up. Importing this package registers the
environments `Kuzure/Tower-v1`, `Kuzure/Bridge-v1` and `Kuzure/Shelter-v1` with Gymnasium, and their
version 0.
"""

from . import _native
from ._animation import Animation, Assembly, assemble
from ._character import Character
from ._check import Bonds, CheckReport, Sensitivities, check, check_batch
from ._debris import BlockMesh, Blocks, Checkpoint, Debris, DebrisUpdate
from ._diffusion import Diffusion
from ._materials import Material
from ._model import Model, read
from ._queries import Filter, Hits, Penetrations
from ._render import Look
from ._repair import Change, RepairReport, repair
from ._reports import Contacts, DebugLines, Event, Impulses, Joints, Profile
from ._shapes import Box, Capsule, Compound, Cylinder, HeightField, Hull, Mesh, Part, Sphere
from ._structure import AttachedBlock, BlockKind, Structure, StructureUpdate
from ._world import World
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
    "AttachedBlock",
    "BlockKind",
    "BlockMesh",
    "Blocks",
    "Bonds",
    "Box",
    "BuildEnv",
    "BuildVectorEnv",
    "Capsule",
    "Change",
    "Character",
    "CheckReport",
    "Checkpoint",
    "Compound",
    "ConstructionEnv",
    "ConstructionVectorEnv",
    "Contacts",
    "Cylinder",
    "Debris",
    "DebrisUpdate",
    "DebugLines",
    "Diffusion",
    "Event",
    "Filter",
    "HeightField",
    "Hits",
    "Hull",
    "Impulses",
    "Joints",
    "Material",
    "Mesh",
    "Look",
    "Model",
    "Part",
    "Penetrations",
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
