"""The choice between the frame model and the diffusion model."""

from dataclasses import dataclass

from . import _arguments as args


@dataclass(frozen=True, kw_only=True)
class Diffusion:
    """The diffusion model with chosen constants. The defaults are those of `model="diffusion"`."""

    rule: str = "push"
    """How energy moves: "push", "average" or "finite"."""
    k: float = 1.0
    """The energy that a block gains in a sweep."""
    max_g: float = 350.0
    """The `g` above which a block fails."""
    max_gap: float = 120.0
    """The `|g - m|` above which a block fails."""
    sweeps: int | None = None
    """Exactly how many sweeps to make, if not as many as it takes to converge."""

    def __post_init__(self) -> None:
        args.choice("rule", self.rule, ("push", "average", "finite"))
        for name in ("k", "max_g", "max_gap"):
            args.number(name, getattr(self, name), 1e-9, 1e12)
        if self.sweeps is not None:
            args.integer("sweeps", self.sweeps, 0, 10**9)


LoadModel = str | Diffusion


def constants(model: LoadModel) -> Diffusion | None:
    """Those of the diffusion model, or None for the frame model."""
    if isinstance(model, Diffusion):
        return model
    return None if args.choice("model", model, ("frame", "diffusion")) == "frame" else Diffusion()
