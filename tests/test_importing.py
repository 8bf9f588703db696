"""The short way to bytecode gives what Python's own would, or leaves the module to it."""

import os
import py_compile
from importlib.machinery import PathFinder
from importlib.util import module_from_spec
from pathlib import Path

import pytest

from shaderlint.importing import OwnModules

NAME = "shaderlint.sample"


@pytest.fixture
def source(tmp_path):
    path = tmp_path / "sample.py"
    path.write_text("VALUE = 1\n")
    return path


def compiled(source, mode=py_compile.PycInvalidationMode.TIMESTAMP):
    return Path(py_compile.compile(str(source), invalidation_mode=mode))


def found(source, name=NAME):
    return OwnModules().find_spec(name, [str(source.parent)])


@pytest.mark.parametrize("kept_apart", [False, True])
def test_a_module_is_the_one_that_python_would_load(source, monkeypatch, kept_apart):
    monkeypatch.setattr("sys.pycache_prefix", str(source.parent / "apart") if kept_apart else None)
    compiled(source)

    def loaded(spec):
        module = module_from_spec(spec)
        spec.loader.exec_module(module)
        text = spec.loader.get_source(NAME)
        return module.VALUE, module.__file__, module.__package__, spec.cached, text

    assert loaded(found(source)) == loaded(PathFinder.find_spec(NAME, [str(source.parent)]))


def test_other_packages_are_left_to_python(source):
    compiled(source)
    assert found(source, "shaderlint_plugin.sample") is None


@pytest.mark.parametrize("fault", ["longer", "newer", "cut", "absent", "hashed", "no source"])
def test_bytecode_that_may_not_match_is_left_to_python(source, fault):
    bytecode, before = compiled(source), source.stat()
    assert found(source) is not None
    if fault == "longer":
        source.write_text("VALUE = 22\n")
        os.utime(source, ns=(before.st_atime_ns, before.st_mtime_ns))
    elif fault == "newer":
        os.utime(source, (before.st_atime, before.st_mtime + 2))
    elif fault == "cut":
        bytecode.write_bytes(bytecode.read_bytes()[:30])
    elif fault == "hashed":
        compiled(source, py_compile.PycInvalidationMode.CHECKED_HASH)
    else:
        (bytecode if fault == "absent" else source).unlink()
    assert found(source) is None
