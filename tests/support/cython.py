"""Compiles a test's own Cython module against the package's declarations."""

import importlib.util
import os
import subprocess
import sys
import sysconfig
import tempfile
from functools import cache
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

from tests.support.tools import ROOT

LINKS = ROOT / "build" / "links"
CC = os.environ.get("CC", "cc")


def translate(source, folder):
    """Returns the command that compiles the result, but for its output."""
    c_file = Path(folder, f"{source.stem}.c")
    options = ["-3", "-X", "cdivision=True,auto_pickle=False", "-I", LINKS, "--module-name", source.stem]
    subprocess.run([sys.executable, "-m", "cython", *options, source, "-o", c_file], check=True)
    return [CC, "-shared", "-fPIC", "-fno-strict-aliasing", f"-I{LINKS}", f"-I{sysconfig.get_path('include')}", c_file]


@cache
def compiled(source):
    with tempfile.TemporaryDirectory() as folder:
        library = Path(folder, source.stem + EXTENSION_SUFFIXES[0])
        subprocess.run([*translate(source, folder), "-o", library], check=True)
        spec = importlib.util.spec_from_file_location(source.stem, library)
        module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
    return module
