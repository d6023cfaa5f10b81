"""The converted networks, their engines and the batching. Only the last test needs a GPU."""

import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnx
import pytest

from engagecut.errors import EngagecutError
from engagecut.models import device
from engagecut.models.face.canvas import Canvas
from engagecut.models.face.finder import main_face
from engagecut.models.face.mesh import FaceNetworks
from engagecut.models.gpu import engines
from engagecut.models.gpu.batching import Batcher
from engagecut.models.gpu.convert import convert, onnx_path
from engagecut.models.packs import load_pack
from engagecut.models.runtime import OpenVino, import_openvino
from engagecut.settings import Settings
from tests.support.media import portrait


@pytest.fixture(scope="module")
def pack():
    return load_pack(Settings())


@pytest.fixture(scope="module")
def files(pack):
    return [file for file in (pack.detector, pack.mesh, pack.expressions) if file]


@pytest.fixture(scope="module")
def cpu():
    return OpenVino(Settings().cache_dir)


@pytest.fixture(scope="module")
def cache(files):
    convert(files, Settings().cache_dir)
    return Settings().cache_dir


class ConvertedOnCpu:
    """Runs the files that TensorRT is given, with their half-precision weights."""

    def __init__(self, cache):
        self.cache = cache

    def load(self, file):
        model = (
            import_openvino()
            .Core()
            .compile_model(onnx_path(file, self.cache), "CPU", {"INFERENCE_PRECISION_HINT": "f32"})
        )
        return lambda batch: [output.reshape(len(batch), -1) for output in model(batch).to_tuple()]


def landmark_error(pack, reference, runtime):
    """As a share of the distance between the eyes."""
    expected, got = (
        main_face(FaceNetworks(pack, each), Canvas(portrait())).points for each in (reference, runtime)
    )
    return np.linalg.norm(got - expected, axis=1).mean() / np.linalg.norm(expected[263] - expected[33])


@pytest.mark.tensorrt
def test_converted_networks_match_the_originals_at_any_batch_size(pack, files, cpu, cache):
    for file in files:
        original, converted = cpu.load(file), ConvertedOnCpu(cache).load(file)
        for size in (1, 2, 7):
            batch = device.trial_batch(file, size)
            for expected, got in zip(original(batch), converted(batch), strict=True):
                assert np.abs(got - expected).mean() < 0.005 * max(np.abs(expected).mean(), 0.1)
        kinds = {tensor.data_type for tensor in onnx.load(onnx_path(file, cache)).graph.initializer}
        assert (onnx.TensorProto.FLOAT16 in kinds) == (file.name != "expressions")
    assert landmark_error(pack, cpu, ConvertedOnCpu(cache)) < 0.005


@pytest.mark.tensorrt
def test_an_engine_is_built_for_each_network_and_kept_for_its_gpu(files, cache, tmp_path):
    (tmp_path / "onnx").symlink_to(cache / "onnx")
    runtime = engines.TensorRt(tmp_path, "one GPU")
    built = {runtime.engine_path(file): None for file in files}
    stamps = [path.stat().st_mtime_ns for path in built]
    assert all(path.stat().st_size > 100_000 for path in built)
    assert [runtime.engine_path(file).stat().st_mtime_ns for file in files] == stamps
    assert engines.TensorRt(tmp_path, "another GPU").engine_path(files[0]) not in built


def test_batching_joins_streams_and_gives_each_its_own_rows(pack, cpu):
    network, sizes, all_waiting = cpu.load(pack.detector), [], threading.Barrier(8)
    inputs = np.split(device.trial_batch(pack.detector, 16), [1, 2, 3, 4, 5, 6, 7])

    def counting(batch):
        sizes.append(len(batch))
        return network(batch)

    def stream(batch):
        all_waiting.wait()
        return [batcher(batch) for _ in range(4)][-1]

    batcher = Batcher(counting, most=6, deadline_s=0.05)
    with ThreadPoolExecutor(8) as pool:
        for batch, outputs in zip(inputs, pool.map(stream, inputs), strict=True):
            assert all(np.array_equal(*pair) for pair in zip(outputs, network(batch), strict=True))
    assert (max(sizes), sum(sizes)) == (6, 4 * 16)
    assert len(sizes) < 4 * 8


def test_a_failing_batch_fails_its_callers_and_no_later_one():
    batcher = Batcher(lambda batch: [np.linalg.inv(batch)])
    with pytest.raises(np.linalg.LinAlgError):
        batcher(np.zeros((1, 1, 1)))
    assert batcher(np.full((1, 1, 1), 2.0))[0].item() == 0.5


def test_a_gpu_that_gives_other_results_is_not_used(pack, cpu, monkeypatch):
    class Drifting:
        def __init__(self, *_):
            pass

        def load(self, file):
            return lambda batch: [output * 1.05 for output in cpu.load(file)(batch)]

    monkeypatch.setattr(device, "gpu_name", lambda: "a faulty GPU")
    monkeypatch.setattr(engines, "TensorRt", Drifting)
    assert isinstance(device.choose_runtime(Settings(device="auto"), pack, 1), OpenVino)
    with pytest.raises(EngagecutError, match="failed its start-up check"):
        device.choose_runtime(Settings(device="gpu"), pack, 1)


@pytest.mark.gpu
@pytest.mark.skipif(device.gpu_name() is None, reason="needs an NVIDIA GPU")
def test_tensorrt_gives_the_results_of_the_cpu(pack, cpu, cache):
    gpu = engines.TensorRt(cache, device.gpu_name())
    device.check_against(cpu, gpu, pack)
    assert landmark_error(pack, cpu, gpu) < 0.01
