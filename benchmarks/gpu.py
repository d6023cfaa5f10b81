"""Faces a second through the landmark and expression networks on TensorRT.

python -m benchmarks.gpu [--device cpu]
"""

import argparse
import time
from concurrent.futures import ThreadPoolExecutor

from engagecut.models.device import choose_runtime, trial_batch
from engagecut.models.gpu.batching import MAX_BATCH
from engagecut.models.packs import load_pack
from engagecut.settings import Settings

LENGTH_S = 5


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="gpu")
    settings = Settings(device=parser.parse_args().device)
    pack = load_pack(settings)
    runtime = choose_runtime(settings, pack, 1)
    files = [file for file in (pack.mesh, pack.expressions) if file]
    networks = [runtime.load(file) for file in files]

    def stream(size):
        batches, faces, end = [trial_batch(file, size) for file in files], 0, time.monotonic() + LENGTH_S
        while time.monotonic() < end:
            for network, batch in zip(networks, batches, strict=True):
                network(batch)
            faces += size
        return faces

    for streams, size in ((2, MAX_BATCH), (MAX_BATCH, 1)):
        began = time.monotonic()
        with ThreadPoolExecutor(streams) as pool:
            rate = sum(pool.map(stream, [size] * streams)) / (time.monotonic() - began)
        print(f"{type(runtime).__name__}, {pack.name}, {streams} threads of {size}: {rate:,.0f} faces/s")


if __name__ == "__main__":
    main()
