"""What each subgroup operation gives, from the specification. It shares no code with wavec.

Values have the shape (waves, lanes, components). Each function gives a masked array, masked where undefined.
"""

import numpy as np


class Waves:
    def __init__(self, active):
        self.active = active
        self.size = active.shape[1]
        self.lane = np.arange(self.size)[None]
        self.first = active.argmax(axis=1)[:, None]

    def read(self, values, source):
        source = np.broadcast_to(source, self.active.shape).astype(np.int64)
        inside = np.clip(source, 0, self.size - 1)
        defined = (source == inside) & np.take_along_axis(self.active, inside, 1)
        return masked(np.take_along_axis(values, inside[..., None], 1), defined)

    def rotate(self, values, delta, cluster=None):
        cluster = cluster or self.size
        moved = self.read(values, self.lane // cluster * cluster + (self.lane + delta) % cluster)
        return masked(moved, cluster <= self.size)

    def members(self, kind):
        """By wave, lane and other lane: whether the other takes part. `kind` may be the size of a cluster."""
        own, other = self.lane[..., None], self.lane[:, None]
        if isinstance(kind, int):
            return self.active[:, None] & (own // kind == other // kind)
        return self.active[:, None] & {"": own >= 0, "Inclusive": other <= own, "Exclusive": other < own}[kind]

    def reduce(self, function, values, kind=""):
        members = self.members(kind)[..., None]
        spread = np.broadcast_to(values[:, None], (*members.shape[:3], values.shape[2]))
        with np.errstate(all="ignore"):
            result = function.reduce(spread, 2, values.dtype, where=members, initial=_identity(function, values.dtype))
        only_nans = members.any(axis=2) & ~(members & (spread == spread)).any(axis=2)
        return masked(np.ma.array(result, mask=only_nans), not isinstance(kind, int) or kind <= self.size)

    def all_equal(self, values):
        same = (values == np.take_along_axis(values, self.first[..., None], 1)).all(axis=2, keepdims=True)
        return self.reduce(np.logical_and, same)

    def ballot(self, flags):
        return self.pack((flags & self.active)[:, None])

    def pack(self, bits):
        """Four words from a flag for each other lane."""
        padded = np.zeros((*self.active.shape, 128), bool)
        padded[..., : self.size] = bits
        return np.packbits(padded, axis=2, bitorder="little").view("<u4")

    def unpack(self, words):
        return np.unpackbits(np.ascontiguousarray(words).view("u1"), axis=2, bitorder="little")[..., : self.size] != 0

    def mask(self, compare):
        return self.pack(compare(self.lane[:, None], self.lane[..., None]))

    def bit(self, words, index):
        index = np.broadcast_to(index, self.active.shape).astype(np.int64)
        return masked(np.take_along_axis(self.unpack(words), index[..., None] % self.size, 2), index < self.size)

    def count(self, words, kind=""):
        return (self.unpack(words) & Waves(np.ones_like(self.active)).members(kind)).sum(axis=2, keepdims=True)

    def find(self, words, highest):
        bits = self.unpack(words)
        place = self.size - 1 - bits[..., ::-1].argmax(axis=2) if highest else bits.argmax(axis=2)
        return masked(place[..., None], bits.any(axis=2))


def masked(values, defined):
    return np.ma.array(values, mask=np.ma.getmaskarray(values) | ~np.asarray(defined)[..., None])


def _identity(function, dtype):
    if function not in (np.fmin, np.fmax):
        return np.array(function.identity).astype(dtype)[()]
    low, high = (-np.inf, np.inf) if dtype.kind == "f" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
    return dtype.type(high if function is np.fmin else low)
