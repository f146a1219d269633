"""A model's streamed reply, in each vendor's wire format. A step is text, or a list of (id, tool, arguments)."""

import json

from testnet.http import Reply


def anthropic(step):
    if isinstance(step, str):
        blocks = [({"type": "text", "text": ""}, {"type": "text_delta", "text": step})]
    else:
        blocks = [
            (
                {"type": "tool_use", "id": call, "name": name, "input": {}},
                {"type": "input_json_delta", "partial_json": json.dumps(arguments)},
            )
            for call, name, arguments in step
        ]
    usage = {"input_tokens": 1, "output_tokens": 1}
    events = [{"type": "message_start", "message": {"id": "m", "role": "assistant", "content": [], "usage": usage}}]
    for index, (block, delta) in enumerate(blocks):
        events += [
            {"type": "content_block_start", "index": index, "content_block": block},
            {"type": "content_block_delta", "index": index, "delta": delta},
            {"type": "content_block_stop", "index": index},
        ]
    reason = "end_turn" if isinstance(step, str) else "tool_use"
    events += [{"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}, {"type": "message_stop"}]
    return _typed_events(events)


def openai(step):
    if isinstance(step, str):
        delta, reason = {"content": step}, "stop"
    else:
        calls = [
            {"index": index, "id": call, "type": "function", "function": {"name": name, "arguments": json.dumps(given)}}
            for index, (call, name, given) in enumerate(step)
        ]
        delta, reason = {"tool_calls": calls}, "tool_calls"
    choices = [{"index": 0, "delta": delta}, {"index": 0, "delta": {}, "finish_reason": reason}]
    text = "".join(f"data: {json.dumps({'choices': [choice]})}\n\n" for choice in choices)
    return Reply(text + "data: [DONE]\n\n", content_type="text/event-stream")


def responses(step):
    """A tool that Codex groups by its server is named `namespace.tool`."""
    if isinstance(step, str):
        items = [{"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": step}]}]
    else:
        items = [
            {"type": "function_call", "call_id": call, "arguments": json.dumps(arguments)}
            | dict(zip(("namespace", "name"), name.split("."), strict=True))
            for call, name, arguments in step
        ]
    events = [{"type": "response.output_item.done", "item": item} for item in items]
    return _typed_events([*events, {"type": "response.completed", "response": {"id": "response"}}])


def gemini(step):
    if isinstance(step, str):
        parts = [{"text": step}]
    else:
        parts = [{"functionCall": {"id": call, "name": name, "args": arguments}} for call, name, arguments in step]
    chunk = {"candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}]}
    return Reply(f"data: {json.dumps(chunk)}\n\n", content_type="text/event-stream")


def _typed_events(events):
    text = "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
    return Reply(text, content_type="text/event-stream")
