"""Bare LMDB and msgspec on the same lines: no folds, no checks, no library between."""

from collections import deque
from functools import reduce
from hashlib import sha256
from operator import or_

import lmdb
import msgspec

from mindlog.events.codec import KINDS

_decode = msgspec.json.Decoder(reduce(or_, KINDS.values())).decode


def append(path, lines):
    with _opened(path) as env, env.begin(write=True) as transaction:
        rows = ((number.to_bytes(8), line) for number, line in enumerate(lines))
        transaction.cursor().putmulti(rows, append=True)


def replay(path):
    deque(map(_decode, _lines(path)), maxlen=0)


def verify(path):
    for line in _lines(path):
        sha256(line).hexdigest()
        _decode(line)


def _lines(path):
    with _opened(path) as env, env.begin() as transaction:
        yield from transaction.cursor().iternext(keys=False)


def _opened(path):
    return lmdb.open(str(path), map_size=2**40)
