"""Every example in the manual and the docstrings runs. The blocks of one page share their names."""

import doctest
import inspect
import re
import shutil
from importlib import import_module
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

import paretoid

ROOT = Path(__file__).parent.parent
BLOCK = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
EXAMPLES = {
    str(page.relative_to(ROOT)): blocks
    for page in PAGES
    if (blocks := BLOCK.findall(page.read_text(encoding="utf-8")))
}
SOURCE = Path(paretoid.__file__).parent
MODULES = [
    ".".join(path.relative_to(SOURCE.parent).with_suffix("").parts).removesuffix(".__init__")
    for path in sorted(SOURCE.rglob("*.py"))
    if ">>> " in path.read_text(encoding="utf-8")
]


def test_the_examples_are_found():
    assert {"README.md", "docs/selecting.md", "docs/clustering.md"} <= set(EXAMPLES)


@pytest.mark.parametrize("page", EXAMPLES)
def test_examples_run(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")
    names = {"__name__": "example"}
    for block in EXAMPLES[page]:
        exec(compile(block, page, "exec"), names)


@pytest.mark.parametrize("module", MODULES)
def test_docstring_examples_give_what_they_show(module, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    plt.switch_backend("agg")
    failed, tried = doctest.testmod(import_module(module), extraglobs={"paretoid": paretoid})
    plt.close("all")
    assert tried
    assert not failed


@pytest.mark.parametrize("package", ["selection", "metrics", "datasets", "plots", "tables"])
def test_public_functions_have_an_example(package):
    module = import_module(f"paretoid.{package}")
    functions = filter(inspect.isfunction, (getattr(module, name) for name in module.__all__))
    assert {">>> " in function.__doc__ for function in functions} == {True}


def test_baselines_and_fmfcmdm_have_an_example():
    module = import_module("paretoid.baselines")
    estimators = [paretoid.FMFCMDM, *(getattr(module, name) for name in module.__all__)]
    assert all(">>> " in estimator.__doc__ for estimator in estimators)


def test_help_opens_with_a_short_signature():
    assert len(str(inspect.signature(paretoid.select))) < 900
