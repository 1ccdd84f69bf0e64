"""The engine `fast`: a stepper for prisms and cylinders, compiled by numba, which is imported late.

Read `stepping`, `collision`, `contact_model` and `solver`, in that order. `playing` is the way in.
"""

from kippelino_sim.physics.fast.compiling import compile_once, is_available, is_compiled

__all__ = ["compile_once", "is_available", "is_compiled"]
