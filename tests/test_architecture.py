"""Which libraries are imported where and when, and the public API. `.importlinter` has the layers."""

import ast
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import kippelino_sim

ROOT = Path(__file__).resolve().parent.parent
ONLY_IN = {
    "pybullet": ("physics/bullet.py",),
    "pyglet": ("render/gl.py", "render/context.py", "viewer/"),
    "numba": ("physics/fast/algebra.py", "physics/fast/compiling.py"),
    "mujoco": (),
    "gymnasium": ("env.py",),
    "pandas": (),
}


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def sources(package):
    return {path.relative_to(ROOT / package).as_posix(): path for path in (ROOT / package).rglob("*.py")}


@pytest.mark.parametrize("library", ONLY_IN)
def test_a_heavy_library_stays_in_its_place(library):
    for name, path in sources("kippelino_sim").items():
        if any(target.split(".")[0] == library for target in imports(path)):
            assert name.startswith(ONLY_IN[library]), name


def test_iceberg_needs_only_the_standard_library_and_a_decoder():
    used = {target.split(".")[0] for path in sources("iceberg").values() for target in imports(path)}
    assert used - sys.stdlib_module_names == {"iceberg", "charset_normalizer"}


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("from kippelino_sim.cli.main import make_app; make_app()", {"numpy", "pyglet", "matplotlib"}),
        ("import kippelino_sim", {"numpy"}),
        ("import iceberg.cli", {"charset_normalizer"}),
        ("import kippelino_sim.viewer.app, kippelino_sim.viewer.menu", {"kippelino_sim.physics", "pyglet"}),
        ("from kippelino_sim.files.towers import load_tower", {"pybullet", "highspy", "pyglet"}),
        (
            "import kippelino_sim as k; k.build_tower(k.load_deck('classic'))",
            {"pybullet", "highspy", "pyglet", "numba"},
        ),
    ],
)
def test_heavy_imports_are_late(code, unwanted):
    loaded = subprocess.check_output(
        [sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"], text=True
    )
    assert not unwanted & set(loaded.split())


def test_the_public_api_loads_and_is_documented():
    manual = (ROOT / "docs" / "python-api.md").read_text(encoding="utf-8")
    for name in kippelino_sim.__all__:
        assert callable(getattr(kippelino_sim, name))
        assert f"`{name}" in manual


def test_the_version_is_the_projects():
    assert (
        kippelino_sim.__version__
        == tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    )
