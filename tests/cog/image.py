"""Adds objects to a copy of a 64-bit Spur image that has one segment."""

import struct
from pathlib import Path

WORD = 8
BRIDGE = 2 * WORD  # it ends a segment
FIXED, INDEXED, CONTEXT, BYTES, METHOD = 1, 2, 3, 16, 24  # formats
CLASS_INDEX_MASK = (1 << 22) - 1
LITERAL_COUNT_MASK = (1 << 15) - 1
CLASSES_PER_PAGE = 1024
CONTEXT_SLOTS = 62
V3_SPECIAL_SEND, SISTA_SPECIAL_SEND = 176, 96
# Indexes in the array of special objects.
SCHEDULER, STRING, ARRAY, CONTEXT_CLASS, POINT, METHOD_CLASS = 3, 6, 7, 10, 12, 16
NOT_UNDERSTOOD, SPECIAL_SELECTORS, BYTE_ARRAY, FULL_BLOCK_CLASS = 20, 23, 26, 37


def integer(value: int) -> int:
    return (value << 3 | 1) % (1 << 64)


class Image:
    def __init__(self, path: Path) -> None:
        data = path.read_bytes()
        start, size, self.nil, self.specials = struct.unpack_from("<IQQQ", data, 4)
        assert struct.unpack_from("<Q", data, 72) == (size,), "the image has several segments"
        self.header = bytearray(data[:start])
        self.heap = bytearray(data[start:start + size - BRIDGE])
        self.bridge = data[start + size - BRIDGE:start + size]
        objects = self.objects()
        self.class_table = objects[4]
        self.symbol_index = self.class_index(self.special(NOT_UNDERSTOOD))
        self.symbols = {self.text(each): each for each in objects
                        if self.class_index(each) == self.symbol_index}
        self.name_slot = next(index for index, slot in enumerate(self.slots(self.special(POINT)))
                              if self.is_text(slot) and self.text(slot).endswith("Point"))

    def word(self, address: int) -> int:
        return int.from_bytes(self.heap[address - self.nil:address - self.nil + WORD], "little")

    def size(self, oop: int) -> int:
        slots = self.word(oop) >> 56
        return slots if slots < 255 else self.word(oop - WORD) % (1 << 56)

    def slots(self, oop: int) -> list[int]:
        return [self.word(oop + WORD * (index + 1)) for index in range(self.size(oop))]

    def put(self, oop: int, index: int, value: int) -> None:
        struct.pack_into("<Q", self.heap, oop - self.nil + WORD * (index + 1), value)

    def class_index(self, oop: int) -> int:
        return self.word(oop) & CLASS_INDEX_MASK

    def hash(self, oop: int) -> int:
        """A class's is the class index of its instances."""
        return self.word(oop) >> 32 & CLASS_INDEX_MASK

    def kind(self, oop: int) -> int:
        """Its format, or zero for an integer or a character."""
        return 0 if oop % WORD else self.word(oop) >> 24 & 31

    def is_text(self, oop: int) -> bool:
        return BYTES <= self.kind(oop) < METHOD

    def is_method(self, oop: int) -> bool:
        return self.kind(oop) >= METHOD

    def text(self, oop: int) -> str:
        start = oop - self.nil + WORD
        length = self.size(oop) * WORD - (self.word(oop) >> 24 & 7)
        return self.heap[start:start + length].decode("latin-1")

    def special(self, index: int) -> int:
        return self.slots(self.specials)[index]

    def objects(self) -> list[int]:
        found, address = [], self.nil
        while address < self.nil + len(self.heap):
            address += WORD * (self.word(address) >> 56 == 255)
            found.append(address)
            address += WORD * (1 + max(1, self.size(address)))
        return found

    def add(self, class_index: int, kind: int, slots: list[int], tail: bytes = b"",
            identity: int = 0) -> int:
        padding = -len(tail) % WORD
        body = struct.pack(f"<{len(slots)}Q", *slots) + tail + bytes(padding)
        size = len(body) // WORD
        if size >= 255:
            self.heap += struct.pack("<Q", 255 << 56 | size)
        oop = self.nil + len(self.heap)
        header = min(size, 255) << 56 | identity << 32 | (kind + padding) << 24 | class_index
        self.heap += struct.pack("<Q", header) + (body or bytes(WORD))
        return oop

    def array(self, slots: list[int]) -> int:
        return self.add(self.hash(self.special(ARRAY)), INDEXED, slots)

    def string(self, text: str) -> int:
        return self.add(self.hash(self.special(STRING)), BYTES, [], text.encode("latin-1"))

    def symbol(self, text: str) -> int:
        if text not in self.symbols:
            self.symbols[text] = self.add(self.symbol_index, BYTES, [], text.encode("latin-1"),
                                          identity=len(self.symbols))
        return self.symbols[text]

    def association(self, value: int) -> int:
        return self.add(self.class_index(self.special(SCHEDULER)), FIXED, [self.nil, value])

    def method(self, header: int, literals: list[int], bytecodes: bytes) -> int:
        return self.add(self.hash(self.special(METHOD_CLASS)), METHOD,
                        [integer(header | len(literals)), *literals], bytecodes)

    def class_at(self, index: int) -> int:
        page, place = divmod(index, CLASSES_PER_PAGE)
        return self.slots(self.slots(self.class_table)[page])[place]

    def copy_class(self, model: int, class_index: int, index: int = 0) -> int:
        index = index or next(free for free in range(CLASSES_PER_PAGE, 2 * CLASSES_PER_PAGE)
                              if self.class_at(free) == self.nil)
        copy = self.add(class_index, FIXED, self.slots(model), identity=index)
        page, place = divmod(index, CLASSES_PER_PAGE)
        self.put(self.slots(self.class_table)[page], place, copy)
        return copy

    def new_class(self, name: str, index: int = 0) -> int:
        """It and its metaclass are copies of Point and its metaclass."""
        point = self.special(POINT)
        model = self.class_at(self.class_index(point))
        metaclass = self.copy_class(model, self.class_index(model))
        made = self.copy_class(point, self.hash(metaclass), index)
        self.put(metaclass, self.slots(model).index(point), made)
        self.put(made, self.name_slot, self.symbol(name))
        return made

    def classes(self) -> dict[str, int]:
        """By name, without the "PC" that a bootstrapped image puts before each."""
        found = [self.slots(self.class_at(index)) for index in range(2 * CLASSES_PER_PAGE)]
        return {self.text(slots[self.name_slot]).removeprefix("PC"): self.class_at(index)
                for index, slots in enumerate(found)
                if len(slots) > self.name_slot and self.is_text(slots[self.name_slot])}

    def literals(self, method: int) -> list[int]:
        header, *rest = self.slots(method)
        return rest[:header >> 3 & LITERAL_COUNT_MASK]

    def special_sends(self, method: int) -> list[int]:
        """Each of these selectors has a bytecode of its own. An operand may be taken for one."""
        selectors = self.slots(self.special(SPECIAL_SELECTORS))[::2]
        first = SISTA_SPECIAL_SEND if self.slots(method)[0] >> 63 else V3_SPECIAL_SEND
        bytecodes = self.text(method)[(len(self.literals(method)) + 1) * WORD:]
        return [each for code, each in enumerate(selectors, first) if chr(code) in bytecodes]

    def symbols_in(self, method: int) -> set[str]:
        """Those among its literals and its blocks' literals, without its own selector."""
        literals = self.literals(method)
        is_block = self.is_method(literals[-1])
        own = literals[:-1] if is_block else literals[:-2]
        return {self.text(each) for each in own + self.special_sends(method)
                if self.is_text(each)}.union(
            *(self.symbols_in(each) for each in own if self.is_method(each)))

    def sends(self) -> dict[str, set[str]]:
        """For each selector, the symbols that its methods in any class can send."""
        found: dict[str, set[str]] = {}
        for method in filter(self.is_method, self.objects()):
            *_, name, owner = [self.nil, *self.literals(method)]
            if not self.is_method(owner):
                selector = self.text(name if self.is_text(name) else self.slots(name)[1])
                found.setdefault(selector, set()).update(self.symbols_in(method))
        return found

    def set_methods(self, behavior: int, methods: dict[str, int]) -> None:
        size = 1 << (2 * len(methods) + 16).bit_length()
        keys, values = [self.nil] * size, [self.nil] * size
        for name, method in methods.items():
            place = self.hash(self.symbol(name)) % size
            while keys[place] != self.nil:
                place = (place + 1) % size
            keys[place], values[place] = self.symbol(name), method
        kind = self.class_index(self.slots(behavior)[1])
        self.put(behavior, 1,
                 self.add(kind, CONTEXT, [integer(len(methods)), self.array(values), *keys]))

    def context(self, method: int, receiver: int) -> int:
        first_pc = (len(self.literals(method)) + 1) * WORD + 1
        temporaries = self.slots(method)[0] >> 21 & 63
        slots = [self.nil, integer(first_pc), integer(temporaries), method, self.nil, receiver]
        return self.add(self.hash(self.special(CONTEXT_CLASS)), CONTEXT,
                        slots + [self.nil] * (CONTEXT_SLOTS - len(slots)))

    def start_with(self, first: int, second: int | None) -> None:
        """Gives the active process one context, and a process that is ready to run the other."""
        lists, active = self.slots(self.slots(self.special(SCHEDULER))[1])[:2]
        self.put(active, 1, first)
        if second:
            _, _, priority, _, *rest = self.slots(active)
            ready = self.slots(lists)[(priority >> 3) - 1]
            other = self.add(self.class_index(active), FIXED,
                             [self.nil, second, priority, ready, *rest])
            self.put(ready, 0, other)
            self.put(ready, 1, other)

    def save(self, path: Path, stack_pages: int = 0, code_kilobytes: int = 0,
             eden_bytes: int = 0) -> None:
        """A size of zero is the VM's default."""
        for place in (8, 72):
            struct.pack_into("<Q", self.header, place, len(self.heap) + BRIDGE)
        struct.pack_into("<HHI", self.header, 60, stack_pages, code_kilobytes, eden_bytes)
        path.write_bytes(self.header + self.heap + self.bridge)
