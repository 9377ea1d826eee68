"""One aggregate in an application on SQLite, whose write-ahead log is synced at each commit."""

import json
from collections import Counter
from contextlib import closing

from eventsourcing.application import Application
from eventsourcing.domain import Aggregate, event

from benchmarks.measuring import timed

_EVENTS_PER_SAVE = 10_000


class Mind(Aggregate):
    def __init__(self):
        self.kinds = Counter()

    @event("Recorded")
    def record(self, fields):
        self.kinds[fields["kind"]] += 1


def append(path, lines):
    """The aggregate's id, and the seconds spent in `save`: making the events is not counted."""
    application, mind, seconds = _application(path), Mind(), 0
    for start in range(0, len(lines), _EVENTS_PER_SAVE):
        for line in lines[start : start + _EVENTS_PER_SAVE]:
            mind.record(json.loads(line))
        seconds += timed(application.save, mind)
    application.close()
    return mind.id, seconds


def replay(path, mind_id):
    with closing(_application(path)) as application:
        return application.repository.get(mind_id).kinds.total()


def _application(path):
    return Application({"PERSISTENCE_MODULE": "eventsourcing.sqlite", "SQLITE_DBNAME": str(path)})
