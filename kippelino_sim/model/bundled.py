"""Where the shipped meshes and scenarios are."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent.parent
# A wheel carries the two folders inside the package; a checkout has them beside it.
_ROOT = _PACKAGE / "_bundled" if (_PACKAGE / "_bundled").is_dir() else _PACKAGE.parent

MESHES = _ROOT / "meshes"
SCENARIOS = _ROOT / "scenarios"
