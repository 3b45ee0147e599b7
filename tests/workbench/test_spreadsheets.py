import csv
import io
import json

import pytest

from workbench.core.formats.spreadsheets import DelimitedFile, csv_text, json_lines


def read_back(rows):
    return list(csv.reader(io.StringIO(csv_text(rows).encode().decode("utf-8-sig"), newline="")))


@pytest.mark.parametrize("text", ["=1+1", "+1", "-x", "@SUM(A1)", "\tx", "\r=1", "  =1", "＝1"])
def test_text_that_a_spreadsheet_would_run_is_marked_as_text(text):
    assert read_back([[text]]) == [[f"'{text}"]]


def test_numbers_and_other_text_are_left_alone():
    assert read_back([[-1.5, None, 'a, "b"\nc', "a=b", "中"]]) == [["-1.5", "", 'a, "b"\nc', "a=b", "中"]]


def test_a_json_record_stays_on_one_line():
    record = {"text": "a\nb\u2028c\x85中"}
    assert [json.loads(line) for line in "".join(json_lines([record])).splitlines()] == [record]


def test_rows_keep_their_line_numbers_past_titles_blanks_and_quoted_line_ends():
    table = DelimitedFile(["Title", "First name;B", "", '"x', 'y";1', " z ;2;;"], "file", ["first_name", "b"])
    assert list(table) == [(4, ["x\ny", "1"]), (6, ["z", "2"])]
