"""What exact counts cost in s7, beside s7's own profiler on the same scripts."""

import statistics
import tempfile
from collections.abc import Iterator
from pathlib import Path

from common import Result, run

ROUNDS = 7
SCRIPTS = {
    "small calls": """
        (define (square x) (* x x))
        (define (norm a b) (+ (square a) (square b)))
        (define (main) (do ((i 0 (+ i 1))) ((= i 2000000)) (norm i 3)))
        (main)""",
    "sort comparator": """
        (define (before? a b) (< (modulo a 1009) (modulo b 1009)))
        (define (main)
          (let ((items (make-vector 300000)))
            (do ((i 0 (+ i 1))) ((= i 300000)) (set! (items i) (modulo (* i 7919) 300007)))
            (sort! items before?)))
        (main)""",
}


def slowdowns(examples: Path, folder: Path, script: str) -> tuple[float, float]:
    """Seam's and s7's, each the median ratio to a neighbouring bare run: speed drifts."""
    bare, profiled = folder / "bare.scm", folder / "profiled.scm"
    bare.write_text(script)
    profiled.write_text(f"(set! *load-path* '(\"{examples}\")) (set! (*s7* 'profile) 1) {script}")
    ours, peers = [], []
    for _ in range(ROUNDS):
        with_seam = run([str(examples / "s7-host"), str(profiled)])
        alone = run([str(examples / "s7-plain"), str(bare)])
        ours.append(with_seam / alone)
        peers.append(run([str(examples / "s7-plain"), str(profiled)]) / alone)
    return statistics.median(ours), statistics.median(peers)


def results(build: Path) -> Iterator[Result]:
    examples = build.absolute() / "examples"
    if not (examples / "s7-plain").exists():
        return
    with tempfile.TemporaryDirectory() as folder:
        for name, script in SCRIPTS.items():
            ours, peer = slowdowns(examples, Path(folder), script)
            yield Result(f"s7 {name}", f"{ours:.2f}x", f"s7's profiler {peer:.2f}x", ours / peer, 1)
