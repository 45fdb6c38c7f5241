"""Writes the trained model as a model folder."""

from dataclasses import asdict
from pathlib import Path

import numpy as np
import torch

from comity.files.marked import read_marked
from comity.files.table import open_table
from comity.models.encoding import Floats
from comity.models.folder import GRAPH, TOKENIZER, ModelFolder, write_config
from comity.models.graph import Graph
from comity.models.spans import SpanRule, sigmoid
from comity.models.tagger import Tagger
from comity.results import ATTRIBUTES
from comity.training.export import Drift
from comity.training.span_rules import mean_f1, with_best_threshold
from comity.training.spans import exported_predictions
from recipes.bundled.task import Trained

_SCORING_WINDOW = 128
# Looser limits gain F1 on trial, whose comments are all toxic, but mark more civil ones.
_SPAN_RULE = SpanRule(civil_below=0.3, always_explain=True, unmarked_below=0.2, explained_from=0.5)


def write_model(folder: Path, model: Trained, data: Path) -> None:
    """The span threshold is the best on SemEval's trial set."""
    with open_table(data / "toxic-spans/tsd_trial.csv") as file:
        trial = read_marked(file)
    model.encoder.tokenizer.save(str(folder / TOKENIZER), pretty=False)
    model.ngrams.save(folder)
    drift = model.task.export(folder, model.validation)
    settings = {"window": _SCORING_WINDOW, "attributes": ATTRIBUTES, "spans": asdict(_SPAN_RULE)}
    predictions = exported_predictions(Tagger(ModelFolder(folder, "", "tagger", settings)), trial)
    rule = with_best_threshold(_SPAN_RULE, predictions)
    write_config(folder, "comity-base", "tagger", settings | {"spans": asdict(rule)})
    print(f"Span F1 on trial: {mean_f1(rule, predictions):.4f}")
    print(f"Drift of a text's worst word or score: {drift}")
    moved = _score_movements(model, Graph(folder / GRAPH))
    print(f"Drift of its worst score: {Drift.of(moved.max(1))}")
    print(f"Drift of any one score: {Drift.of(moved)}")


def _score_movements(model: Trained, graph: Graph) -> Floats:
    """How far int8 moves each score of the validation examples, a row for each."""
    moved = []
    for inputs in (sample.inputs() for sample in model.validation[1::3]):
        with torch.no_grad():
            outputs = model.task.logits(**{n: torch.tensor(v)[None] for n, v in inputs.items()})
        trained = sigmoid(outputs["attribute_logits"][0].numpy())
        moved.append(abs(trained - sigmoid(graph.run(**inputs)["attribute_logits"])))
    return np.array(moved)
