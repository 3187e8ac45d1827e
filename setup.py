"""Compiles the Cython modules and generates the protobuf code. Neither is kept in git, so neither can go stale."""

import os
import shutil
import sys
from importlib.resources import files
from pathlib import Path

from Cython.Build import cythonize
from grpc_tools import protoc
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.command.build_py import build_py

FOLDERS = {
    "engine": "engine",
    "ai": "ai",
    "v1": "proto/cardtable/v1",
    "wire": "proto/cardtable/wire",
    "service": "service",
    "client": "clients/python",
    "web": "clients/web",
    "tools": "tools",
}
PACKAGES = {
    ".".join(("cardtable", name, *init.parent.relative_to(folder).parts)): str(init.parent)
    for name, folder in FOLDERS.items()
    for init in sorted(Path(folder).rglob("__init__.py"))
}
LINKS = Path("build/links")
GENERATED = Path("build/generated")


def link_packages() -> None:
    """Lay the folders out as they are imported, which is how Cython, protoc and mypy look for them."""
    (LINKS / "cardtable").mkdir(parents=True, exist_ok=True)
    for name, folder in FOLDERS.items():
        link = LINKS / "cardtable" / name
        if not link.is_symlink():
            shutil.rmtree(link, ignore_errors=True)
            link.symlink_to(Path("../../..", folder))


def generate_protobuf_code() -> None:
    os.environ["PATH"] += os.pathsep + str(Path(sys.executable).parent)  # where the mypy plugins are
    common = ["protoc", f"-I{LINKS}", f"-I{files('grpc_tools') / '_proto'}"]
    GENERATED.mkdir(exist_ok=True)
    for package, folder in PACKAGES.items():
        for proto in Path(folder).glob("*.proto"):
            outputs = [f"--python_out={GENERATED}", f"--mypy_out=quiet:{GENERATED}"]
            if "\nservice " in proto.read_text(encoding="utf-8"):
                outputs += [f"--grpc_python_out={GENERATED}", f"--mypy_grpc_out=quiet:{GENERATED}"]
            if protoc.main([*common, *outputs, f"{package.replace('.', '/')}/{proto.name}"]):
                raise SystemExit(f"protoc could not compile {proto}")
    for file in GENERATED.rglob("*.py*"):  # moved into place whole, since a running program may be importing it
        file.replace(LINKS / file.relative_to(GENERATED))


def extensions() -> list[Extension]:
    # Without fused multiply-adds, a seeded search takes the same path on every processor.
    flags = ["-ffp-contract=off", "-fno-math-errno", "-fno-strict-aliasing"]
    if "-O" not in os.environ.get("CFLAGS", ""):
        flags += ["-O3", "-g0"]
    found = [
        Extension(
            f"{package}.{source.stem}",
            [str(source)],
            include_dirs=[str(LINKS)],
            depends=[str(header) for header in source.parents[-2].rglob("*.h")],
            extra_compile_args=flags,
        )
        for package, folder in PACKAGES.items()
        for source in sorted(Path(folder).glob("*.pyx"))
    ]
    if not found:
        raise SystemExit("there are no .pyx files here, and cardtable has no pure-Python fallback")
    return found


class BuildPy(build_py):
    def run(self) -> None:
        link_packages()
        generate_protobuf_code()
        super().run()


class BuildExt(build_ext):
    def run(self) -> None:
        link_packages()
        directives = {"language_level": 3, "cdivision": True, "auto_pickle": False}
        translated = cythonize(
            self.extensions, build_dir="build/cython", include_path=[str(LINKS)], compiler_directives=directives
        )
        for extension, result in zip(self.extensions, translated, strict=True):
            extension.sources = result.sources
        self.parallel = os.cpu_count()
        if self.inplace:  # keep what is compiled, so that only what changes is compiled again
            self.build_lib, self.build_temp = "build/inplace", "build/objects"
        super().run()


setup(
    packages=list(PACKAGES),
    package_dir={f"cardtable.{name}": folder for name, folder in FOLDERS.items()},
    package_data={
        "": [
            *("py.typed", "*.pyi", "*.proto", "scripts/*.lua", "*.weights", "ratings.json", "static/*", "static/*/*"),
            *("*.pyx", "*.pxd", "*.h"),  # ai/edition.py reads them
        ]
    },
    include_package_data=False,
    ext_modules=extensions(),
    cmdclass={"build_py": BuildPy, "build_ext": BuildExt},
)
