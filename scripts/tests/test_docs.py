"""Runs the examples of README.md and docs/, each page from top to bottom in a folder of its own.

| fence | meaning |
| --- | --- |
| `sh` | runs under `bash -euo pipefail`; a line that ends `# exits N` must exit with N |
| `python` | runs as a script |
| `text`, directly after one of those | its output: each line but `...` appears, in order, whatever the spacing |
| a language, then a file name | is saved as that file |
| `bash`, or anything else | is only shown |
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).resolve().parents[2]
PAGES = sorted([*CHECKOUT.glob("README.md"), *CHECKOUT.glob("docs/*.md")])

BLOCK = re.compile(
    r"^```(?P<language>\S*) *(?P<file>\S*)\n(?P<body>.*?)^```\n(?:\s*^```text\n(?P<output>.*?)^```\n)?",
    re.MULTILINE | re.DOTALL,
)
EXITS = re.compile(r"\s+# exits (\d+)$", re.MULTILINE)


def run_page(text, folder, reachmap):
    path = os.pathsep.join([str(reachmap.parent), str(Path(sys.executable).parent), os.environ["PATH"]])
    for block in BLOCK.finditer(text):
        if block["file"]:
            (folder / block["file"]).parent.mkdir(parents=True, exist_ok=True)
            (folder / block["file"]).write_text(block["body"])
            continue
        script = EXITS.sub(r' && status=0 || status=$?; [ "$status" = \1 ]', block["body"])
        runners = {"sh": ["bash", "-euo", "pipefail", "-c", script], "python": [sys.executable, "-c", block["body"]]}
        if command := runners.get(block["language"]):
            environment = {**os.environ, "PATH": path}
            done = subprocess.run(
                command,
                cwd=folder,
                env=environment,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                timeout=300,
            )
            story = f"{block['body']}\nprinted:\n{done.stdout[:3000]}{done.stderr[-3000:]}"
            assert done.returncode == 0, f"an unexpected status from:\n{story}"
            printed = (line.split() for line in done.stdout.splitlines())
            for line in (block["output"] or "").splitlines():
                assert line.strip() in ("", "...") or line.split() in printed, f"no line `{line}` from:\n{story}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_s_examples_run_as_shown(page, reachmap, tmp_path):
    for folder in ["scripts", "data/studies"]:
        shutil.copytree(CHECKOUT / folder, tmp_path / folder, ignore=shutil.ignore_patterns("tests", "__pycache__"))
    run_page(page.read_text(), tmp_path, reachmap)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_s_links_lead_to_files(page):
    links = re.findall(r"\]\((?!\w+:)([^)#]+)", BLOCK.sub("", page.read_text()))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_every_command_is_in_the_list_of_commands(reachmap):
    usage = subprocess.run([reachmap, "--help"], capture_output=True, text=True, check=True).stdout
    commands = set(re.findall(r"^  ([a-z]+)  ", usage, re.MULTILINE)) - {"help"}
    assert set(re.findall(r"^\| `(\w+)", (CHECKOUT / "docs/commands.md").read_text(), re.MULTILINE)) >= commands > set()


@pytest.mark.parametrize(
    "text",
    [
        "```sh\nfalse\ntrue\n```\n",
        "```sh\ntrue  # exits 1\ntrue\n```\n",
        "```sh\necho a; echo b\n```\n\n```text\nb\na\n```\n",
        "```python\nraise SystemExit(1)\n```\n",
    ],
)
def test_a_wrong_example_fails(text, reachmap, tmp_path):
    with pytest.raises(AssertionError):
        run_page(text, tmp_path, reachmap)
