"""Which functions of an x86-64 binary can call which, and how much stack each takes."""

import re
from dataclasses import dataclass, field
from functools import cache

from harness import run

WORD = 8
RED_ZONE = 128


@dataclass(eq=False)
class Node:
    """A function, an import, or a variable that may hold the addresses of functions."""
    name: str
    is_import: bool = False
    frame: float = 0
    callees: set = field(default_factory=set)


def frame_growth(instruction):
    if instruction.startswith("push"):
        return WORD
    if grown := re.match(r"sub +\$0x(\w{1,8}),%rsp", instruction):
        return int(grown[1], 16)
    if re.match(r"add +\$0xffffffffffffff80,%rsp", instruction):
        return 128
    return float("inf") if re.match(r"sub +%\w+,%rsp", instruction) else 0


def read_call_graph(binary):
    """A function counts as calling each one whose address it takes, or finds in a variable."""
    nodes, owners = {}, {}
    for line in run("nm", "--defined-only", "--print-size", binary).stdout.splitlines():
        if len(words := line.split()) == 4:
            start, size = int(words[0], 16), int(words[1], 16)
            node = nodes.setdefault(start, Node(words[3]))
            if words[2] in "dD":
                owners.update({address: node for address in range(start, start + size, WORD)})
    for place, target in re.findall(r"^(\w+) +\w+ R_X86_64_RELATIVE +(\w+)",
                                    run("readelf", "--relocs", "--wide", binary).stdout, re.M):
        if int(place, 16) in owners and int(target, 16) in nodes:
            owners[int(place, 16)].callees.add(nodes[int(target, 16)])

    imports = {}
    listing = run("objdump", "--disassemble", "--section=.text", "--no-show-raw-insn", binary)
    for line in listing.stdout.splitlines():
        if heading := re.match(r"(\w+) <(.*)>:", line):
            function = nodes.setdefault(int(heading[1], 16), Node(heading[2]))
            function.frame = WORD
        elif ":\t" in line:
            instruction = line.split(":\t")[1]
            function.frame += frame_growth(instruction)
            if imported := re.search(r"<(\w+)@(plt|GLIBC)", instruction):
                function.callees.add(imports.setdefault(imported[1], Node(imported[1], True)))
            elif target := re.search(r"(\w+) <([^+>]*)(\+\w+)?>", instruction):
                address = int(target[1], 16)
                callee = nodes.get(address) or owners.get(address)
                if callee and (callee is not function or instruction.startswith("call")):
                    function.callees.add(callee)
    return list(nodes.values())


def paths_from(root):
    """For each node that `root` can reach, the names on one way there."""
    paths = {root: [root.name]}
    for node in (queue := [root]):
        for callee in node.callees - paths.keys():
            paths[callee] = [*paths[node], callee.name]
            queue.append(callee)
    return paths


def deepest_stack(root):
    """The bytes of the deepest chain of calls from `root`, and its names. Recursion is endless."""
    open_calls = set()

    @cache
    def below(node):
        if node in open_calls:
            return float("inf"), (node.name,)
        open_calls.add(node)
        size, names = max((below(callee) for callee in node.callees), default=(RED_ZONE, ()))
        open_calls.remove(node)
        return size + node.frame, (node.name, *names)

    return below(root)
