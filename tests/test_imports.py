"""What an import pulls in."""

import subprocess
import sys

import pytest

from attention.course import PAGES
from tests.support import ROOT

HEAVY = (
    "streamlit",
    "plotly",
    "pandas",
    "torch",
    "huggingface_hub",
    "tokenizers",
    "safetensors",
    "ml_dtypes",
)
RUNS_CODE = tuple(f"attention.checking.{folder}" for folder in ("judging", "adapting", "files"))


def loaded_by(modules):
    code = f"import sys, {modules}; print(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).split())


@pytest.mark.parametrize(
    "modules",
    [
        "attention",
        "attention.pretrained.downloads, attention.course.models",
        "attention.course.learn",
    ],
)
def test_the_library_and_the_experiments_are_light(modules):
    assert not loaded_by(modules) & set(HEAVY)


def test_the_formula_needs_numpy_alone():
    added = loaded_by("attention; from attention import attend") - loaded_by("numpy")
    packages = {name.partition(".")[0] for name in added} - sys.stdlib_module_names
    assert packages <= {"attention", "numpy"}
    assert not any(name.startswith("attention.pretrained") for name in added)


def test_every_public_name_is_there_and_light():
    assert not loaded_by("attention; [getattr(attention, name) for name in attention.__all__]") & set(HEAVY)


def test_answering_needs_no_streamlit_and_never_imports_what_runs_students_code():
    loaded = loaded_by(", ".join(f"attention.course.{name}" for name in ("answer", *PAGES)))
    assert "streamlit" not in loaded
    assert [name for name in loaded if name.startswith(RUNS_CODE)] == []
