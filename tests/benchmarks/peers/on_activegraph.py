"""One run on SQLite, an event for an event. A thought is an object, so it has a causal chain."""

import json
from importlib.metadata import version

from activegraph import Event, Graph, Runtime
from activegraph.trace.causal import causal_chain

import mindlog

_FILE = "run.sqlite"


def stored(bench):
    head = mindlog.open(bench.history(bench.events)).branch_info().hash
    name = f"activegraph-{version('activegraph')}-{head[:12]}"
    return bench.made_once(name, lambda folder: _append(folder, bench.lines()))


def load(folder):
    return Runtime.load(str(folder / _FILE), behaviors=[])


def thoughts(runtime):
    """Object ids, by the thought's position in mindlog."""
    return {each.data["position"]: each.id for each in runtime.graph.all_objects()}


def last_event(runtime):
    return runtime.graph.events[-1].id


def why(runtime, thought):
    return causal_chain(runtime.graph, thought)


def _append(folder, lines):
    folder.mkdir()
    graph, ids = Graph(), []
    Runtime(graph, behaviors=[], persist_to=str(folder / _FILE))
    graph.add_listener(lambda event: ids.append(event.id))
    for fields in map(json.loads, lines):
        kind, actor, causes = fields.pop("kind"), fields.pop("actor"), fields.pop("causes")
        envelope = {"actor": actor, "caused_by": ids[causes[0] - 1] if causes else None}
        if kind == "thought":
            graph.add_object(kind, fields, **envelope)
        else:
            now = graph.clock.now()
            graph.emit(Event(graph.ids.event(), f"mind.{kind}", fields, timestamp=now, **envelope))
    assert len(ids) == len(lines)
    graph.store.close()
