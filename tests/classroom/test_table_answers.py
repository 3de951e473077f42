import pytest

from grader.classroom.review.table_answers import compare_tables

MODEL = "| Method | Fast | Rate |\n|---|---|---|\n| Batch GD | no | 0.5 |\n| Mini-batch GD | yes | 5 |"


@pytest.mark.parametrize(
    "answer",
    [
        "Mine:\n\n|Method|Rate|Fast|\n|-|-|-|\n|minibatch|5|**Yes**|\n|batch gd|5|no|",
        "|Método|Rápido|Tasa|\n|-|-|-|\n|Por lotes|No|5|\n|Minilotes|Sí|5,0|",
        "    | |Batch GD|Mini-batch GD|\n    |-|-|-|\n    |Fast|no|yes|\n    |Rate|5|5|",
        "|Method|Fast|Rate|\n|-|-|-|\n|Batch GD|||\n\n|Method|Fast|Rate|\n|-|-|-|\n|Batch GD|no\n|Mini-batch GD|yes|5|",
    ],
)
def test_cells_meet_in_any_order_or_language(answer):
    assert [cell.agrees for cell in compare_tables(answer, MODEL).cells] == [True, False, True, True]


def test_prose_is_not_compared():
    assert compare_tables("Batch | is slow", MODEL) is None
