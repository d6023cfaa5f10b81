import io

import numpy as np
import openpyxl
import pandas as pd
import pytest

from engagecut.errors import EngagecutError
from engagecut.sheets import numbers, read_sheet, write_sheet

CLEAN = "second,score,note\n0,0.512,Zoë\n1,,b\n1200,0.25,c\n"


def read(tmp_path, data):
    path = tmp_path / "table.csv"
    path.write_bytes(data if isinstance(data, bytes) else data.encode())
    table = read_sheet(path, ("second", "score"))
    return table, numbers(table, "second"), numbers(table, "score", 0, 1)


@pytest.mark.parametrize(
    "data",
    [
        CLEAN,
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("cp1252"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace("\n", "\r"),
        "Viewer 7\n\n" + CLEAN + ",,\n\n",
        "sep=;\nSecond ;SCORE;note;\n0;0,512;Zoë;\n1;n/a;b;\n1.200;0,25;c;\n",
        'note, score, second\nZoë, "0.512", 0\nb, NaN, 1.0\nc, 2.5e-1, "1,200"\n',
    ],
)
def test_what_spreadsheets_save_reads_alike(tmp_path, data):
    table, second, score = read(tmp_path, data)
    assert second.tolist() == [0, 1, 1200]
    np.testing.assert_array_equal(score, [0.512, np.nan, 0.25])
    assert table["note"].iloc[0] == "Zoë"


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("second,points\n0,1\n", "no column named score"),
        ("second,score\n", "no rows"),
        ("title\nsecond,score\n0,0.5\n\n1,about 0.5\n", "line 5: score is 'about 0.5'"),
        ("second,score\n0,75\n", "1 or less"),
        ("second,score\n0,inf\n", "finite"),
        ("second,score\n0,0,5\n", "line 2, has more cells"),
        ('second,score\n"1,200",1\n', "thousands or decimals"),
        ("second,score,Score\n0,1,1\n", "two columns named score"),
        (b"PK\x03\x04 a workbook", "not a CSV file"),
        ("second,score\n0," + "9" * 200_000, "not a CSV table"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_tables_name_their_fault(tmp_path, data, cause):
    with pytest.raises(EngagecutError, match=cause):
        read(tmp_path, data)


def test_a_workbook_is_read_from_the_sheet_that_has_the_table(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["About this export"])
    sheet = workbook.create_sheet()
    sheet["B1"] = "Viewer 7"
    for row in (
        [],
        [None, "Second ", "SCORE"],
        [None, 0, 0.512],
        [None, 1, None, "check this"],
        [],
        [None, 1200, "a lot"],
    ):
        sheet.append(row)
    workbook.save(path := tmp_path / "table.XLSX")
    table = read_sheet(path, ("second", "score"))
    assert numbers(table, "second").tolist() == [0, 1, 1200]
    np.testing.assert_array_equal(numbers(table[:2], "score"), [0.512, np.nan])
    with pytest.raises(EngagecutError, match="line 7: score is 'a lot'"):
        numbers(table, "score")
    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(EngagecutError, match="not a workbook, or is damaged"):
        read_sheet(path, ("second", "score"))


def test_a_small_workbook_of_very_wide_rows_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("engagecut.sheets.MAX_SHEET_BYTES", 2**20)
    workbook = openpyxl.Workbook()
    for row in range(1, 100):
        workbook.active.cell(row, 16_000, 1)
    workbook.save(path := tmp_path / "wide.xlsx")
    with pytest.raises(EngagecutError, match="unpacks to over 1 MB"):
        read_sheet(path, ("second", "score"))


def test_one_rare_character_does_not_change_the_encoding(tmp_path):
    assert read(tmp_path, "second,score\n−2,0.5\n")[1].tolist() == [-2]


def test_written_text_cannot_run_as_a_formula():
    out = io.StringIO()
    write_sheet(pd.DataFrame({"note": ["=1+1", " @x", "plain", "", None], "value": [-1, 2, 3, 4, 5]}), out)
    assert out.getvalue() == "note,value\n'=1+1,-1\n' @x,2\nplain,3\n,4\n,5\n"
