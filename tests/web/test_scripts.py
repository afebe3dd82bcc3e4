"""The scripts' unit tests, under Node. A rule that both sides need has one table of cases."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path
from urllib.parse import parse_qsl

import pytest

from attention.base.spreadsheet import spreadsheet
from attention.render.payload import positions, sides
from attention.render.scripts import WEB, rules
from attention.sentence.settings import Settings, View, differences, read_view
from tests.support import cases, need

LAYERS = ("board", "python", "blocks", "hosts")


def test_each_folder_of_scripts_imports_only_from_those_before_it():
    assert sorted(LAYERS) == sorted(folder.name for folder in WEB.iterdir())
    upward = [
        (script.name, imported)
        for index, folder in enumerate(LAYERS)
        for script in (WEB / folder).glob("*.js")
        for imported in re.findall(r'"\.\./(\w+)/', script.read_text("utf-8"))
        if imported not in LAYERS[:index]
    ]
    assert upward == []


@pytest.mark.parametrize("file", sorted(Path(__file__).parent.glob("*.test.js")), ids=lambda file: file.name)
def test_under_node(file):
    need(shutil.which("node"), "Node on the PATH")
    env = os.environ | {"RULES": json.dumps(rules())}
    run = subprocess.run(["node", "--test", file], env=env, capture_output=True, encoding="utf-8")
    assert run.returncode == 0, run.stdout + run.stderr


@pytest.mark.parametrize("case", cases("view_cases"), ids=lambda case: case["name"])
def test_python_changes_and_reads_a_view_as_the_table_says(case):
    view = View()
    for changes in case["changes"]:
        view = view.change(**changes)
    assert differences(view, View()) == case["differences"]
    assert sides(view) == [Settings(**side) for side in case["sides"]]
    assert read_view(dict(parse_qsl(case["link"])), View()) == (view, [])
    assert len(set(positions(view))) == case["results"]


def test_python_writes_csv_as_the_table_says():
    for case in cases("csv_cases"):
        rows = [[float(x["number"]) if isinstance(x, dict) else x for x in row] for row in case["rows"]]
        assert spreadsheet(rows, case["comma"]).decode() == case["text"]
