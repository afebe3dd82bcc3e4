"""distilgpt2 in NumPy beside transformers, each in fresh processes, with the files already cached (Linux)."""

import argparse
import os
import subprocess
import sys
import time

import numpy as np

from attention import pretrained
from benchmarks.model_process import NAME


def measure(python: str, way: str) -> list[float]:
    start = time.time()
    command, offline = [python, "-m", "benchmarks.model_process", way], {**os.environ, "HF_HUB_OFFLINE": "1"}
    first, warm, peak = map(
        float, subprocess.check_output(command, env=offline, stderr=subprocess.DEVNULL).split()
    )
    return [first - start, 1000 * warm, peak]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python", help="a Python that has torch and transformers")
    other = parser.parse_args().python
    pretrained.load(NAME)  # downloads it, if need be
    rounds = [[measure(sys.executable, "numpy"), measure(other, "transformers")] for _ in range(6)][1:]
    names = ("start to first attention, s", "warm 32-token pass, ms", "peak memory, MB")
    for name, ours, theirs in zip(names, *np.median(rounds, axis=0), strict=True):
        print(f"{name}: {ours:.1f} against {theirs:.1f} = {ours / theirs:.2f}×")
