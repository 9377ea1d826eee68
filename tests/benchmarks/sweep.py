"""Every command that has no reason to read the whole history, as a process and in this one."""

import shlex
from itertools import count

from click.testing import CliRunner

from benchmarks.commands import line_for, run
from benchmarks.histories import last_thought
from benchmarks.measuring import Row, best_of, duration, timed
from mindlog.cli.main import main

# On a script that has only thoughts, some of these rightly report that nothing came of them.
COMMANDS = """
    status --since 1h
    log -n 5 --kind diagnostic
    log -n 5 --origin operator
    log -n 5 --grep the
    show {thought} --prompt
    self
    agenda --all
    field
    memory -n 10
    memory search river
    chronicle -n 20
    inbox
    review
    config
    scaffold list
    scaffold show identity --history
    scaffold upgrade --dry-run
    impact {thought}
    blame {thought}
    branches
    diff main@{thought} main
    say Hello
    annotate {thought} "A note."
    self add "Line {n}."
    memory add "Fact {n}."
    config tick_seconds 6{n}
    do write "a poem"
    do remember "fact {n}"
    chat Hello
    consolidate --dry-run
    relay
    ask main Why?
    fork main without-{n} --withhold {thought}
"""


def sweep(bench):
    sizes = (bench.small, bench.events, bench.large)
    agents = [bench.working_copy(bench.history(size), "main") for size in sizes]
    thoughts, numbers = list(map(last_thought, agents)), count()
    for command in map(str.strip, COMMANDS.strip().splitlines()):

        def trial(way, agent, thought, command=command):
            def words():
                return shlex.split(command.format(thought=thought, n=next(numbers)))

            return lambda: timed(way, line_for(agent, *words()), (0, 1))

        for name, way in (("as a process", run), ("in process", _invoke)):
            trials = dict(enumerate(map(trial, [way] * 3, agents, thoughts)))
            small, *others = best_of(bench.repeats, trials).values()
            basis = "; ".join(map(duration, (small, *others)))
            yield Row(5, f"`{command}` {name}: worst against small", max(others) / small, basis)


def _invoke(line, codes):
    result = CliRunner().invoke(main, line[1:], catch_exceptions=False)
    assert result.exit_code in codes, result.output
