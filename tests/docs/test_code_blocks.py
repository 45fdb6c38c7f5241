"""Runs each page's code blocks in order, as a reader would."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import ROOT, free_port, samples

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
CARD = ROOT / "src/comity/models/bundled/README.md"

# CI itself, the packaging test, and the runs that need the public data.
RUN_ELSEWHERE = ("scripts/test", "pip install .", "python -m benchmarks.", "python -m recipes.")

# A command that serves is stopped once it answers.
PREAMBLE = """
set -euo pipefail
serving() {
  "$@" &
  trap "kill $!" RETURN
  curl -fs --retry 90 --retry-delay 1 --retry-connrefused "http://127.0.0.1:$COMITY_PORT/healthz"
}
"""


def blocks(page):
    return re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(), re.M | re.S)


def shell_code(page, encoder):
    lines = [line for kind, code in blocks(page) if kind == "bash" for line in code.splitlines()]
    code = "\n".join(line for line in lines if not line.startswith(RUN_ELSEWHERE))
    code = re.sub(r"^(?=scripts/)", f"{ROOT}/", code, flags=re.M)
    code = re.sub(r"^(?=comity (serve|demo))", "serving ", code, flags=re.M)
    return re.sub(
        r"comity (train-spans|train|adapt)\b", rf"\g<0> --encoder {encoder} --epochs 1", code
    )


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=lambda p: p.name)
def test_the_code_runs(page, tmp_path, server, tiny_encoder):
    assert {kind for kind, _ in blocks(page)} <= {"bash", "python"}
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    samples.write_csv(tmp_path / "decisions.csv", samples.decisions(200))
    samples.write_csv(tmp_path / "later-decisions.csv", samples.decisions(60, seed=1))
    samples.write_csv(tmp_path / "marked.csv", samples.marked(80))
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "ADMIN_PASSWORD": "a long password",
        "COMITY_DATA_DIR": str(tmp_path / "data"),
        "COMITY_MODELS_DIR": str(tmp_path / "models"),
        "COMITY_KEY": server.key,
        "COMITY_PORT": str(free_port()),
    }
    shell = shell_code(page, tiny_encoder)
    python = "\n".join(code for kind, code in blocks(page) if kind == "python")
    for runner, code in (("bash", PREAMBLE + shell), (sys.executable, python)):
        run = subprocess.run(
            [runner, "-c", code.replace("http://127.0.0.1:8000", server.url)],
            cwd=tmp_path,
            env=environment,
            capture_output=True,
            text=True,
            timeout=600,
        )
        assert run.returncode == 0, run.stdout + run.stderr


@pytest.mark.parametrize("page", [*PAGES, CARD], ids=lambda page: str(page.relative_to(ROOT)))
def test_the_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
