#!/usr/bin/env python3
"""Time the statements of passes.m with and without shared passes, in turns in one process."""

import argparse
import io
from pathlib import Path

from workbench import Session
from workbench.vp import processor

HERE = Path(__file__).resolve().parent
TURNS = 3


def times(length: float, shortest_pass: int) -> dict[str, float]:
    processor._SHORTEST_PASS, output = shortest_pass, io.StringIO()
    Session(device="cpu", stdout=output).eval(f"addpath('{HERE}'); passes({length});")
    return {name: float(time) for name, time in map(str.split, output.getvalue().splitlines())}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--length", type=float, default=4e6, help="of the arrays, a multiple of 1000")
    length, settings = parser.parse_args().length, (1 << 40, processor._SHORTEST_PASS)
    turns = [[times(length, setting) for setting in settings] for _ in range(TURNS)]
    print(f"{'ns an element':16}{'apart':>8}{'shared':>8}{'ratio':>8}")
    for name in turns[0][0]:
        apart, shared = (min(run[name] for run in runs) for runs in zip(*turns, strict=True))
        print(f"{name:16}{apart:8.3f}{shared:8.3f}{apart / shared:8.2f}")


if __name__ == "__main__":
    main()
