"""The manual's examples run, and the manual, --help and completion agree with the option tables."""

import os
import re
import runpy
import shutil
import subprocess

import pytest
from support import BUILD, PROGRAM, SAMPLES, SOURCE, load, refusal, run

MANUAL = (SOURCE / "man/framepick.1").read_text().replace("\\-", "-").replace("\\(aq", "'")
OPTION = r"--[a-z][a-z-]+"
PAGES_THAT_RUN = ("inputs", "samplers", "counting", "batch-jobs", "pictures", "pack")


def shell(script):
    env = {**os.environ, "PATH": f"{BUILD}:{os.environ['PATH']}"}
    done = subprocess.run(
        ["bash", "-eo", "pipefail", "-c", script],
        env=env,
        capture_output=True,
        text=True,
        stdin=subprocess.DEVNULL,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def blocks(page, language):
    return "".join(re.findall(rf"```{language}\n(.*?)```", (SOURCE / page).read_text(), re.S))


def names_in(*mistake):
    return refusal(*mistake).split("there are: ")[1].strip().split(", ")


def test_the_man_page_examples_run():
    shutil.copytree(SAMPLES, "samples")
    shell("".join(re.findall(r"\.EX\n(.*?)\.EE", MANUAL, re.S)).replace("\\e", "\\"))
    assert len(load("all.jsonl")) == len(load("manifest.jsonl")) == 10


@pytest.mark.parametrize("page", ["README.md", *(f"docs/{name}.md" for name in PAGES_THAT_RUN)])
def test_the_pages_examples_run(page):
    if "parallel" in blocks(page, "sh") and not shutil.which("parallel"):
        pytest.skip("GNU parallel is absent")
    shutil.copytree(SAMPLES, "samples")
    assert shell(blocks(page, "sh"))


def test_the_pandas_calls_give_the_records():
    for name in ("manifest.jsonl", "manifest.csv", "manifest.tsv"):
        run("sample", SAMPLES, "-o", name)
    tables = {}
    exec(blocks("docs/inputs.md", "python"), tables)
    for name in ("jsonl", "csv", "tsv"):
        assert tables[name].to_dict("records") == load("manifest.jsonl")


def complete(*words):
    line = " ".join(f"'{word}'" for word in words)
    script = f"source {BUILD}/completion/framepick; COMP_WORDS=(framepick {line})"
    script += f"; COMP_CWORD={len(words)}"
    return set(shell(f'set +e; {script}; _framepick; echo "${{COMPREPLY[@]}}"').split())


def test_help_completion_and_the_man_page_name_the_same_options():
    everything = set()
    for command in names_in("sampel"):
        text = run(command, "--help").stdout.decode()
        assert max(map(len, text.splitlines())) <= 80
        heads = re.findall(r"^  (?:-\w, |    )(--\S+(?: --no-\S+)?)", text, re.M)
        options = set(re.findall(OPTION, " ".join(heads)))
        assert options == complete(command, "--")
        everything |= options
    described = " ".join(re.findall(r"^\.TP\n(.*)", MANUAL, re.M))
    assert set(re.findall(OPTION, described)) == everything
    assert complete("sample", "--pick", "") == {"first", "center", "middle", "random", "keyframe"}


def test_every_sampler_is_described_and_drawn():
    page = (SOURCE / "docs/samplers.md").read_text()
    for name in names_in("sample", "-s", "none"):
        assert f"\n.SS {name}\n" in MANUAL
        assert re.search(rf"sample -s {name}\s", page)
    assert runpy.run_path(str(SOURCE / "docs/draw_samplers.py"))["redrawn"](str(PROGRAM)) == page


def test_the_format_page_names_every_field():
    page = (SOURCE / "man/framepick-manifest.5").read_text()
    described = set(
        re.findall(r"[a-z_]+", " ".join(re.findall(r"^\.TP\n\\fB(.*)\\fR", page, re.M)))
    )
    for sampler in ("multi-clip", "windows"):
        flags = ["-s", sampler, "--clips", "0:50", "--draws", "2", "--timestamps", "--shard", "0/1"]
        run("sample", "a.mp4", *flags, "-o", sampler)
        assert {*load(sampler)[0], *load(f"{sampler}.state")[0]} <= described
    run("pack", "-d", "tars", "--as", "tar", "windows", "--shard", "0/1", "-o", "packed")
    assert {*load("packed")[0], *load("packed.state")[0]} <= described
    declared = re.findall(r'FP_LITERAL\("(\w+)"\)', (SOURCE / "src/table/fields.c").read_text())
    assert {"path", "start_time"} <= set(declared) <= described | {"extra"}


def test_the_librarys_page_names_all_of_its_header():
    header = (SOURCE / "include/framepick.h").read_text()
    page = (SOURCE / "man/libframepick.3").read_text()
    names = r"\b(?:fp|FP)_\w+"
    assert set(re.findall(names, re.sub(r"\\f[BIR]", " ", page))) == set(
        re.findall(names, header)
    ) - {"FP_API"}


def test_the_program_and_both_histories_have_the_number_in_version():
    version = (SOURCE / "VERSION").read_text().strip()
    assert run("--version").stdout.decode().startswith(f"framepick {version}\n")
    assert (SOURCE / "NEWS").read_text().startswith(f"framepick {version}\n")
    assert (SOURCE / "debian/changelog").read_text().startswith(f"framepick ({version}) ")


def test_the_pages_name_only_files_that_exist():
    for page in [*SOURCE.glob("*.md"), *SOURCE.glob("docs/*.md")]:
        for name in re.findall(
            r"`((?:src|tests|include|samples|docs|packaging)/[\w./-]+)`", page.read_text()
        ):
            assert (SOURCE / name).exists() or name.endswith("/last.c"), f"{page.name}: {name}"


def anchors_of(page):
    """The names that GitHub gives to the page's headings."""
    prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.S)
    headings = re.findall(r"^#+ (.*)", prose, re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_the_links_between_pages_lead_somewhere():
    for page in [*SOURCE.glob("*.md"), *SOURCE.glob("docs/*.md")]:
        for name, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text()):
            target = page.parent / name if name else page
            assert target.exists(), f"{page.name}: {name}"
            assert not anchor or anchor in anchors_of(target), f"{page.name}: {name}#{anchor}"


def test_the_man_page_sections_that_are_cited_exist():
    man_pages = [page.read_text() for page in SOURCE.glob("man/*.[135]")]
    sections = set(re.findall(r"^\.SH (.*)", "".join(man_pages), re.M))
    for text in [*man_pages, *(page.read_text() for page in SOURCE.glob("docs/*.md"))]:
        citation = r"\b(?:under|[Ss]ee|See also) ([A-Z]{4,}(?: [A-Z]+\b)*)"
        assert set(re.findall(citation, " ".join(text.split()))) <= sections
