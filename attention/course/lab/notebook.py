"""The same tasks in PyTorch, as a Jupyter notebook. docs/lab.ipynb is the English one."""

import json
from typing import Any

from attention.base.i18n import Translator
from attention.course.lab.tasks import HINTS, TASKS, source

KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}


def notebook(t: Translator) -> str:
    cells = [
        _cell("about", "markdown", t("lab.notebook")),
        _cell("imports", "code", "import torch\n\nfrom attention import grade"),
    ]
    lang = "" if t.lang == "en" else f', lang="{t.lang}"'
    for name, task in TASKS.items():
        about = f"## {t(f'exercise.code.{name}.title')}\n\n{t(f'exercise.code.{name}.task')}"
        folds = [
            _fold(t("lab.hint", number=i, total=HINTS - 1), t(f"exercise.code.{name}.hint{i}"))
            for i in range(1, HINTS)  # the last hint names NumPy's functions, so it is left out
        ]
        solution = source(name, t, solved=True, torch=True)
        cells += [
            _cell(f"{name}-task", "markdown", about),
            _cell(f"{name}-code", "code", source(name, t, torch=True)),
            _cell(f"{name}-grade", "code", f'grade("{name}", {task.function}, torch=True{lang})'),
            _cell(
                f"{name}-help",
                "markdown",
                "\n".join([*folds, _fold(t("lab.solution"), f"```python\n{solution}```")]),
            ),
        ]
    whole = {"cells": cells, "metadata": {"kernelspec": KERNEL}, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(whole, indent=1, ensure_ascii=False, sort_keys=True) + "\n"


def _cell(id: str, kind: str, text: str) -> dict[str, Any]:
    cell = {"cell_type": kind, "id": id, "metadata": {}, "source": text.strip().splitlines(keepends=True)}
    return cell | ({"execution_count": None, "outputs": []} if kind == "code" else {})


def _fold(label: str, markdown: str) -> str:
    return f"<details><summary>{label}</summary>\n\n{markdown}\n\n</details>"
