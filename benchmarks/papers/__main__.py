"""Runs the papers' experiments that have no result yet, then rewrites their page in docs/."""

import argparse
from fnmatch import fnmatch
from pathlib import Path

from benchmarks.papers.adaptation import adaptation_runs
from benchmarks.papers.forums import decision_runs, million_posts_runs
from benchmarks.papers.page import write_page
from benchmarks.papers.spans import span_runs
from comity.training.frozen import StateMemory, remembering

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("patterns", nargs="*", default=["*"], help="such as 'spans/*'; default: all")
parser.add_argument("--data", type=Path, required=True, help="see docs/benchmarks.md")
parser.add_argument("--full", action="store_true", help="the papers' own protocol, for a GPU")
parser.add_argument("--list", action="store_true", help="only name the runs that are left")
options = parser.parse_args()

for experiment in (span_runs, decision_runs, million_posts_runs, adaptation_runs):
    with remembering(StateMemory(6_000_000_000)):  # an experiment's runs read the same texts
        for run in experiment(options.data, options.full):
            if not run.is_done and any(fnmatch(run.name, pattern) for pattern in options.patterns):
                print(run.name, flush=True)
                if not options.list:
                    run.perform()
write_page()
