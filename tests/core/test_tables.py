"""Workbooks that Excel itself would not write."""

import zipfile

import openpyxl
import pytest

from grader.core.errors import GraderError
from grader.core.tables import read_table


def read_edited(folder, old, new):
    workbook = openpyxl.Workbook()
    for row in ["name", "mark"], ["a", 1], [], ["b", 2]:
        workbook.active.append(row)
    workbook.save(folder / "sound.xlsx")
    with zipfile.ZipFile(folder / "sound.xlsx") as sound, zipfile.ZipFile(folder / "edited.xlsx", "w") as edited:
        assert any(old in sound.read(name) for name in sound.namelist())
        for name in sound.namelist():
            edited.writestr(name, sound.read(name).replace(old, new))
    return read_table(folder / "edited.xlsx", lambda cells: "name" in cells, "a name")


def test_no_row_is_lost_to_a_wrongly_stated_size(tmp_path):
    table = read_edited(tmp_path, b'ref="A1:B4"', b'ref="A1:B2"')
    assert [(row.line, row.cells) for row in table.rows] == [(2, ["a", "1"]), (4, ["b", "2"])]


@pytest.mark.parametrize("old", [b"</sheetData>", b"</workbook>", b"sheet.main+xml"])
def test_a_damaged_workbook_is_named(tmp_path, old):
    with pytest.raises(GraderError, match="edited.xlsx is damaged"):
        read_edited(tmp_path, old, b"")
