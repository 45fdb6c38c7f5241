"""Rebuilds the bundled model. Every stage keeps its state in --work, so a stopped run goes on."""

import argparse
from pathlib import Path

from comity.files.atomic import whole_folder
from comity.models.folder import BUNDLED, CARD
from recipes.bundled.export import write_model
from recipes.bundled.first_round import first_round
from recipes.bundled.graded_rows import graded_rows
from recipes.bundled.scale import match_perspective
from recipes.bundled.second_round import second_round
from recipes.bundled.sources import table
from recipes.bundled.vocabulary import write_common_words


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder of open data sets")
    parser.add_argument("--hatecheck", type=Path, required=True, help="its cases are left out")
    parser.add_argument("--work", type=Path, default=Path("build/bundled"))
    arguments = parser.parse_args()
    data, work = arguments.data, arguments.work
    work.mkdir(parents=True, exist_ok=True)

    excluded = [row["test_case"] for row in table(arguments.hatecheck)]
    first = first_round(data, excluded, work)
    rows = graded_rows(first, data, excluded, work)
    write_common_words(rows)
    student = second_round(first, rows, work)
    match_perspective(student, data)
    card = (BUNDLED / CARD).read_bytes()
    with whole_folder(BUNDLED) as draft:
        (draft / CARD).write_bytes(card)
        write_model(draft, student, data)


if __name__ == "__main__":
    main()
