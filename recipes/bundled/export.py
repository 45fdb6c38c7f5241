"""Writes a trained student as a model folder."""

from dataclasses import asdict
from pathlib import Path

import numpy as np
import torch

from comity.files.marked import read_marked
from comity.files.table import open_table
from comity.models.encoding import TextEncoder
from comity.models.folder import GRAPH, TOKENIZER, ModelFolder, write_config
from comity.models.graph import Graph
from comity.models.spans import SpanRule, sigmoid
from comity.models.tagger import Tagger
from comity.results import ATTRIBUTES
from comity.training.export import Drift
from comity.training.span_rules import mean_f1, with_best_threshold
from comity.training.spans import exported_predictions
from comity.training.tagger import TaggerExample, TaggerTask

_SCORING_WINDOW = 128
_SPAN_RULE = SpanRule(civil_below=0.5, always_explain=True)


def write_model(
    folder: Path, task: TaggerTask, encoder: TextEncoder, samples: list[TaggerExample], data: Path
) -> None:
    """The span threshold is the best on SemEval's trial set."""
    with open_table(data / "toxic-spans/tsd_trial.csv") as file:
        trial = read_marked(file)
    encoder.tokenizer.save(str(folder / TOKENIZER), pretty=False)
    drift = task.export(folder, samples)
    settings = {"window": _SCORING_WINDOW, "attributes": ATTRIBUTES, "spans": asdict(_SPAN_RULE)}
    predictions = exported_predictions(Tagger(ModelFolder(folder, "", "tagger", settings)), trial)
    rule = with_best_threshold(_SPAN_RULE, predictions)
    write_config(folder, "comity-base", "tagger", settings | {"spans": asdict(rule)})
    print(f"Span F1 on trial: {mean_f1(rule, predictions):.4f}")
    print(f"Drift of a text's worst word or score: {drift}")
    print(f"Drift of its worst score: {_score_drift(task, Graph(folder / GRAPH), samples[1::3])}")


def _score_drift(task: TaggerTask, graph: Graph, samples: list[TaggerExample]) -> Drift:
    moved = []
    for ids in (np.array(sample.ids) for sample in samples):
        with torch.no_grad():
            trained = task.logits(torch.tensor(ids)[None])["attribute_logits"][0].numpy()
        moved.append(abs(sigmoid(trained) - sigmoid(graph.run(ids=ids)["attribute_logits"])).max())
    return Drift.of(moved)
