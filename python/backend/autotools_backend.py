"""pip's way into the build (PEP 517): the Autotools compile, and setuptools packs the wheel.

All of it happens in a temporary copy of the sources, so the checkout is only read.
"""

import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path
from typing import NoReturn

from setuptools import build_meta

# Named one by one, since a checkout may also hold data sets and environments.
SOURCE_FOLDERS = ["bench", "include", "man", "python", "src", "tests"]
SOURCE_FILES = ["configure.ac", "Makefile.am", "framepick.pc.in", "VERSION"]
AUTORECONF_FILES = ["configure", "Makefile.in", "aclocal.m4"]
METADATA_FILES = ["pyproject.toml", "README.md", "LICENSE", "NOTICE", "VERSION"]
# Left by a build in the source tree. make would take them for its own.
BUILD_PRODUCTS = shutil.ignore_patterns("*.o", "*.so", ".deps", ".dirstamp", "__pycache__")

Environment = dict[str, str]


class UnsupportedOperation(Exception):
    """PEP 517's name for a refusal to make a source distribution."""


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: object = None
) -> str:
    checkout = Path.cwd()
    wheels = Path(wheel_directory).resolve()
    environment = build_environment()
    with tempfile.TemporaryDirectory(prefix="framepick-") as work:
        source = Path(work, "source")
        build = Path(work, "build")
        copy_sources(checkout, source)
        require_tools(source, environment)
        compile_sources(source, build, environment)
        write_metadata(checkout, build)
        os.chdir(build)
        try:
            name: str = build_meta.build_wheel(str(wheels))
        finally:
            os.chdir(checkout)
    return name


def build_sdist(sdist_directory: str, config_settings: object = None) -> NoReturn:
    raise UnsupportedOperation("framepick's sdist comes from `./dev wheel`")


def build_editable(
    wheel_directory: str, config_settings: object = None, metadata_directory: object = None
) -> NoReturn:
    sys.exit(
        "framepick: there is no editable install. Leave out -e, "
        "or run ./dev build and put build/python on PYTHONPATH."
    )


def build_environment() -> Environment:
    """A conda environment that has FFmpeg is built against, whether or not it is activated."""
    environment = dict(os.environ)
    environment.setdefault("CFLAGS", "-O2")
    prefix = Path(sys.base_prefix)
    is_conda = (prefix / "conda-meta").is_dir()
    has_ffmpeg = (prefix / "lib/pkgconfig/libavformat.pc").exists()
    if is_conda and has_ffmpeg:
        prepend(environment, "PATH", f"{prefix}/bin", ":")
        prepend(environment, "PKG_CONFIG_PATH", f"{prefix}/lib/pkgconfig", ":")
        prepend(environment, "CPPFLAGS", f"-isystem {prefix}/include", " ")
        prepend(environment, "LDFLAGS", f"-L{prefix}/lib -Wl,-rpath,{prefix}/lib", " ")
    return environment


def prepend(environment: Environment, name: str, value: str, separator: str) -> None:
    if environment.get(name):
        value += separator + environment[name]
    environment[name] = value


def copy_sources(checkout: Path, source: Path) -> None:
    """Keeps the files' times, by which make knows that a tarball needs no Autotools."""
    for name in SOURCE_FOLDERS:
        shutil.copytree(checkout / name, source / name, ignore=BUILD_PRODUCTS)
    for name in SOURCE_FILES:
        shutil.copy2(checkout / name, source)
    if all((checkout / name).exists() for name in AUTORECONF_FILES):
        shutil.copytree(checkout / "build-aux", source / "build-aux")
        for name in AUTORECONF_FILES:
            shutil.copy2(checkout / name, source)


def require_tools(source: Path, environment: Environment) -> None:
    """Names at once all that must be there before configure can name the rest."""
    packages = {"make": "make"}
    if "CC" not in environment:
        packages["cc"] = "gcc libc6-dev"
    if not (source / "configure").exists():
        packages["autoreconf"] = "autoconf"
        packages["automake"] = "automake"
        packages["pkg-config"] = "pkg-config"
    missing = [
        f"\n  {tool} (Debian: {package})"
        for tool, package in packages.items()
        if not shutil.which(tool, path=environment.get("PATH"))
    ]
    if missing:
        sys.exit("framepick: these tools are missing:" + "".join(missing))


def compile_sources(source: Path, build: Path, environment: Environment) -> None:
    if not (source / "configure").exists():
        run(["autoreconf", "--install"], source, environment)
    build.mkdir()
    # By a relative path, since configure refuses one with a space.
    configure = os.path.relpath(source / "configure", build)
    run([configure, "--quiet", "--disable-dependency-tracking"], build, environment)
    jobs = len(os.sched_getaffinity(0))
    run(["make", "-s", f"-j{jobs}", "framepick", "python-package"], build, environment)


def run(command: list[str], folder: Path, environment: Environment) -> None:
    """Fails without a traceback, so that the tool's own message ends pip's output."""
    done = subprocess.run(command, cwd=folder, env=environment, check=False)
    if done.returncode != 0:
        sys.exit(f"framepick: {Path(command[0]).name} failed")


def write_metadata(checkout: Path, build: Path) -> None:
    for name in METADATA_FILES:
        shutil.copy(checkout / name, build)
    shutil.copytree(checkout / "man", build / "man")
    # setuptools sees no extension module, and would call the wheel good for any platform.
    (build / "setup.cfg").write_text(f"[bdist_wheel]\nplat_name = {sysconfig.get_platform()}\n")
