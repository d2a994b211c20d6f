"""The disk cache of the kernels, and running them without compiling."""

import ast
import errno
import importlib.util
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numba
import numpy as np
import pytest
from numba.core import caching, cpu, runtime

import paretoid
from paretoid.geometry import jit

PACKAGE = Path(paretoid.__file__).parent
KERNEL = """
from paretoid.geometry.jit import kernel
from paretoid.geometry.medoids import TIE

@kernel
def scaled(x):
    return x * TIE
"""


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Return a function that imports a kernel anew, checks it, and says if it had to compile."""
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "cache"))
    (tmp_path / "sample.py").write_text(KERNEL)

    def run():
        spec = importlib.util.spec_from_file_location("sample", tmp_path / "sample.py")
        module = importlib.util.module_from_spec(spec)
        monkeypatch.setitem(sys.modules, "sample", module)
        spec.loader.exec_module(module)
        assert module.scaled(3.0) == 3 * module.TIE
        return "loaded" if module.scaled.stats.cache_hits else "compiled"

    assert [run(), run()] == ["compiled", "loaded"]
    return run


def with_bits_flipped(data):
    at = len(data) // 2
    return data[:at] + bytes(byte ^ 1 for byte in data[at : at + 64]) + data[at + 64 :]


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: bytes(len(data)),
        with_bits_flipped,
    ],
)
def test_a_damaged_file_is_compiled_again_and_replaced(run, tmp_path, suffix, damage):
    (file,) = tmp_path.rglob(f"*.{suffix}")
    file.write_bytes(damage(file.read_bytes()))
    assert [run(), run()] == ["compiled", "loaded"]


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_a_file_that_cannot_be_read_or_replaced_is_compiled_again(run, tmp_path, suffix):
    (file,) = tmp_path.rglob(f"*.{suffix}")
    file.unlink()
    file.mkdir()
    assert [run(), run()] == ["compiled", "compiled"]


def test_old_code_is_not_loaded_after_the_disk_filled_up(run, tmp_path, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    (tmp_path / "sample.py").write_text(KERNEL + "\nTIE = 0.5\n")
    jit._read.cache_clear()
    monkeypatch.setattr(caching.IndexDataCacheFile, "_save_data", full)
    assert [run(), run()] == ["compiled", "compiled"]


@pytest.mark.parametrize(
    ("owner", "name"),
    [
        (caching, "FunctionCache"),
        (caching.IndexDataCacheFile, "load"),
        (caching.CompileResultCacheImpl, "rebuild"),
        (runtime, "rtsys"),
    ],
)
def test_kernels_compile_when_a_private_part_is_gone(run, monkeypatch, owner, name):
    monkeypatch.delattr(owner, name)
    assert run() == "compiled"


def test_options_that_numba_does_not_know_are_left_out(monkeypatch):
    assert jit.helper(lambda x: x).targetoptions["_nrt"] is False
    monkeypatch.delattr(cpu._options_mixin, "_nrt")
    inner = jit.helper(lambda x: x.sum())
    assert "_nrt" not in inner.targetoptions
    assert jit.kernel(lambda x: inner(x))(np.ones(3)) == 3


def python(code, folder, **variables):
    environment = {**os.environ, **variables}
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=folder, env=environment, capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.strip()


def test_a_constant_that_changes_in_another_module_reaches_the_kernel(tmp_path):
    shutil.copytree(PACKAGE, tmp_path / "paretoid", ignore=shutil.ignore_patterns("__pycache__"))
    (tmp_path / "sample.py").write_text(KERNEL)
    code = "from sample import scaled; print(scaled(1.0), len(scaled.stats.cache_hits))"
    assert python(code, tmp_path) == "1e-12 0"
    with (tmp_path / "paretoid/extras.py").open("a") as unrelated:
        unrelated.write("\n")
    assert python(code, tmp_path) == "1e-12 1"
    with (tmp_path / "paretoid/geometry/medoids.py").open("a") as home:
        home.write("TIE = 0.25\n")
    assert python(code, tmp_path) == "0.25 0"


def test_the_fingerprint_follows_every_import_that_python_does():
    for path in PACKAGE.rglob("*.py"):
        names = set()
        for node in ast.parse(path.read_bytes()).body:
            if isinstance(node, ast.ImportFrom):
                assert node.level == 0, f"{path} has a relative import"
                names |= {node.module, *(f"{node.module}.{alias.name}" for alias in node.names)}
            elif isinstance(node, ast.Import):
                names |= {alias.name for alias in node.names}
        stems = [PACKAGE.parent.joinpath(*name.split(".")) for name in names]
        files = {file for stem in stems for file in (stem.with_suffix(".py"), stem / "__init__.py")}
        ours = {file for file in files if file.is_file() and PACKAGE in file.parents}
        assert ours <= set(jit._read(path)[1]), path


BOTH_JOBS = """
import numpy as np
from paretoid import ParetoArchive, ParetoClustering, select

rng = np.random.default_rng(0)
front = rng.dirichlet([1, 1, 1], 40)
for method in "kmeans", "greedy", "greedy-removal", "ward", "single", "complete":
    print(select(front, 3, method=method).indices)
print(select(front, 3, effort="fast").indices, select(front, 3, indicator="hypervolume").indices)
archive = ParetoArchive()
archive.add(rng.random((300, 3)), range(300))
print(archive.rows)
blobs = rng.normal(size=(2, 12, 2)) + [[[0]], [[9]]]
print(ParetoClustering(2).fit_predict(blobs.reshape(-1, 2)))
"""


def test_plain_python_gives_what_compiled_code_does(tmp_path, capsys):
    exec(BOTH_JOBS, {})
    check = "from paretoid.geometry import lanes; assert lanes.lowest_bit(8) == 3"
    plain = python(BOTH_JOBS + check, tmp_path, NUMBA_DISABLE_JIT="1")
    assert plain == capsys.readouterr().out.strip()


def test_plain_lanes_pass_the_tests_of_lanes(tmp_path):
    arguments = [str(Path(__file__).with_name("test_lanes.py")), "-p", "no:cacheprovider"]
    code = f"import pytest; raise SystemExit(pytest.main({arguments}))"
    assert " passed" in python(code, tmp_path, NUMBA_DISABLE_JIT="1")
