import subprocess
import sys

import psutil
from support.samples import decisions, write_csv
from support.server import wait_for


def scoring_workers(driver):
    """The driver's Ray workers that have the model loaded."""
    for child in psutil.Process(driver.pid).children(recursive=True):
        try:
            if child.cmdline()[0].startswith("ray::Map") and any(
                "onnxruntime" in m.path for m in child.memory_maps()
            ):
                yield child
        except psutil.Error, IndexError:
            continue


def test_ray_gives_the_same_files_though_a_worker_is_killed(cli, tmp_path):
    files = [write_csv(tmp_path / f"{seed}.csv", decisions(700, seed)) for seed in (1, 2)]
    command = [
        sys.executable,
        "-m",
        "comity",
        "score",
        *files,
        "-o",
        tmp_path / "ray",
        "--ray",
        "local",
    ]
    with subprocess.Popen(command) as driver:
        wait_for(lambda: next(scoring_workers(driver), None), 120).kill()
    assert driver.returncode == 0
    cli("score", *files, "-o", tmp_path / "alone")
    for name in ("1.jsonl", "2.jsonl"):
        assert (tmp_path / "ray" / name).read_text() == (tmp_path / "alone" / name).read_text()
