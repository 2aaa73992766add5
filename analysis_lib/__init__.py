"""Cluster typologies of state sequences and survey tables.

Frames or arrays go in; labels come out from 0, one per input row, on the frame's index. Weights
are sampling weights unless `weight_type` says otherwise. `__init__.pyi` lists the names.
"""

from functools import cache
from typing import Any


@cache
def _loader() -> Any:
    """Import nothing until it is used, since every job of the workflow pays for its imports."""
    import lazy_loader

    return lazy_loader.attach_stub(__name__, __file__)


def __dir__() -> list[str]:
    return _loader()[1]()


def __getattr__(name: str) -> Any:
    from inspect import isfunction

    if name == "__all__":
        return __dir__()
    if isfunction(found := _loader()[0](name)):
        from analysis_lib.data.boundary import public

        globals()[name] = found = public(found)
        found.__module__ = __name__  # where pickle looks for it, to send it to another process
    return found
