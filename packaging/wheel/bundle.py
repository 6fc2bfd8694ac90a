"""usage: bundle.py UNPACKED_WHEEL LIBRARIES_PREFIX PRIVATE_FOLDER

Links an unpacked wheel to private copies of its libraries, which auditwheel then puts into it.

auditwheel alone would leave out the libraries that manylinux expects of a system. But a small image
has no libX11 or GLib, and an old system's libstdc++ is too old for conda-forge's builds. It also
renames only the files. Their symbols could still bind to another FFmpeg, OpenSSL or libstdc++ in
the same Python process, or that one's symbols to them. So everything but glibc gets private names:
for its file, its symbols and their versions.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from elftools.elf.elffile import ELFFile

PRIVATE = "framepick_"


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def move_program_into_package(wheel: Path) -> Path:
    """Where pip puts a command, relative to the package, differs from one install to the next."""
    [installed] = wheel.glob("*.data/data/bin/framepick")
    program = installed.rename(wheel / "framepick/framepick")
    installed.parent.rmdir()
    shutil.copyfile(Path(__file__).with_name("launcher.py"), wheel / "_framepick_launcher.py")
    [metadata] = wheel.glob("*.dist-info")
    entry_point = "[console_scripts]\nframepick = _framepick_launcher:main\n"
    (metadata / "entry_points.txt").write_text(entry_point)
    return program


def mark_as_compiled(wheel: Path) -> None:
    """setuptools saw no extension module, and called the package pure Python."""
    [file] = wheel.glob("*.dist-info/WHEEL")
    file.write_text(file.read_text().replace("Root-Is-Purelib: true", "Root-Is-Purelib: false"))


def libraries_of(binaries: list[Path], prefix: Path) -> dict[str, Path]:
    """The file of each library that they load from the prefix, by its soname."""
    loaded = re.findall(r"(\S+) => (/.*) \(0x", output_of("ldd", *binaries))
    files = {soname: Path(path).resolve() for soname, path in loaded}
    return {name: path for name, path in files.items() if path.is_relative_to(prefix.resolve())}


def exported_symbols(library: Path) -> list[str]:
    options = ["--dynamic", "--defined-only", "--without-symbol-versions"]
    lines = (line.split() for line in output_of("nm", *options, library).splitlines())
    return [name for _, kind, name in lines if kind != "A"]  # "A" is a version's own name


def empty_icu_tables(library: Path) -> None:
    """They would be a quarter of the wheel. ICU is linked for libcurl's cookies and for XML in rare
    encodings, which framepick never reads. Without its tables, ICU's calls return an error."""
    [tables] = [name for name in exported_symbols(library) if name.startswith("icudt")]
    source = f"const char {tables}[256] = {{0}};"
    compile_it = [os.environ["CC"], "-shared", "-nostdlib", "-x", "c", "-", "-o", str(library)]
    subprocess.run(compile_it, input=source, text=True, check=True)


def rename_symbol_versions(binary: Path) -> None:
    """auditwheel takes a version such as GLIBCXX_3.4.30 for a demand on the system, even where the
    library is in the wheel. In lower case, the name keeps its length and so its place."""
    with binary.open("r+b") as file:
        strings = ELFFile(file).get_section_by_name(".dynstr")
        version = rb"(?<=\0)(GLIBCXX|CXXABI|GCC|ZLIB)_[0-9.]+(?=\0)"
        renamed = re.sub(version, lambda match: match[0].lower(), strings.data())
        file.seek(strings["sh_offset"])
        file.write(renamed)


def main() -> None:
    wheel, prefix, private = map(Path, sys.argv[1:])
    ours = [move_program_into_package(wheel), wheel / "framepick/libframepick-python.so"]
    mark_as_compiled(wheel)
    libraries = libraries_of(ours, prefix)

    private.mkdir()
    copies = [shutil.copyfile(path, private / (PRIVATE + name)) for name, path in libraries.items()]
    for copy in private.glob("*libicudata*"):
        empty_icu_tables(copy)
    output_of("strip", *copies)

    symbols = sorted({name for copy in copies for name in exported_symbols(copy)})
    symbol_names = private / "symbols"
    symbol_names.write_text("".join(f"{name} {PRIVATE}{name}\n" for name in symbols))
    file_names = [word for name in libraries for word in ("--replace-needed", name, PRIVATE + name)]
    for binary in [*ours, *copies]:
        output_of("patchelf", "--force-rpath", "--set-rpath", "$ORIGIN", binary)
        rename_symbol_versions(binary)
        output_of("patchelf", "--rename-dynamic-symbols", symbol_names, binary)
        output_of("patchelf", *file_names, binary)

    (private / "originals").write_text("".join(f"{path}\n" for path in libraries.values()))


if __name__ == "__main__":
    main()
