"""Tables as people save them."""

import zipfile

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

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


NAMES = [
    "José Núñez",
    "Niccolò D’Angelo",
    "Çelik Gül",
    "Íñigo Peña",
    "Zoë Müller",
    "Ana María",
    "Søren Æ",
    "O'Neil, É.",
    "João Mª",
]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@settings(max_examples=25, derandomize=True, deadline=None, database=None)
@given(names=st.lists(st.sampled_from(NAMES), min_size=1, max_size=30), separator=st.sampled_from(";\t"))
def test_text_as_excel_saves_it(tmp_path_factory, encoding, names, separator):
    path = tmp_path_factory.getbasetemp() / "saved.csv"
    text = "".join(f"{name}{separator}{number}\r\n" for number, name in enumerate(["name", *names]))
    path.write_bytes(text.encode(encoding))
    table = read_table(path, lambda cells: "name" in cells, "a name")
    assert [row[0] for row in table.rows] == names
    assert table.to_csv().decode("utf-8-sig") == text
