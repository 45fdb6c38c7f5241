"""Trains the bundled model on from an earlier one. A stopped training goes on from --work."""

import argparse
from pathlib import Path

from comity.files.atomic import whole_folder
from comity.models.folder import BUNDLED, CARD, ModelFolder
from comity.models.tagger import Tagger
from recipes.bundled.common_words import write_common_words
from recipes.bundled.contrasts import written_rows
from recipes.bundled.export import write_model
from recipes.bundled.labels import labelled
from recipes.bundled.scale import match_perspective
from recipes.bundled.sources import fingerprint, read_sources, table
from recipes.bundled.training import trained


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--start", type=Path, required=True, help="the model of Comity 0.3.0")
    parser.add_argument("--data", type=Path, required=True, help="the folder of open data sets")
    parser.add_argument("--hatecheck", type=Path, required=True, help="its cases are left out")
    parser.add_argument("--work", type=Path, default=Path("build/bundled"))
    arguments = parser.parse_args()
    start, data = ModelFolder.open(arguments.start), arguments.data

    excluded = [row["test_case"] for row in table(arguments.hatecheck)]
    banned = set(map(fingerprint, excluded))
    rows = read_sources(data, excluded)
    written = [row for row in written_rows() if fingerprint(row.text) not in banned]
    write_common_words(rows + written)
    model = trained(start, labelled(rows, Tagger(start)) + written, arguments.work / "training.pt")

    match_perspective(model, data)
    card = (BUNDLED / CARD).read_bytes()
    with whole_folder(BUNDLED) as draft:
        (draft / CARD).write_bytes(card)
        write_model(draft, model, data)


if __name__ == "__main__":
    main()
