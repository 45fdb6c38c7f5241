import json
import os
import subprocess
import sys

import pytest
from support.samples import CIVIL, RUDE, decisions, write_csv
from support.server import wait_for

COMITY = [sys.executable, "-m", "comity"]
# Runs the command line with no network and no torch, and reports its peak memory.
ISOLATED = """
import atexit, socket, sys
socket.socket.connect = socket.getaddrinfo = sys.modules["torch"] = None
peak = lambda: open("/proc/self/status").read().split("VmHWM:")[1].split()[0]
atexit.register(lambda: print(peak(), file=sys.stderr))
from comity.cli import main
main()
"""


def isolated(*arguments, home):
    command = [sys.executable, "-c", ISOLATED, *arguments]
    return subprocess.run(command, env={"HOME": str(home)}, capture_output=True, text=True)


def test_check_brackets_the_words_and_json_is_the_library_result(cli, moderator):
    assert "idiot]" in cli("check", RUDE).out
    assert cli("check", RUDE, "--json").rows == [moderator.score(RUDE).to_dict()]


def test_check_lets_no_comment_steer_the_terminal(cli):
    assert "\x1b" not in cli("check", "hello \x1b[2J [red]there").out
    assert "[red]" in cli("check", "hello [red]there").out


def test_an_empty_text_gets_a_row_that_says_so(cli, tmp_path):
    file = write_csv(
        tmp_path / "in.csv", [{"id": n, "text": t} for n, t in enumerate([RUDE, "", CIVIL])]
    )
    rows = cli("score", file).rows
    assert [(row["id"], row["verdict"]) for row in rows] == [
        ("0", "review"),
        ("1", "review"),
        ("2", "accept"),
    ]
    assert "empty" in rows[1]["reasons"][0]


@pytest.mark.parametrize(
    ("content", "cause"),
    [(None, "check the path"), ("a,b\n1,2\n", "--text-column"), ('text\nok\n"open', "line 3")],
)
def test_bad_input_leaves_earlier_output_alone(cli, tmp_path, content, cause):
    if content:
        (tmp_path / "in.csv").write_text(content)
    (tmp_path / "out.csv").write_text("earlier")
    assert cause in cli("score", tmp_path / "in.csv", "-o", tmp_path / "out.csv").error
    assert (tmp_path / "out.csv").read_text() == "earlier"
    assert not list(tmp_path.glob(".*"))


def test_the_input_is_never_overwritten(cli, tmp_path):
    file = write_csv(tmp_path / "in.csv", [{"text": CIVIL}])
    (tmp_path / "link.csv").symlink_to(file)
    assert "is the input" in cli("score", file, "-o", tmp_path / "link.csv").error


def test_scores_offline_without_torch_in_bounded_memory(tmp_path):
    texts = ["long text " * 2_000] + ["ok"] * 1_000
    done = isolated(
        "score", write_csv(tmp_path / "in.csv", [{"text": t} for t in texts]), home=tmp_path
    )
    assert done.stdout.count("\n") == len(texts), done.stderr
    assert int(done.stderr.split()[-1]) < 400_000


def test_a_killed_job_resumes(cli, tmp_path):
    file, output = write_csv(tmp_path / "in.csv", decisions(1_200)), tmp_path / "out.jsonl"
    journal = tmp_path / ".out.jsonl.progress"
    with subprocess.Popen([*COMITY, "score", file, "-o", output]) as job:
        wait_for(lambda: journal.exists() and journal.stat().st_size)
        job.kill()
    assert not output.exists()
    assert "Resuming after" in cli("score", file, "-o", output).err
    assert list(map(json.loads, output.read_text().splitlines())) == cli("score", file).rows
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.csv", "out.jsonl"]


def test_standard_input():
    done = subprocess.run(
        [*COMITY, "score", "-"], input=f"text\n{RUDE}\n", capture_output=True, text=True
    )
    assert json.loads(done.stdout)["verdict"] == "review"


def test_check_on_a_terminal_without_umlauts():
    command = [sys.executable, "-m", "comity", "check", "Schöne Grüße"]
    done = subprocess.run(
        command, env=os.environ | {"PYTHONIOENCODING": "ascii"}, capture_output=True
    )
    assert done.returncode == 0 and b"Sch\\xf6ne" in done.stdout
