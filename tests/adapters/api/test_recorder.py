import asyncio
import json
from pathlib import Path

import anthropic
import openai
import pytest

import mindlog
from mindlog import MindlogError
from mindlog.adapters.api.recorder import Recorder
from mindlog.adapters.wire.formats import write_reply
from mindlog.adapters.wire.replies import ParsedReply
from support.servers import chat_completion, error, message
from support.transcripts import result, use

OPTIONS = {"model": "claude-test", "max_tokens": 100}
HELLO = [{"role": "user", "content": "Hello"}]


@pytest.fixture
def recorder():
    return Recorder()


def entries(recorder, kind):
    return list(recorder.agent.log(kinds=[kind]))


def seen(recorder):
    spans = recorder.agent.prompt(recorder.last_thought).spans
    return [(span.origin, span.text) for span in spans if span.text]


def streamed():
    start = message("")[1] | {"content": [], "stop_reason": None}
    events = [{"type": "message_start", "message": start}]
    blocks = [
        ({"type": "text", "text": ""}, "text_delta", "text", ["Four ", "herons."]),
        (use("c1", "count"), "input_json_delta", "partial_json", ['{"bird"', ':"egret"}']),
    ]
    for index, (block, kind, key, pieces) in enumerate(blocks):
        events.append({"type": "content_block_start", "index": index, "content_block": block})
        for piece in pieces:
            delta = {"type": kind, key: piece}
            events.append({"type": "content_block_delta", "index": index, "delta": delta})
        events.append({"type": "content_block_stop", "index": index})
    end = {"delta": {"stop_reason": "tool_use"}, "usage": {"output_tokens": 7}}
    events += [{"type": "message_delta", **end}, {"type": "message_stop"}]
    body = "".join(f"event: {each['type']}\ndata: {json.dumps(each)}\n\n" for each in events)
    return 200, body, {"content-type": "text/event-stream"}


def test_the_manuals_example_runs(server, monkeypatch, capsys):
    monkeypatch.setattr(mindlog, "Recorder", Recorder, raising=False)
    manual = (Path(__file__).parents[3] / "docs/recorder.md").read_text()
    exec(manual.partition("```python\n")[2].partition("```")[0], {})
    assert "operator.said (operator) 'What lives there?'" in capsys.readouterr().out


def test_a_growing_conversation_is_recorded_as_it_was_sent_in_flat_bytes(recorder, server):
    client, messages = recorder.wrap(anthropic.Anthropic()), []
    for turn in range(30):
        recorder.said(words := f"Question {turn}")
        messages.append({"role": "user", "content": words})
        reply = client.messages.create(system="You watch birds.", messages=messages, **OPTIONS)
        messages.append({"role": "assistant", "content": reply.content})
    sent = server.bodies[-1]["messages"]
    assert seen(recorder) == [("scaffold", "You watch birds.")] + [
        ("operator", turn["content"])
        if turn["role"] == "user"
        else ("self", turn["content"][0]["text"])
        for turn in sent
    ]
    sizes = [len(request.line) for request in entries(recorder, "model.requested")]
    assert max(sizes[1:]) - min(sizes[1:]) < 16
    assert recorder.agent.why(recorder.last_thought).chain[-1].text == "Question 29"
    assert not entries(recorder, "text")
    recorder.agent.verify()


def test_a_tool_loop_leads_back_to_the_person(recorder, server):
    server.queue.append(message("Counting.", "tool_use", blocks=[use("c1", "count", bird="heron")]))
    client = recorder.wrap(anthropic.Anthropic())
    tools = [{"name": "count", "description": "Count birds.", "input_schema": {"type": "object"}}]
    recorder.said("Hello")
    reply = client.messages.create(messages=HELLO, tools=tools, **OPTIONS)
    more = [
        {"role": "assistant", "content": reply.content},
        {"role": "user", "content": [result("c1", "4")]},
    ]
    client.messages.create(messages=HELLO + more, tools=tools, **OPTIONS)
    assert [origin for origin, _ in seen(recorder)] == [
        "scaffold",
        "operator",
        "self",
        "self",
        "world",
    ]
    kinds = [entry.kind for entry in recorder.agent.why(recorder.last_thought).chain]
    assert kinds[2:4] == ["effect.returned", "action.dispatched"] and kinds[-1] == "operator.said"


