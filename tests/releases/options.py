"""What a build of the command says that it accepts."""

import re
import subprocess


def words_of_help(seam):
    """Each command with each option, view, metric, layer and format that its help lists."""
    def listed(*command):
        rows = re.findall(r"^  (?:(-\w), )?(?: {4})?([-a-z_]+)(?: [A-Z]|  )",
                          subprocess.check_output([seam, *command, "--help"], text=True), re.M)
        return [word for row in rows for word in row if word]

    return [f"{command} {word}" for command in listed() for word in listed(command)]
