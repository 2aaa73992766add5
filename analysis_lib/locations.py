"""Where the workflow, the templates and the example are, in a wheel or in a checkout."""

from pathlib import Path

LIBRARY = Path(__file__).parent
IS_CHECKOUT = not (LIBRARY / "bundle").is_dir()
BUNDLE = LIBRARY.parent if IS_CHECKOUT else LIBRARY / "bundle"
