"""What the structured roles answer, as a script or a queue gives it."""

import json


def item(text, *sources, kind="note", confidence=0.9, **more):
    return {"kind": kind, "text": text, "sources": sources or [1], "confidence": confidence, **more}


def selection(*items):
    return json.dumps({"items": items})


def diagnosis(position, quote, pattern="looping"):
    finding = {"position": position, "quote": quote, "pattern": pattern, "description": "Again."}
    return json.dumps({"diagnostics": [finding]})


def seen_text(agent, entry):
    return "".join(span.text for span in agent.prompt(entry.position).spans)


def replays(agent):
    replay = agent.replay(strict=True)
    return replay.divergence is None and replay.decisions > 0 and not replay.other_rules
