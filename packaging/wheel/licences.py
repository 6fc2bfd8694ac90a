"""usage: licences.py UNPACKED_WHEEL LIBRARIES_PREFIX PRIVATE_FOLDER TOOLS_PREFIX

Gives an unpacked wheel the licences of the libraries that bundle.py copied, and a list of their
sources. Both come from their conda packages.
"""

import json
import re
import shutil
import sys
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

COMPILED_IN = ["xxhash"]  # from its header, so no library file shows it
INSTALLED_LICENCE = r"/share/(licenses/|vpl/licensing/|doc/.*/(LICEN[CS]E|COPYING|README\.ijg))"
PREFACE = """\
This wheel holds libraries from the conda-forge packages below. Their licences are in the folders
beside this file, and some of those rest on GPL-3.0.txt.

Each link leads to the recipe that built the package. It has the address and checksum of the source
code, the patches and the build script. The wheel's copies were stripped, their files, symbols and
symbol versions were renamed, and ICU's data was left out. packaging/wheel in framepick's source
does that, and can build the wheel again with other versions of the libraries.

FFmpeg was configured with --enable-version3, so this build is under the LGPL 3 or later. The patent
licence of the Alliance for Open Media is the file PATENTS in the sources of aom and svt-av1.

FreeType is used under the FreeType License. Portions of this software are copyright (c) The
FreeType Project (www.freetype.org). All rights reserved. This software is based in part on the work
of the Independent JPEG Group.
"""


@dataclass
class Package:
    name: str
    release: str
    licence: str
    files: list[Path]
    info: Path  # the folder with the package's metadata

    @cached_property
    def recipe_url(self) -> str:
        origin = json.loads((self.info / "about.json").read_text()).get("extra", {})
        if not origin.get("sha"):
            return ""
        return f"{origin['remote_url'].removesuffix('.git')}/tree/{origin['sha']}/recipe"


def packages_in(prefix: Path) -> dict[str, Package]:
    records = [json.loads(path.read_text()) for path in prefix.glob("conda-meta/*.json")]
    return {
        record["name"]: Package(
            name=record["name"],
            release=f"{record['version']} {record['build']}",
            licence=record.get("license", ""),
            files=[prefix.resolve() / name for name in record["files"]],
            info=Path(record["extracted_package_dir"], "info"),
        )
        for record in records
    }


def copy_licences(package: Package, installed: list[Package], folder: Path) -> None:
    """Where a recipe makes several packages, only one of them may carry the licence."""
    siblings = [other for other in installed if other.recipe_url == package.recipe_url]
    folder.mkdir(parents=True)
    for sibling in siblings:
        if (sibling.info / "licenses").is_dir():
            shutil.copytree(sibling.info / "licenses", folder, dirs_exist_ok=True)
    for file in package.files:
        if re.search(INSTALLED_LICENCE, str(file)):
            shutil.copy(file, folder)
    if not package.recipe_url or not any(folder.iterdir()):
        sys.exit(f"wheel: the package {package.name} has no licence text or names no source")


def main() -> None:
    wheel, prefix, private, tools = map(Path, sys.argv[1:])
    installed = packages_in(prefix)
    owners = {file: name for name, package in installed.items() for file in package.files}
    bundled = {owners[Path(path)] for path in (private / "originals").read_text().splitlines()}

    [metadata] = wheel.glob("*.dist-info")
    folder = metadata / "licenses/bundled"
    entries = []
    for name in sorted([*bundled, *COMPILED_IN]):
        package = installed[name]
        copy_licences(package, list(installed.values()), folder / name)
        entries.append(f"\n{name} {package.release}: {package.licence}\n  {package.recipe_url}\n")
    (folder / "SOURCES.txt").write_text(PREFACE + "".join(entries))
    fields = (metadata / "METADATA").read_text(encoding="utf-8")
    fields = fields.replace("License-File:", "License-File: bundled/SOURCES.txt\nLicense-File:", 1)
    (metadata / "METADATA").write_text(fields, encoding="utf-8")
    # The LGPL 3 and GCC's exception add to the GPL, whose text their packages lack.
    shutil.copyfile(packages_in(tools)["make"].info / "licenses/COPYING", folder / "GPL-3.0.txt")


if __name__ == "__main__":
    main()
