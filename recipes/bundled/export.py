"""Writes a trained student as a model folder."""

from dataclasses import asdict
from pathlib import Path

from comity.files.marked import read_marked
from comity.files.table import open_table
from comity.models.encoding import TextEncoder
from comity.models.folder import TOKENIZER, ModelFolder, write_config
from comity.models.spans import SpanRule
from comity.models.tagger import Tagger
from comity.results import ATTRIBUTES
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
    print(f"Drift: {drift}. Span F1 on trial: {mean_f1(rule, predictions):.4f}")
