"""Where the workflow and the templates are, in a wheel or in a checkout, and where caches go."""

import os
import tempfile
from pathlib import Path

LIBRARY = Path(__file__).parent
IS_CHECKOUT = not (LIBRARY / "bundle").is_dir()
BUNDLE = LIBRARY.parent if IS_CHECKOUT else LIBRARY / "bundle"


def private_folder() -> Path:
    """Return a temporary folder that no one else can write in, since what it holds gets run."""
    user = os.getuid() if hasattr(os, "getuid") else ""  # on Windows each user has their own
    folder = Path(tempfile.gettempdir(), f"typologia-kernels{user}")
    folder.mkdir(0o700, exist_ok=True)
    if user != "" and ((status := folder.lstat()).st_uid != user or status.st_mode & 0o077):
        raise PermissionError(f"{folder} is not private")
    return folder
