import nbformat
import pytest
from nbclient import NotebookClient

from tests.footage import ROOT

SHOWS = {
    "tour": ["K2208", "False", "cat", "data:image/jpeg", "('0:25', 'frames')", "Harbour Museum"],
    "adding_a_tool": ["'darkness'", "At 0:31"],
    "live": [">red<", "Platform 4", "Delayed"],
    "evals": ["value=1.0", "Copenhagen"],
}


@pytest.mark.parametrize("path", sorted(ROOT.glob("notebooks/*.ipynb")), ids=lambda path: path.stem)
def test_the_notebook_runs_and_shows_its_results(path, demo):
    notebook = nbformat.read(path, as_version=4)
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": path.parent}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    shown = " ".join(text for output in outputs for text in output.get("data", {}).values())
    assert [text for text in SHOWS[path.stem] if text not in shown] == []
