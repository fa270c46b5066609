"""Compares a profile with what its workload measured and printed, one claim a line:

    truth time NAME NANOSECONDS      inclusive time: the share and the amount
    truth stack A;B;C                90% of C's time has A and B above it, in this order
    truth line NAME LINE SHARE       at least SHARE of NAME's self time is on LINE
    truth layer LAYER SHARE [NAME]   at least SHARE of the profile, or of NAME's, is in LAYER
"""

import pytest


def check_truth(profile, points=2, phases=5):
    claims = [line.split()[1:] for line in profile.result.stdout.splitlines()]
    functions = {row["name"]: row for row in reversed(profile.report["functions"])}
    true = {name: int(rest[0]) for kind, name, *rest in claims if kind == "time"}
    seen = {name: functions[name]["total"] for name in true}
    assert len(true) >= phases
    for name in true:
        assert 100 * seen[name] / sum(seen.values()) == pytest.approx(
            100 * true[name] / sum(true.values()), abs=points), name
        assert seen[name] == pytest.approx(true[name], rel=0.075 * points), name
    for kind, name, *rest in claims:
        if kind == "stack":
            labels = [functions[part]["label"] for part in name.split(";")]
            assert profile.time(*labels) >= 0.9 * profile.time(labels[-1]) > 0, name
        elif kind == "line":
            lines = {row["line"]: row["self"] for row in functions[name]["lines"]}
            assert lines[int(rest[0])] >= float(rest[1]) * functions[name]["self"], name
        elif kind == "layer":
            focus = ["--focus", *rest[1:]] if rest[1:] else []
            assert profile.layer_share(name, *focus) >= float(rest[0]), name
