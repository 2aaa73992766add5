"""Cluster typologies of state sequences and survey tables.

Frames or arrays go in; labels come out from 0, one per input row, on the frame's index. Weights
are sampling weights unless `weight_type` says otherwise. `__init__.pyi` lists the names.
"""

from inspect import isfunction
from typing import Any

import lazy_loader

# Each name is imported on first use, since every job of the workflow pays for its imports.
_load, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> Any:
    if isfunction(found := _load(name)):
        from analysis_lib.data.boundary import public

        globals()[name] = found = public(found)
        found.__module__ = __name__  # where pickle looks for it, to send it to another process
    return found
