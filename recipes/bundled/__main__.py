"""Teach, train, export. Every stage keeps its state in --work, so a stopped run goes on."""

import argparse
import json
from dataclasses import asdict
from pathlib import Path

import torch

from comity.files.atomic import whole_folder
from comity.files.marked import read_marked
from comity.files.table import open_table
from comity.models.folder import BUNDLED, CARD, TOKENIZER, ModelFolder, write_config
from comity.models.spans import SpanRule
from comity.models.tagger import Tagger
from comity.results import ATTRIBUTES
from comity.text.words import COMMON_WORDS_FILE
from comity.training.span_rules import mean_f1, with_best_threshold
from comity.training.spans import exported_predictions
from recipes.bundled.sources import read_sources, table
from recipes.bundled.student import StudentTask, train_student, training_rows
from recipes.bundled.teaching import teach
from recipes.bundled.vocabulary import common_words, small_encoder

TRAINING_WINDOW = 176
SCORING_WINDOW = 128
SPAN_RULE = SpanRule(civil_below=0.5, always_explain=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder of open data sets")
    parser.add_argument("--hatecheck", type=Path, required=True, help="its cases are left out")
    parser.add_argument("--work", type=Path, default=Path("build/bundled"))
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)

    excluded = [row["test_case"] for row in table(arguments.hatecheck)]
    rows = teach(read_sources(arguments.data, excluded), arguments.work)
    COMMON_WORDS_FILE.write_text("\n".join(common_words(rows)) + "\n", encoding="utf-8")

    torch.manual_seed(0)
    pretrained = small_encoder([row.text for row in training_rows(rows)])
    encoder = pretrained.text_encoder(TRAINING_WINDOW)
    task = StudentTask(pretrained.model, attributes=len(ATTRIBUTES))
    validation = train_student(task, rows, encoder, arguments.work)

    with open_table(arguments.data / "toxic-spans/tsd_trial.csv") as trial_file:
        trial = read_marked(trial_file)
    card = (BUNDLED / CARD).read_bytes()
    with whole_folder(BUNDLED) as draft:
        (draft / CARD).write_bytes(card)
        encoder.tokenizer.save(str(draft / TOKENIZER), pretty=False)
        drift = task.export(draft, validation)
        settings = {"window": SCORING_WINDOW, "attributes": ATTRIBUTES, "spans": asdict(SPAN_RULE)}
        predictions = exported_predictions(
            Tagger(ModelFolder(draft, "", "tagger", settings)), trial
        )
        rule = with_best_threshold(SPAN_RULE, predictions)
        write_config(draft, "comity-base", "tagger", settings | {"spans": asdict(rule)})
    print(json.dumps({"drift": asdict(drift), "trial_f1": mean_f1(rule, predictions)}))


if __name__ == "__main__":
    main()
