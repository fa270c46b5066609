"""Which copies of a runtime the tests try."""

import os
import re

DEBIANS = {"lua": ["lua5.1", "lua5.2", "lua5.3"], "s7": ["s7-11-host"]}


def others(name):
    """Debian's, and the commands that SEAM_OTHER_NAME lists, with colons between them."""
    listed = os.environ.get(f"SEAM_OTHER_{name.upper()}", "").split(":")
    return [*DEBIANS.get(name, []), *filter(None, listed)]


def luas(since="5.1"):
    """Each command has its series in its own name, or in that of its environment."""
    return [command for command in ["lua5.4", *others("lua")]
            if max(re.findall(r"lua(5\.\d)", command), default="5.4") >= since]
