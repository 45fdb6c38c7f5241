import csv
import json

import openpyxl
import polars as pl
import pytest
from selectolax.lexbor import LexborHTMLParser
from support.samples import RUDE, write_csv

TEXTS = [RUDE, "=SUM(A1:A9)", "<script>alert(1)</script> you idiot", "<r><t>tags</t></r>"]


@pytest.fixture
def scored(cli, tmp_path):
    def write(ending, *options):
        rows = [
            {"id": f"00{n}", "verdict": "theirs", "text": t, "votes": n}
            for n, t in enumerate(TEXTS)
        ]
        output = tmp_path / f"out.{ending}"
        assert cli("score", write_csv(tmp_path / "in.csv", rows), "-o", output, *options).code == 0
        return output

    return write


def test_json_keeps_the_other_columns_and_masks(scored):
    first = json.loads(scored("json", "--mask").read_text())[0]
    assert (first["id"], first["verdict"], first["input_verdict"], first["votes"]) == (
        "000",
        "review",
        "theirs",
        "0",
    )
    assert first["masked_text"].endswith(" *****.") and first["text"] == RUDE


def test_csv_holds_no_formula(scored):
    with scored("csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    assert list(rows[0])[:4] == ["id", "input_verdict", "text", "votes"]
    assert rows[1]["text"] == "'=SUM(A1:A9)" and float(rows[0]["toxicity"]) > 0.7


def test_xlsx_cells_stay_text(scored):
    cells = openpyxl.load_workbook(scored("xlsx")).active["C"][1:]
    assert [(cell.value, cell.data_type) for cell in cells] == [(text, "s") for text in TEXTS]


def test_parquet_has_typed_columns(scored):
    table = pl.read_parquet(scored("parquet"))
    assert table["text"].to_list() == TEXTS and table["id"][0] == "000"
    assert table["toxicity"].dtype == pl.Float64 and "idiot" in table["spans"][0][-1]["text"]


def test_the_page_highlights_and_escapes(scored):
    page = LexborHTMLParser(scored("html").read_text())
    assert [cell.text() for cell in page.css("td.text")] == TEXTS
    assert "idiot" in page.css_first("mark").text() and not page.css("script")
