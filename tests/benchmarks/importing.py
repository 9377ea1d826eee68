"""Time and memory of an import: `PYTHONPATH=tests python tests/benchmarks/importing.py 50 500`."""

import json
import os
import subprocess
import sys
import tempfile
import time
from itertools import count
from pathlib import Path

from support.commands import MINDLOG
from support.transcripts import Transcript, result, text, use


def generate(path, megabytes):
    session = Transcript()
    with path.open("w") as file:
        for turn in count():
            if turn % 20 == 0:
                session.user(f"Look at part {turn}.")
            call = use(f"call-{turn}", "Read", file_path=f"src/{turn}.py")
            session.assistant(f"message-{turn}", text(f"Reading part {turn}. " * 12), call)
            output = f"    line of part {turn} = [1, 2]\n" * (10 + turn % 250)
            session.user([result(f"call-{turn}", output)])
            file.writelines(json.dumps(row) + "\n" for row in session.rows)
            session.rows.clear()
            if file.tell() >= megabytes * 10**6:
                return


def measure(*arguments):
    """Seconds, and the peak megabytes of the heap and of the resident set, as Linux counts."""
    began, peaks = os.times(), {"RssAnon": 0, "VmHWM": 0}
    with subprocess.Popen([*MINDLOG, *arguments], stdout=subprocess.PIPE) as process:
        while process.poll() is None:
            for line in Path(f"/proc/{process.pid}/status").read_text().splitlines():
                name, _, value = line.partition(":")
                if name in peaks:
                    peaks[name] = max(peaks[name], int(value.split()[0]) // 1000)
            time.sleep(0.05)
        added = json.load(process.stdout)["added"]
    _, _, user, system, wall = (now - then for now, then in zip(os.times(), began, strict=True))
    return f"{added:,} events, {user + system:.1f} s of CPU in {wall:.1f} s, peak MB {peaks}"


if __name__ == "__main__":
    for megabytes in map(int, sys.argv[1:]):
        with tempfile.TemporaryDirectory() as folder:
            generate(transcript := Path(folder, "session.jsonl"), megabytes)
            for run in ("first", "again"):
                measured = measure("import", transcript, "--store", f"{folder}/store", "--json")
                print(f"{megabytes} MB, {run}: {measured}", flush=True)
