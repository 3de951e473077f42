"""From the download to the filled sheet, with review in a real browser."""

import csv
import zipfile

import pytest
from playwright.sync_api import expect

from tests.classroom.commands import FAKE, REAL, reviewing, run
from tests.classroom.fakes import work, write_files, write_zip

MARKUP = "<img src=x onerror=alert(1)><script>alert(2)<b>=1+1\x1b[2J"
WORKS = [work(), work(["off-by-one"], why="It adds."), work(["off-by-one"], why="Adding."), work(why=None)]
DOWNLOADS = {
    "canvas": (
        "s{n}_{n}_50{n}_work.ipynb",
        "Student,ID,SIS Login ID,Section,Week 1 (91)\n    Points Possible,,,,10.00\n",
        "s{n},{n},login{n},A,\n",
    ),
    "moodle": (
        "s{n}_{n}_assignsubmission_file/work.ipynb",
        "Identifier,Full name,Status,Maximum grade,Grade\n",
        "Participant {n},s{n},Submitted,10.00,\n",
    ),
}


@pytest.mark.parametrize("system", DOWNLOADS)
def test_download_to_sheet(tmp_path, out, page, system):
    name, header, row = DOWNLOADS[system]
    download = write_zip(tmp_path / "download.zip", {name.format(n=n): text for n, text in enumerate(WORKS, 1)})
    sheet = write_files(tmp_path, {"sheet.csv": header + "".join(row.format(n=n) for n in range(1, 6))}) / "sheet.csv"
    assert "Written answers to mark: 4" in run(FAKE, "grade", "sums", download, "--out", out, "--no-sandbox")

    with reviewing(out) as address:
        page.goto(address)
        page.get_by_text("Explain the sum").click()
        expect(page.locator("#answer")).to_have_text("Because.")
        page.keyboard.type("9\n")
        expect(page.locator("#status")).to_have_text("Give between 0 and 4 points.")
        page.keyboard.type("f\n" + "2,5")
        page.keyboard.press("Tab")
        page.keyboard.type("Say why.\n" + "1\n" + "u\n")
        expect(page.locator("#status")).to_contain_text("Undid: s3_3")
        expect(page.locator("#answer")).to_have_text("Adding.")
        page.keyboard.type("q\n" + "z\n")
        expect(page.locator("#done")).to_be_focused()
        expect(page.locator("#count")).to_have_text("4 of 4 marked")

        page.get_by_role("link", name="Mistakes").click()
        page.wait_for_url("**/mistakes")
        page.get_by_label("Credit").fill("80")
        page.get_by_label("Reason").fill("The statement was unclear.")
        page.keyboard.press("Enter")
        expect(page.locator("#status")).to_have_text("Saved.")

        page.get_by_role("link", name="s3_3").click()
        task = page.locator("#use")
        task.get_by_text("Override").click()
        task.get_by_label("Points").fill("1")
        task.get_by_label("Reason").fill("Typed in by hand.")
        page.keyboard.press("Enter")
        expect(page.locator("#total")).to_have_text("11.5 / 20")

    assert "No hand-in: s5 (5)" in run(REAL, "export", out, "--to", system, "--sheet", sheet)
    rows = list(csv.reader((out / f"export/{system}-grades.csv").read_text().splitlines()))
    assert [row[-1] for row in rows[-5:]] == ["10.00", "8.25", "5.75", "8.00", ""]
    assert [row[:-1] for row in rows] == [row[:-1] for row in csv.reader(sheet.read_text().splitlines())]
    with zipfile.ZipFile(out / "export/feedback.zip") as feedback:
        assert [b"Say why." in feedback.read(name) for name in feedback.namelist()] == [False, True, True, False]


def test_markup_stays_text_on_every_page(tmp_path, out, page):
    name = MARKUP.partition("\x1b")[0] + "#?&'"
    files = {f"{name}.py": work(["off-by-one"], why=MARKUP, got=MARKUP), f"{name}.pdf": "", "s02.py": work()}
    run(FAKE, "grade", "sums", write_zip(tmp_path / "c.zip", files), "--out", out, "--no-sandbox", "--jobs", 1)

    def is_text():
        expect(page.locator("body")).to_contain_text("onerror=alert(1)")
        return page.locator("img").count() == 0 and "\x1b" not in page.locator("body").inner_text()

    with reviewing(out) as address:
        page.goto(address + "question/why")
        assert is_text()
        page.locator("#comment").fill(name)
        page.locator("#points").fill("1")
        page.keyboard.press("Enter")
        expect(page.locator("#status")).to_contain_text("Saved")
        assert is_text()
        for path in "", "history", "students", "mistakes":
            page.goto(address + path)
            assert is_text()
        page.get_by_role("link", name="onerror").click()
        expect(page.locator("#total")).to_have_text("12 / 20")
        assert is_text()
        page.get_by_role("link", name="Read").click()
        assert is_text()
    page.goto((out / "index.html").as_uri())
    assert is_text()
    page.get_by_role("link", name="onerror").last.click()
    expect(page.locator("body")).to_contain_text("One too many.")
    assert is_text()
