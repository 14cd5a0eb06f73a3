import json

from engine.inputs.writing import as_text


def test_only_a_table_of_rows_and_columns_is_lined_up():
    assert as_text({"a": {"x": 1, "y": 2}}) == "   x  y\na  1  2"
    deeper = {"a": {"parents": ["b"], "table": {"x": 1}}}
    assert json.loads(as_text(deeper)) == deeper
