#!/usr/bin/env python3
"""Runs the benchmarks, each beside its peer, and prints their figures and ratios as JSON.

First run `cargo build --release --workspace` and `pip install -r tests/python/requirements.txt`.
"""

import argparse
import importlib
import json
import os
import tempfile
from pathlib import Path

from harness import BENCHMARKS, ROOT, Bench


def main() -> None:
    for module in sorted(Path(__file__).parent.glob("*.py")):
        importlib.import_module(module.stem)
    summaries = (f"  {name:18}{(run.__doc__ or '').splitlines()[0]}" for name, run in BENCHMARKS.items())
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog="\n".join(["benchmarks:", *summaries]),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("names", nargs="*", metavar="BENCHMARK", help="which to run (default: all)")
    parser.add_argument("--binary", type=Path, default=ROOT / "target/release/sensemill")
    parser.add_argument(
        "--data",
        type=Path,
        default=os.environ.get("SENSEMILL_DATA", ROOT.parent / "shared/data"),
        help="the data folder (default: $SENSEMILL_DATA)",
    )
    parser.add_argument(
        "--pubmed",
        type=Path,
        action="append",
        default=[],
        help="make MetaMap's output of this file, in place of the folder's abstracts",
    )
    parser.add_argument("--vocabulary", type=Path, help="map it with this, in place of the folder's")
    parser.add_argument("--scratch", type=Path, help="keep generated inputs here, so that they are made once")
    parser.add_argument("--repeats", type=int, default=3, help="report the best of this many runs")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(BENCHMARKS):
        parser.error(f"no such benchmark: {', '.join(sorted(unknown))}")

    with tempfile.TemporaryDirectory() as temporary:
        scratch = (arguments.scratch or Path(temporary)).resolve()
        scratch.mkdir(parents=True, exist_ok=True)
        data = arguments.data.resolve()
        vocabulary = arguments.vocabulary or data / "vocabulary"
        bench = Bench(
            arguments.binary.resolve(), data, scratch, arguments.repeats, arguments.pubmed, vocabulary
        )
        for name in arguments.names or BENCHMARKS:
            print(json.dumps({name: BENCHMARKS[name](bench)}, indent=2), flush=True)


if __name__ == "__main__":
    main()
