"""`memkit hook HOST EVENT`: a payload in, an answer out, and exit 0 whatever goes wrong.

Several hosts take any other exit code, or text on stderr, as a denial.
"""

import json
import os
import signal
import sys
from contextlib import suppress

from memkit.base import files
from memkit.base.checkout import Checkout
from memkit.hooks.respond import Responder
from memkit.hosts import payloads
from memkit.hosts.adapters import ADAPTERS, VS_CODE, Adapter, Answer
from memkit.hosts.events import Reply
from memkit.hosts.payloads import Payload

#: Hosts wait ten seconds, and some of them block the tool after that.
_SECONDS_IN_ALL, _SECONDS_FOR_INPUT = 8, 2


def run() -> None:
    answer = None
    try:
        host, event = sys.argv[2:]
        answer = ADAPTERS[host].answer(event, Reply())
        _limit(_SECONDS_FOR_INPUT)
        payload = _read_payload()
        _limit(_SECONDS_IN_ALL - _SECONDS_FOR_INPUT)
        answer = _answer(host, event, payload)
        _limit(0)
    except BaseException:
        if os.environ.get("MEMKIT_DEBUG"):
            raise
    if answer is not None:
        with suppress(OSError):
            os.write(1, json.dumps(answer).encode() + b"\n")


def _answer(host: str, name: str, payload: Payload) -> Answer:
    adapter = ADAPTERS[host]
    event = payloads.event(adapter.moments[name], payload)
    responder = Responder(Checkout.find(event.cwd), _speaker(host, payload), event)
    name = payload.get("hook_event_name", name) if responder.adapter is VS_CODE else name
    if host in ("cursor", "copilot") and not responder.conversation.values("host"):
        responder.conversation.add("host", host)
    if host == "claude" and _is_a_double(responder, payload):
        return responder.adapter.answer(name, Reply())
    return responder.adapter.answer(name, responder.reply())


def _speaker(host: str, payload: Payload) -> Adapter:
    """Who really sent this. Other hosts run Claude's and Copilot's hooks too."""
    if "cursor_version" in payload:
        return ADAPTERS["cursor"]
    return VS_CODE if host == "copilot" and "hook_event_name" in payload else ADAPTERS[host]


def _is_a_double(responder: Responder, payload: Payload) -> bool:
    """Whether the host that is running Claude's hook also runs one of its own."""
    if "cursor_version" in payload:
        return b"memkit hook" in (files.read(responder.checkout, ".cursor/hooks.json") or b"")
    return bool(responder.conversation.values("host"))


def _read_payload() -> Payload:
    """Stop at the end of the JSON, since a host may leave the pipe open."""
    data = b""
    while chunk := os.read(0, 1 << 20):
        data += chunk
        if data.rstrip(b"\0 \r\n").endswith(b"}"):
            with suppress(ValueError):
                return dict(json.loads(data))
    return dict(json.loads(data.decode(errors="replace")))


class _OutOfTime(BaseException):
    pass


def _limit(seconds: int) -> None:
    def give_up(*_: object) -> None:
        raise _OutOfTime

    if sys.platform != "win32":
        signal.signal(signal.SIGALRM, give_up)
        signal.alarm(seconds)
    elif seconds == _SECONDS_FOR_INPUT:
        import threading

        timer = threading.Timer(_SECONDS_IN_ALL, os._exit, [0])
        timer.daemon = True
        timer.start()
