import json
import tomllib

from pydantic import Field

from engine.inputs import Problem
from engine.inputs.writing import as_text, as_toml


def test_only_a_table_of_rows_and_columns_is_lined_up():
    assert as_text({"a": {"x": 1, "y": 2}}) == "   x  y\na  1  2"
    deeper = {"a": {"parents": ["b"], "table": {"x": 1}}}
    assert json.loads(as_text(deeper)) == deeper


def test_tables_within_a_list_stay_inline():
    class Listed(Problem):
        items: list[dict] = Field(description="Some records.")

    data = {"items": [{"names": ["a", "b"], "table": {"x y": {"z": 1.5}}}]}
    assert tomllib.loads(as_toml(Listed, data)) == data
