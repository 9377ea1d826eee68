"""A node that loops, with a SQLite checkpoint that is durable before the next step."""

from itertools import chain
from operator import add
from typing import Annotated, TypedDict

from langgraph.channels.delta import DeltaChannel
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import END, START, StateGraph
from langsmith import tracing_context


class Whole(TypedDict):
    thoughts: Annotated[list, add]


class Deltas(TypedDict):
    thoughts: Annotated[list, DeltaChannel(lambda held, writes: [*held, *chain(*writes)])]


STATES = {"a list": Whole, "a DeltaChannel": Deltas}


def loop(folder, state, think, ticks):
    def node(held):
        return {"thoughts": [think(len(held["thoughts"]))]}

    builder = StateGraph(state).add_node("think", node).add_edge(START, "think")
    builder.add_conditional_edges(
        "think", lambda held: END if len(held["thoughts"]) == ticks else "think"
    )
    config = {"configurable": {"thread_id": "main"}, "recursion_limit": ticks + 1}
    with (
        tracing_context(enabled=False),
        SqliteSaver.from_conn_string(str(folder / "checkpoints.sqlite")) as saver,
    ):
        builder.compile(checkpointer=saver).invoke({"thoughts": []}, config, durability="sync")
