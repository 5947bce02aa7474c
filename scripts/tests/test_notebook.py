"""The notebook runs from nothing, and reaches the published answer."""

import nbformat
from nbclient import NotebookClient


def test_the_notebook_solves_ernie_and_draws_its_plots(checkout, tmp_path):
    notebook = nbformat.read(checkout / "scripts/explore.ipynb", as_version=4)
    (tmp_path / "scripts").mkdir()
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": tmp_path / "scripts"}}).execute()

    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    printed = "".join(output.text for output in outputs if output.get("name") == "stdout")
    assert printed.splitlines() == [
        "North 11 14 15 17 20 24 reaches 6672",
        "West 12 13 16 19 22 23 reaches 6636",
        "East 5 7 8 10 18 21 reaches 4958",
        "South 1 2 3 4 6 9 reaches 65",
        "Phone numbers: 13141293 and 12931314",
    ]
    assert sum("image/png" in output.get("data", {}) for output in outputs) == 3
