"""Reads a pprof file as it was written. `go tool pprof` would join its duplicate samples."""

import gzip
from collections import defaultdict


def take_varint(data, at):
    number = shift = 0
    while data[at] & 128:
        number, shift, at = number | (data[at] & 127) << shift, shift + 7, at + 1
    return number | data[at] << shift, at + 1


def fields(data):
    """A protocol buffer's values by their numbers: integers, and bytes."""
    found, at = defaultdict(list), 0
    while at < len(data):
        key, at = take_varint(data, at)
        value, at = take_varint(data, at)
        if key & 7 == 2:
            value, at = data[at:at + value], at + value
        found[key >> 3].append(value)
    return found


def integers(packed):
    data, at, found = b"".join(packed), 0, []
    while at < len(data):
        number, at = take_varint(data, at)
        found.append(number)
    return found


def last(message, number):
    return (message[number] or [0])[-1]


class PprofFile:
    def __init__(self, packed):
        plain = gzip.decompress(packed)
        top = fields(plain)
        strings = [text.decode() for text in top[6]]
        names = {last(row, 1): strings[last(row, 2)] for row in map(fields, top[5])}
        places = {
            last(row, 1): tuple((names[last(line, 1)], last(line, 2), last(row, 3))
                                for line in map(fields, row[4])) for row in map(fields, top[4])}

        def type_of(row):
            return f"{strings[last(row, 1)]}:{strings[last(row, 2)]}"

        def sample_of(row):
            frames = tuple(frame for place in integers(row[1]) for frame in places[place])
            labels = {strings[last(label, 1)]: strings[last(label, 2)] or last(label, 3)
                      for label in map(fields, row[3])}
            return frames[::-1], labels, integers(row[2])

        self.size = len(plain)
        self.start = last(top, 9) / 1e9
        self.types = [type_of(fields(row)) for row in top[1]]
        self.period_type = type_of(fields(top[11][-1]))
        self.samples = [sample_of(fields(row)) for row in top[2]]
        self.total = sum(values[-1] for _, _, values in self.samples)