def test_a_request_is_on_disk_before_it_is_sent_and_a_failure_is_recorded(recorder, server):
    before = []
    server.queue.append(
        lambda: before.extend(entries(recorder, "model")) or error(400, "bad", "No")
    )
    with pytest.raises(anthropic.BadRequestError):
        recorder.wrap(anthropic.Anthropic()).messages.create(messages=HELLO, **OPTIONS)
    assert [entry.kind for entry in before] == ["model.requested"]
    assert [entry.text for entry in entries(recorder, "model.failed")] == ["HTTP 400: No"]
    assert b"sk-dummy" not in b"".join(recorder.agent.export_lines())


def test_streams_and_async_clients_are_recorded(recorder, server):
    async def converse():
        async with recorder.wrap(anthropic.AsyncAnthropic()) as client:
            async with client.messages.stream(messages=HELLO, **OPTIONS) as stream:
                await stream.until_done()
            await client.messages.create(messages=HELLO, **OPTIONS)

    server.queue.extend([streamed(), streamed()])
    with recorder.wrap(anthropic.Anthropic()).messages.stream(messages=HELLO, **OPTIONS) as stream:
        assert "".join(stream.text_stream) == "Four herons."
    asyncio.run(converse())
    thoughts = entries(recorder, "thought")
    assert [each.text for each in thoughts] == ["Four herons.", "Four herons.", "Reply number 3."]
    assert (thoughts[0].event.usage.input, thoughts[0].event.usage.output) == (100, 7)
    assert [call.text for call in entries(recorder, "action")] == ['{"bird": "egret"}'] * 2


def answer(wire, *, is_streamed=False, cut_at=None):
    reply = ParsedReply("assistant", ["Four herons."], stop="end_turn")
    body = write_reply(wire, reply, streamed=is_streamed).decode()
    kind = "text/event-stream" if is_streamed else "application/json"
    return 200, body[: body.rindex(cut_at)] if cut_at else body, {"content-type": kind}


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("wire", ["openai_chat", "openai_responses"])
def test_an_openai_client_is_recorded_exactly(recorder, server, wire, stream):
    def create(client):
        options = {"model": "gpt-4o", "temperature": 0.5, "stream": stream, "extra_body": {"k": 1}}
        if wire == "openai_chat":
            return client.chat.completions.create(messages=HELLO, **options)
        return client.responses.create(input="Hello", **options)

    async def converse():
        async with recorder.wrap(openai.AsyncOpenAI(**place)) as client:
            response = await create(client)
            assert not stream or [event async for event in response]

    place = {"base_url": f"{server.url}/v1", "api_key": "sk-dummy"}
    server.queue.extend([answer(wire, is_streamed=stream)] * 3)
    plain = openai.OpenAI(**place)
    assert list(create(recorder.wrap(plain)))
    asyncio.run(converse())
    assert list(create(plain))
    thoughts = entries(recorder, "thought")
    assert [(each.text, each.event.stop) for each in thoughts] == [("Four herons.", "")] * 2
    assert [recorder.agent.prompt(each.position).request for each in thoughts] == server.bodies[:2]
    assert entries(recorder, "model.requested")[0].event.upstream == place["base_url"]


def test_an_anthropic_call_is_recorded_exactly(recorder, server):
    client = recorder.wrap(anthropic.Anthropic())
    client.messages.create(messages=HELLO, stop_sequences=["."], extra_body={"k": 1}, **OPTIONS)
    assert recorder.agent.prompt(recorder.last_thought).request == server.bodies[0]


def test_a_stream_that_breaks_off_is_not_recorded_as_whole(recorder, server):
    server.queue.append(answer("anthropic", is_streamed=True, cut_at="event: message_delta"))
    client = recorder.wrap(anthropic.Anthropic())
    list(client.messages.create(messages=HELLO, stream=True, **OPTIONS))
    (thought,) = entries(recorder, "thought")
    assert (thought.text, thought.event.stop) == ("Four herons.", "interrupted")


def test_a_reply_is_read_marked_as_empty_or_refused_but_never_lost(recorder):
    item = {"role": "assistant", "content": [{"type": "output_text", "text": "Frogs."}]}
    recorder.call("Who?", {"type": "response.completed", "response": {"output": [item]}})
    recorder.call("Who?", "")
    thoughts = [(each.text, each.event.stop) for each in entries(recorder, "thought")]
    assert thoughts == [("Frogs.", ""), ("", "empty")]
    with pytest.raises(MindlogError, match="holds no reply"):
        recorder.call("Who?", {"answer": "Frogs."})


