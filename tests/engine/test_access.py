import pytest

from engine.errors import InputError
from engine.inputs.files import read_text
from engine.labs.finished import load
from engine.labs.sources import opened
from tui.export.saving import save


@pytest.mark.parametrize("act", [read_text, load, lambda name: opened([name]), lambda name: save(name, "", "csv")])
@pytest.mark.parametrize("name", ["notes\0.txt", "\ud800"], ids=["null", "surrogate"])
def test_a_pasted_name_that_no_file_can_have_is_refused(act, name):
    with pytest.raises(InputError, match="no file's name can have"):
        act(name)
