"""ort:ep=cuda, against tests/tools/mock_cuda_provider.c. Nothing here runs on a GPU."""

import os
import subprocess
import zipfile

import pytest
from building import BUILD, CACHE, f32, model_of_node, write_case
from running import answer, refusal

CUDA = "ort:ep=cuda,version=1.32.0"
EXTRAS = {"cuda": "cublas", "cudnn": "cudnn"}


def write_wheel(folder, package, version, files, metadata=""):
    name = f"{package.replace('-', '_')}-{version}"
    files = files | {
        f"{name}.dist-info/METADATA": (
            f"Metadata-Version: 2.1\nName: {package}\nVersion: {version}\n{metadata}"
        ),
        f"{name}.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    with zipfile.ZipFile(folder / f"{name}-py3-none-any.whl", "w") as wheel:
        for path, content in files.items():
            wheel.writestr(path, content)


@pytest.fixture(scope="module")
def wheels(tmp_path_factory):
    folder, metadata = tmp_path_factory.mktemp("wheels"), ""
    for extra, name in EXTRAS.items():
        library = f"lib{name}.so.99"
        command = ["clang", "-shared", f"-Wl,-soname,{library}", "-xc", "-", "-o", library]
        subprocess.run(command, input=b"int stub;", cwd=folder, check=True)
        files = {f"nvidia/{name}/lib/{library}": (folder / library).read_bytes()}
        write_wheel(folder, f"nvidia-{name}", "99.0", files)
        metadata += f'Provides-Extra: {extra}\nRequires-Dist: nvidia-{name}; extra == "{extra}"\n'
    mock = (BUILD / "tests/libmock-cuda-provider.so").read_bytes()
    files = {"onnxruntime/capi/libonnxruntime.so.1.32.0": mock, "onnxruntime/__init__.py": ""}
    write_wheel(folder, "onnxruntime-gpu", "1.32.0", files, metadata)
    return folder


@pytest.fixture(scope="module")
def fetched(wheels):
    """The environment in which the mock has been fetched."""
    env = os.environ | {
        "XDG_CACHE_HOME": str(wheels / "cache"),
        "PIP_NO_INDEX": "1",
        "PIP_FIND_LINKS": str(wheels),
        "MOCK_REAL": str(CACHE / "ort/1.32.0/libonnxruntime.so.1.32.0"),
        "MOCK_LOG": str(wheels / "log"),
    }
    assert "harness fetch ort-cuda 1.32.0" in refusal("bench", one(wheels), "-b", CUDA, env=env)
    answer("fetch", "ort-cuda", "1.32.0", env=env)
    return env


def one(folder, op="Neg", name="case"):
    return write_case(folder / name, model_of_node(op, [f32(-2)]), [f32(-2)], [f32(2)])


def test_what_was_fetched_runs_exactly_and_without_fallback(fetched, tmp_path):
    env = fetched | {"MOCK_LOG": str(tmp_path / "log")}
    assert answer("conform", one(tmp_path), "-b", CUDA, env=env)["passed"] == 1
    told = set((tmp_path / "log").read_text().split())
    assert {"use_tf32=0", "cudnn_conv_algo_search=HEURISTIC", "deterministic=1"} <= told
    assert {line for line in told if "fallback" in line} == {"session.disable_cpu_ep_fallback=1"}


@pytest.mark.parametrize("missing", [None, "cublas", "cudnn"])
def test_the_libraries_of_a_python_environment(missing, wheels, fetched, tmp_path):
    for path in wheels.glob("*.whl"):
        if not path.name.startswith(f"nvidia_{missing}"):
            with zipfile.ZipFile(path) as wheel:
                wheel.extractall(tmp_path / "site")
    env = fetched | {"PYTHONPATH": str(tmp_path / "site"), "XDG_CACHE_HOME": str(tmp_path)}
    words = ["conform", one(tmp_path), "-b", "ort:ep=cuda"]
    if missing:
        # The case itself needs neither, so it is the start-up that has noticed.
        assert f"lib{missing}.so.99" in refusal(*words, env=env)
    else:
        assert answer(*words, env=env)["passed"] == 1


def test_the_case_after_a_cuda_failure_gets_a_fresh_worker(fetched, tmp_path):
    one(tmp_path, "Abs", "a")
    one(tmp_path, "Neg", "b")
    first, second = answer("conform", tmp_path, "-b", CUDA, status=1, env=fetched)["results"]
    assert "CUDA failure 700" in first["message"] and second["result"] == "passed"


def test_the_reproducer_asks_for_the_provider(fetched, tmp_path):
    case, out = one(tmp_path, "Abs"), tmp_path / "out"
    # Each try would start a worker.
    words = ["-b", f"{CUDA},opt=none", "--time", "2s", "--out", out]
    answer("minimize", case, *words, status=1, env=fetched)
    script = (out / "repro.py").read_text()
    assert '("CUDAExecutionProvider", exact)' in script and "harness" not in script
    # The onnxruntime of the tests has only the CPU provider, on which the model would pass.
    done = subprocess.run(["python3", out / "repro.py"], capture_output=True, text=True)
    assert "it needs onnxruntime-gpu" in done.stderr
