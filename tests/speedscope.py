"""Makes a profile of given stacks, without running anything."""

import json
from pathlib import Path

from harness import Profile


def profile_of(*stacks):
    """A stack is a list of (name, file, line) from the root. Each gets ten samples of 1 ms."""
    frames = sorted({frame for stack in stacks for frame in stack})
    samples = [[frames.index(frame) for frame in stack] for stack in stacks] * 10
    Path("stacks.json").write_text(json.dumps({
        "$schema": "https://www.speedscope.app/file-format-schema.json",
        "shared": {"frames": [dict(zip(("name", "file", "line"), frame)) for frame in frames]},
        "profiles": [{"type": "sampled", "name": "main", "unit": "milliseconds", "startValue": 0,
                      "endValue": len(samples), "samples": samples,
                      "weights": [1] * len(samples)}]}))
    return Profile("stacks.json")