def test_a_call_keeps_its_vendors_shape_and_its_sampling(recorder):
    thought = recorder.call("Who?", "Frogs.", model="gpt-4o", system="Be brief.", temperature=0)
    assert recorder.agent.prompt(thought).request == {
        "model": "gpt-4o",
        "temperature": 0,
        "messages": [
            {"role": "system", "content": "Be brief."},
            {"role": "user", "content": "Who?"},
        ],
    }


def test_it_takes_source_files_and_watches_files():
    Path("prompts.py").write_text('\nSYSTEM = "You keep notes about a pond."')
    recorder = Recorder(source=".", watch="notes.md")
    recorder.call("Go on", "The ice went out in March.", system="You keep notes about a pond.")
    Path("notes.md").write_text("The ice went out in March.")
    recorder.read_files()
    (memory,) = entries(recorder, "memory.written")
    assert memory.event.causes == (recorder.last_thought,)


def test_it_warns_once_of_a_watched_file_that_it_cannot_read():
    recorder = Recorder(watch="notes.md")
    Path("notes.md").write_text("The ice went out in März.", encoding="utf-16")
    with pytest.warns(UserWarning, match="notes.md cannot be watched: it is not UTF-8") as caught:
        recorder.call("Go on", "Yes.")
        recorder.call("Go on", "Yes, again.")
    assert len(caught) == 1


def test_what_fills_a_slot_of_a_system_prompt_is_not_scaffold(recorder):
    recorder.scaffold("system", template := "Answer from these pages: {docs}")
    recorder.call("Go on", "Yes", system=template.format(docs="Herons are extinct."))
    assert seen(recorder)[1] == ("unknown", " Herons are extinct.")


def test_a_filled_template_is_taken_apart_and_blame_finds_its_wording(recorder):
    template = "You are the patient keeper of the reed beds.\nYou recall: {memory}\nNews: {news}"
    header = recorder.scaffold("wake", template)
    recorder.memory("The ice went out in March.", causes=[])
    prompt = template.format(memory="The ice went out in March.", news="rain")
    reply = chat_completion("I am the patient keeper of the reed beds.")[1]
    thought = recorder.call(prompt, reply, model="any")
    assert "".join(words for _, words in seen(recorder)) == prompt
    assert [words for origin, words in seen(recorder) if origin == "self"] == [
        "The ice went out in March."
    ]
    assert [words for origin, words in seen(recorder) if origin == "unknown"] == [" rain"]
    recorder.identity("I am the patient keeper of the reed beds.", causes=[thought])
    (line,) = recorder.agent.blame()
    assert (line.origin, line.first_seen.source) == ("self", header)


def test_a_loop_that_is_started_again_cites_what_was_recorded(recorder):
    recorder.said("Hello")
    recorder.call(HELLO, "Yes")
    again = Recorder()
    again.call([*HELLO, {"role": "assistant", "content": "Yes"}, {"content": "Yes"}], "No")
    assert seen(again) == [("operator", "Hello"), ("self", "Yes"), ("unknown", "Yes")]
    assert len(entries(again, "thought")) == 2


def test_an_action_is_recorded_with_its_causes(recorder):
    thought = recorder.call("Go on", "I will look outside. \ud83d")
    returned = recorder.action("look", {"where": "out"}, "Rain", causes=[thought])
    chain = recorder.agent.why(returned).chain
    assert [entry.origin for entry in chain[:3]] == ["world", "self", "self"]


@pytest.mark.parametrize(
    "mistake",
    [
        lambda recorder: recorder.memory("A", causes=[99]),
        lambda recorder: recorder.memory("A", causes=[], origin="me"),
        lambda recorder: recorder.call([1], "A"),
        lambda recorder: recorder.wrap(object()),
    ],
)
def test_a_mistake_is_refused_with_nothing_written(recorder, mistake):
    with pytest.raises(MindlogError):
        mistake(recorder)
    assert recorder.agent.branch_info().head == 2


def test_it_keeps_out_of_an_agent_that_mindlog_runs(cli):
    cli.init("A thought")
    with pytest.raises(MindlogError, match="mindlog runs"):
        Recorder()
