import csv
import gzip
import io
import json
from datetime import UTC, datetime

import openpyxl
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from comity.errors import InputError
from comity.files.dates import read_dates
from comity.files.labelled import label_columns, read_labelled
from comity.files.readers.source import ReadOptions
from comity.files.table import open_table

ROWS = [
    ("007", 'Größe, "wirklich"; ja\nzweite Zeile'),
    ("010", "NA"),
    ("011", "null"),
    ("012", "=1+1"),
]
RECORDS = [{"id": identifier, "text": text} for identifier, text in ROWS]


def read(path, **options):
    with open_table(path, ReadOptions(**options)) as table:
        return [(row["id"], row["text"]) for row in table]


def delimited(rows, **dialect):
    file = io.StringIO()
    csv.writer(file, **dialect).writerows(rows)
    return file.getvalue()


CLEAN = delimited([("id", "text"), *ROWS], lineterminator="\n")
SAVED = {
    "clean.csv": CLEAN.encode(),
    "excel.csv": delimited([("ID", "Kommentar"), *ROWS], delimiter=";").encode("utf-8-sig"),
    "titled.csv": delimited(
        [["Export of comments"], [], (" Id ", "TEXT"), ROWS[0], [], ("", ""), *ROWS[1:]]
    ).encode(),
    "tabs.tsv": delimited([("id", "text"), *ROWS], delimiter="\t").encode(),
    "packed.csv.gz": gzip.compress(CLEAN.encode()),
    "lines.jsonl": "\n\n".join(map(json.dumps, RECORDS)).encode(),
    "list.json": json.dumps(RECORDS, indent=1).encode(),
    "wrapped.json": json.dumps({"comments": RECORDS}).encode(),
    "no-ending": json.dumps(RECORDS).encode(),
}


@pytest.mark.parametrize("name", SAVED)
def test_files_as_people_save_them(tmp_path, name):
    (tmp_path / name).write_bytes(SAVED[name])
    assert read(tmp_path / name) == ROWS


def test_parquet(tmp_path):
    pl.DataFrame(RECORDS).write_parquet(tmp_path / "a[1].parquet")
    assert read(tmp_path / "a[1].parquet") == ROWS


def test_xlsx_with_a_title_and_an_id_formatted_with_zeros(tmp_path):
    book = openpyxl.Workbook()
    for row in (["Kommentare im Mai"], [], ["Nr", "Kommentar"], [7, ROWS[0][1]], ROWS[1]):
        book.active.append(row)
    book.active["A4"].number_format = "000"
    book.save(tmp_path / "in.xlsx")
    assert read(tmp_path / "in.xlsx") == ROWS[:2]


@given(
    st.lists(
        st.text(st.sampled_from('ab ,;\t"\n|ä'), min_size=1).filter(str.strip),
        min_size=1,
        max_size=6,
    ),
    st.sampled_from(",;\t"),
)
def test_any_text_survives_any_separator(tmp_path_factory, texts, separator):
    rows = [(str(number), text) for number, text in enumerate(texts)]
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_bytes(delimited([("id", "text"), *rows], delimiter=separator).encode())
    try:
        assert read(path) == rows
    except InputError as error:
        assert separator == "\t" and "if quotes enclose cells" in str(error)


def test_unquoted_tsv_without_a_header(tmp_path):
    (tmp_path / "in.tsv").write_text('"Stray" quote\tOTHER\nsecond"\tOFFENSE\n')
    assert [text for _, text in read(tmp_path / "in.tsv", columns={"text": "1"})] == [
        '"Stray" quote',
        'second"',
    ]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_refused_until_it_is_named(tmp_path, encoding):
    (tmp_path / "in.csv").write_bytes(CLEAN.encode(encoding))
    with pytest.raises(InputError, match=f"--encoding {encoding}"):
        read(tmp_path / "in.csv")
    assert read(tmp_path / "in.csv", encoding=encoding) == ROWS


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", b"", "empty"),
        ("a.csv", b"id,text\n1,one,two\n", "Line 2 has 3 cells"),
        ("a.csv", b"body,comment\na,b\n", "--text-column"),
        ("a.jsonl", b'{"text": "a"}\n{"text": \n', "Line 2"),
        ("a.json", b"[" * 100_000, "nested"),
        ("a.csv.gz", gzip.compress(CLEAN.encode())[:-9], "damaged gzip"),
        ("a.xlsx", b"PK\x03\x04broken", "not a readable xlsx"),
        ("a.parquet", b"PAR1broken", "not a readable Parquet"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_broken_file_is_refused_with_the_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=cause):
        read(tmp_path / name)


def test_an_archive_cannot_blow_up(tmp_path):
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(b"a" * 2**20) * 300)
    with pytest.raises(InputError, match="unpacks to over"):
        read(tmp_path / "a.csv.gz")


def labels_of(path, heading, cells):
    path.write_text(
        delimited([("text", heading), *(("x", cell) for cell in cells)]), encoding="utf-8"
    )
    with open_table(path) as table:
        return [
            c.labels.get("reject") for c in read_labelled(table, label_columns(table, [heading]))
        ]


def test_labels_as_people_write_them(tmp_path):
    path = tmp_path / "in.csv"
    assert (
        labels_of(path, "Status", ["1", "TRUE", "offline", "Gelöscht", "spam", "1,0"]) == [True] * 6
    )
    assert labels_of(path, "label", ["0", "false", "Online", "approved", ""]) == [False] * 4 + [
        None
    ]
    assert labels_of(path, "approved", ["1", "0"]) == [False, True]
    with pytest.raises(InputError, match="line 3: cannot place 'maybe'"):
        labels_of(path, "label", ["1", "maybe"])


def date_of(path, cell):
    path.write_text(delimited([("text", "Datum"), ("x", cell)]), encoding="utf-8")
    with open_table(path) as table:
        return read_dates(table)[0]


@pytest.mark.parametrize(
    "cell", ["2026-03-14T00:00:00Z", "14.03.2026", "3/14/2026", "14. März 2026", "1773446400"]
)
def test_date_spellings(tmp_path, cell):
    assert date_of(tmp_path / "in.csv", cell) == datetime(2026, 3, 14, tzinfo=UTC)


def test_an_ambiguous_date_is_refused(tmp_path):
    with pytest.raises(InputError, match="--date-format"):
        date_of(tmp_path / "in.csv", "03/04/2026")
