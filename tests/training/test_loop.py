import subprocess
import sys

import pytest
import torch
from support.samples import marked, write_csv

from comity.training.loop import Schedule, Task, fit

EXAMPLES = [[float(number)] * (1 + number % 3) for number in range(40)]


class Line(Task):
    def __init__(self, dies_at=None):
        super().__init__()
        torch.manual_seed(0)
        self.encoder = torch.nn.Sequential(torch.nn.Dropout(0.3), torch.nn.Linear(1, 1))
        self.dies_at, self.steps = dies_at, 0

    def collate(self, examples):
        return {"x": torch.tensor([example[:1] for example in examples])}

    def forward(self, batch):
        self.steps += 1
        if self.steps == self.dies_at:
            raise KeyboardInterrupt
        return (self.encoder(batch["x"]) - 2 * batch["x"]).square().mean()


def trained(task, checkpoint, validate=None):
    schedule = Schedule(epochs=4, batch_size=4, learning_rate=0.02, checkpoint_seconds=0)
    fit(task, EXAMPLES, validate or (lambda: task.encoder[1].weight.item()), schedule, checkpoint)
    return task


def test_a_resumed_run_ends_as_an_unbroken_one(tmp_path):
    with pytest.raises(KeyboardInterrupt):
        trained(Line(dies_at=18), tmp_path / "broken.pt")
    resumed, unbroken = (
        trained(Line(), tmp_path / "broken.pt"),
        trained(Line(), tmp_path / "whole.pt"),
    )
    assert (resumed.steps, unbroken.steps) == (23, 40)
    assert torch.equal(resumed.encoder[1].weight, unbroken.encoder[1].weight)


def test_it_stops_early_and_keeps_the_best_weights(tmp_path):
    task, seen = Line(), []

    def worsening():
        seen.append(task.encoder[1].weight.item())
        return -len(seen)

    trained(task, tmp_path / "run.pt", worsening)
    assert len(seen) == 5 and task.encoder[1].weight.item() == seen[0] != seen[-1]


def test_two_processes_learn_as_well_as_one(cli, tmp_path, tiny_encoder):
    file = write_csv(tmp_path / "train.csv", marked(300))
    launch = [
        sys.executable,
        "-m",
        "accelerate.commands.launch",
        "--multi_gpu",
        "--num_processes",
        "2",
    ]
    options = ["--encoder", tiny_encoder, "--learning-rate", "0.01", "--epochs", "12"]
    done = subprocess.run(
        [*launch, "-m", "comity", "train-spans", file, "-o", tmp_path / "two", *options],
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert done.stderr.count("Expected duration") == 1
    assert " of 108: validation" in done.stderr  # one process alone would take 204 steps
    test = write_csv(tmp_path / "test.csv", marked(20, seed=1))
    assert (
        cli("evaluate", test, "--model", tmp_path / "two", "--json").rows[0]["spans"]["f1"]["value"]
        > 0.95
    )
