"""
Compiles a workload into an image that has no compiler. A block copies the variables that it sees,
and so cannot assign to them. With V3 bytecodes a block is part of its method, as in Squeak 5. With
Sista's it is an object of its own, as in Pharo 9.
"""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from cog.image import (BYTE_ARRAY, FIXED, FULL_BLOCK_CLASS, SISTA_SPECIAL_SEND, V3_SPECIAL_SEND,
                       Image, integer)
from cog.syntax import Node, Parser

SPECIAL_SELECTORS = r"+ - < > <= >= = ~= * / \\ @ bitShift: // bitAnd: bitOr: at: at:put:".split()
MOST_LITERALS_FOR_THE_JIT = 60
FULL_BLOCK_INDEX = 38


class Encoding(NamedTuple):
    receiver: int  # true, false and nil follow it
    temporary: int
    store: bytes
    pop: int
    method_return: int  # a block's is one or two higher
    special_send: int
    primitive: int


V3 = Encoding(112, 16, b"\x81\x40", 135, 124, V3_SPECIAL_SEND, 139)
SISTA = Encoding(76, 64, b"\xf5\x00", 216, 92, SISTA_SPECIAL_SEND, 248)


@dataclass
class Compiler:
    """For one method or block."""

    image: Image
    known: dict[str, int]  # globals
    is_sista: bool
    names: list[str]
    literals: list[int] = field(default_factory=list)
    blocks: list[int] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.codes = SISTA if self.is_sista else V3

    def literal(self, oop: int) -> int:
        if oop not in self.literals:
            self.literals.append(oop)
        return self.literals.index(oop)

    def push(self, oop: int) -> bytes:
        index = self.literal(oop)
        return bytes([228, index] if self.is_sista else [128, 128 + index])

    def jump(self, distance: int, if_false: bool = False) -> bytes:
        if self.is_sista:
            return bytes([225, (distance >> 8) % 256, 239 if if_false else 237, distance % 256])
        return bytes([(172 if if_false else 164) + (distance >> 8), distance % 256])

    def variable(self, name: str) -> bytes:
        constants = ["self", "true", "false", "nil"]
        if name in constants:
            return bytes([self.codes.receiver + constants.index(name)])
        if name in self.names:
            return bytes([self.codes.temporary + self.names.index(name)])
        return self.push(self.known[name])

    def statements(self, block: Node) -> bytes:
        self.names += block[2]
        return bytes([self.codes.pop]).join(map(self.expression, block[3])) or self.variable("nil")

    def choice(self, condition: Node, yes: Node, no: Node = ("block", [], [], [])) -> bytes:
        test, first, second = self.expression(condition), self.statements(yes), self.statements(no)
        first += self.jump(len(second))
        return test + self.jump(len(first), if_false=True) + first + second

    def loop(self, condition: Node, body: Node) -> bytes:
        test, inside = self.statements(condition), self.statements(body) + bytes([self.codes.pop])
        size = len(self.jump(0))
        code = test + self.jump(len(inside) + size, if_false=True) + inside
        return code + self.jump(-len(code) - size) + self.variable("nil")

    def count(self, first: Node, last: Node, body: Node) -> bytes:
        (name,) = body[1]
        self.names += [name] * (name not in self.names)
        step = "assign", name, ("send", "+", ("variable", name), ("literal", 1))
        return (self.expression(("assign", name, first)) + bytes([self.codes.pop])
                + self.loop(("block", [], [], [("send", "<=", ("variable", name), last)]),
                            ("block", [], body[2], [*body[3], step])))

    def send(self, selector: str, *operands: Node) -> bytes:
        if selector in ("ifTrue:", "ifTrue:ifFalse:"):
            return self.choice(*operands)
        if selector == "whileTrue:":
            return self.loop(*operands)
        if selector == "to:do:":
            return self.count(*operands)
        code = b"".join(map(self.expression, operands))
        if selector in SPECIAL_SELECTORS:
            return code + bytes([self.codes.special_send + SPECIAL_SELECTORS.index(selector)])
        index, count = self.literal(self.image.symbol(selector)), len(operands) - 1
        return code + bytes([234, index << 3 | count] if self.is_sista
                            else [131, count << 5 | index])

    def block(self, block: Node) -> bytes:
        count, copied = len(block[1]), len(self.names)
        inner = Compiler(self.image, self.known, self.is_sista, block[1] + self.names,
                         [] if self.is_sista else self.literals)
        copies = b"".join(map(self.variable, self.names))
        body = inner.statements(block) + bytes([self.codes.method_return + 1 + self.is_sista])
        if self.is_sista:
            self.blocks.append(inner.finish(count, 0, body, [self.image.nil]))
            return copies + bytes([249, self.literal(self.blocks[-1]), copied])
        body = self.variable("nil") * (len(inner.names) - count - copied) + body
        return copies + bytes([143, copied << 4 | count, *divmod(len(body), 256)]) + body

    def expression(self, node: Node) -> bytes:
        kind, value, *rest = node
        if kind == "literal":
            return self.push(integer(value) if isinstance(value, int) else self.image.string(value))
        if kind == "symbol":
            return self.push(self.image.symbol(value))
        if kind == "assign":
            opcode, operand = self.codes.store
            return self.expression(rest[0]) + bytes([opcode, operand + self.names.index(value)])
        if kind == "return":
            return self.expression(value) + bytes([self.codes.method_return])
        if kind == "send":
            return self.send(value, *rest)
        return self.variable(value) if kind == "variable" else self.block(node)

    def finish(self, arguments: int, primitive: int, code: bytes, last: list[int]) -> int:
        is_large = 1 << 17
        header = arguments << 24 | len(self.names) << 18 | is_large | bool(primitive) << 16
        call = bytes([self.codes.primitive, primitive % 256, primitive >> 8]) * bool(primitive)
        method = self.image.method(header - (self.is_sista << 60), self.literals + last,
                                   call + code + bytes(4))
        for block in self.blocks:
            self.image.put(block, len(self.image.literals(block)), method)
        return method

    def method(self, selector: str, pragmas: list[list[str]], body: Node, owner: int) -> int:
        """The pragma <interpreted> adds so many literals that the JIT leaves the method alone."""
        image, primitive = self.image, 0
        for words in pragmas:
            if len(words) == 4:
                name, module = (image.symbol(word[1:-1]) for word in words[1::2])
                self.literal(image.array([module, name, integer(0), integer(0)]))
            if words[0] == "primitive:":
                primitive = 117 if len(words) == 4 else int(words[1])
        code = self.statements(body)
        if not body[3] or body[3][-1][0] != "return":
            code += bytes([self.codes.pop]) + self.expression(("return", ("variable", "self")))
        padding = [image.nil] * MOST_LITERALS_FOR_THE_JIT * (["interpreted"] in pragmas)
        # As in real images, a method with a pragma has an object in place of its selector.
        symbol = image.symbol(selector)
        name = image.array([image.nil, symbol]) if pragmas else symbol
        method = self.finish(len(body[1]), primitive, code,
                             [*padding, name, image.association(owner)])
        if pragmas:
            image.put(name, 0, method)
        return method


