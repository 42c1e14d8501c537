"""What every benchmark shares: timing a command, the stand-in corpora, and the list of benchmarks."""

import json
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]

Figures = dict[str, Any]
Benchmark = Callable[["Bench"], Figures]
BENCHMARKS: dict[str, Benchmark] = {}


def benchmark(measure: Benchmark) -> Benchmark:
    """Lists a function under its name. The first line of its docstring says what it measures."""
    BENCHMARKS[measure.__name__] = measure
    return measure


@dataclass
class Run:
    """What one command cost. Peak memory is resident, so it counts the pages of mapped files too."""

    cpu: float
    wall: float
    peak_mib: float
    output: bytes

    def json(self) -> Any:
        return json.loads(self.output)


def timed(command: Sequence[object], keep_output: bool = True) -> Run:
    words = [str(word) for word in command]
    with tempfile.TemporaryFile() as errors:
        start = time.perf_counter()
        stdout = subprocess.PIPE if keep_output else subprocess.DEVNULL
        with subprocess.Popen(words, stdout=stdout, stderr=errors) as child:
            output = child.stdout.read() if child.stdout else b""
            _, status, usage = os.wait4(child.pid, 0)
        wall = time.perf_counter() - start
        if status:
            errors.seek(0)
            raise SystemExit(f"{' '.join(words[:8])} failed:\n{errors.read().decode()}")
    return Run(usage.ru_utime + usage.ru_stime, wall, usage.ru_maxrss / 1024, output)


def cpu_time(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def zstd_lines(path: Path) -> list[str]:
    return subprocess.check_output(["zstd", "-dc", "--", path]).decode().split("\n")[:-1]


@dataclass
class Bench:
    """The binaries under test, the data, and a folder whose contents may outlive the run."""

    binary: Path
    data: Path
    scratch: Path
    repeats: int
    pubmed: Sequence[Path]
    vocabulary: Path

    def text(self) -> Sequence[Path]:
        """What stand-in MMO is made of. No tuning has used the last shards of the abstracts."""
        return self.pubmed or sorted((self.data / "abstracts").iterdir())[-4:]

    def run(self, *arguments: object, keep_output: bool = True) -> Run:
        """Runs `sensemill`."""
        return timed([self.binary, *arguments], keep_output)

    def tool(self, *arguments: object) -> Run:
        """Runs `sensemill-bench`, which lies beside the binary."""
        return timed([self.binary.with_name("sensemill-bench"), *arguments])

    def best(self, measure: Callable[[], float]) -> float:
        return min(measure() for _ in range(self.repeats))

    def build(self, *arguments: object, prefix: Sequence[object] = ()) -> Run:
        """Builds from nothing, and throws the model away. The output is the run's report."""
        with tempfile.TemporaryDirectory(dir=self.scratch) as folder:
            return timed([*prefix, self.binary, "build", *arguments, "--out", f"{folder}/m.smm", "--json"])

    def cached(self, name: str, make: Callable[[Path], object]) -> Path:
        """A folder in the scratch folder, which `make` fills unless an earlier run has."""
        folder, draft = self.scratch / name, self.scratch / f"{name}.draft"
        if not folder.exists():
            shutil.rmtree(draft, ignore_errors=True)
            draft.mkdir()
            make(draft)
            draft.rename(folder)
        return folder

    def mmo(self, era: int) -> list[Path]:
        """Gzipped stand-in MMO in shards of 1,000 abstracts."""

        def make(folder: Path) -> None:
            size = ["--citations", 1000, "--limit", 20_000 if era == 2012 else 6_000]
            self.tool(
                "mmo", *self.text(), "--vocabulary", self.vocabulary, "--era", era, "--out", folder, *size
            )

        return sorted(self.cached(f"mmo{era}", make).glob("*.gz"))

    def generate(self, templates: Sequence[Path], **options: object) -> Run:
        """Runs the corpus generator. Options are its flags, with underscores."""
        flags = [
            f"--{name.replace('_', '-')}={value}".removesuffix("=True") for name, value in options.items()
        ]
        return self.tool("generate", *templates, *flags)

    def generated(self, name: str, templates: Sequence[Path], **options: object) -> list[Path]:
        """The shards of a generated corpus, in order."""
        folder = self.cached(name, lambda draft: self.generate(templates, out=draft, **options))
        return sorted(folder.iterdir(), key=lambda path: (len(path.name), path.name))
