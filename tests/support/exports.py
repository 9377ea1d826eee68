"""Exports, read and forged the way an outside tool would: with no help from mindlog."""

import hashlib
import json
from pathlib import Path


def read_events(text):
    return [json.loads(line) for line in text.split("\n")[1:] if line]


def write_chained(events, path="forged.jsonl"):
    """A one-branch export with sound positions and hashes, whatever the events say."""
    lines, previous = [], "0" * 64
    for position, event in enumerate(events, 1):
        line = json.dumps(event | {"position": position, "prev": previous}, separators=(",", ":"))
        previous = hashlib.sha256(line.encode()).hexdigest()
        lines.append(line)
    heads = {events[-1]["branch"]: {"position": len(events), "hash": previous}}
    Path(path).write_text("\n".join([json.dumps({"mindlog": 1, "heads": heads}), *lines, ""]))
    return path