def install(image: Image, source: str, is_sista: bool, main: str, second: str | None) -> None:
    """Each method starts a line with `Class >>`. The image will send `main` to a Shop."""
    shop, block = image.new_class("Shop"), image.new_class("FullBlock", FULL_BLOCK_INDEX)
    image.put(block, 2, integer(3 << 16 | 4))  # four fields, and then the copied values
    image.put(image.specials, FULL_BLOCK_CLASS, block)
    known = {**image.classes(), "Shop class": image.class_at(image.class_index(shop)),
             "Bytes": image.special(BYTE_ARRAY)}
    methods: dict[str, dict[str, int]] = {}
    _, *parts = re.split(r"^(\w+(?: class)?) >> ", source, flags=re.MULTILINE)
    for owner, text in zip(parts[::2], parts[1::2]):
        selector, pragmas, body = Parser(text).method()
        compiler = Compiler(image, known, is_sista, list(body[1]))
        methods.setdefault(owner, {})[selector] = compiler.method(selector, pragmas, body,
                                                                  known[owner])
    for owner, table in methods.items():
        image.set_methods(known[owner], table)
    receiver = image.add(image.hash(shop), FIXED, [image.nil] * 2)
    image.start_with(image.context(methods["Shop"][main], receiver),
                     image.context(methods["Shop"][second], receiver) if second else None)
