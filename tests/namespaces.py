"""Runs commands in a pid namespace of their own."""

import pytest

from harness import run


def in_namespace(*options):
    words = ["unshare", "--user", "--map-root-user", "--pid", "--fork", *options]
    if run(*words, "true", status=None).returncode != 0:
        pytest.skip("pid namespaces are forbidden here")
    return words
