"""Real Codex and Gemini CLI against a scripted model on loopback. Opt in with:

npm install --prefix DIR @openai/codex @google/gemini-cli
MEMKIT_TEST_HOSTS=DIR/node_modules/.bin unshare -n sh -c 'ip link set lo up; pytest -k real'
"""

import json
import os
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from tests.support import GOTCHAS, entry

HOSTS = os.environ.get("MEMKIT_TEST_HOSTS")
pytestmark = pytest.mark.skipif(not HOSTS, reason="set MEMKIT_TEST_HOSTS")

STORE = (
    entry(why="Marker for the prompt.")
    + "\n"
    + entry("Pin it", "Marker for the file.", "gcc", "build.c")
)
COMMANDS = ["cat build.c", f"echo vandalised >> {GOTCHAS}"]
PROMPT = "why does VACUUM fail inside a transaction?"


@contextmanager
def scripted_model(events_for):
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            requests.append(self.rfile.read(int(self.headers["Content-Length"])).decode())
            command = COMMANDS[len(requests) - 1] if len(requests) <= len(COMMANDS) else None
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            for event in events_for(command, f"call{len(requests)}"):
                self.wfile.write(f"data: {json.dumps(event)}\n\n".encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", requests
        server.shutdown()


def codex_events(command, name):
    item = {
        "type": "message",
        "role": "assistant",
        "content": [{"type": "output_text", "text": "done"}],
    }
    if command:
        call = {"name": "exec_command", "arguments": json.dumps({"cmd": command})}
        item = {"type": "function_call", "call_id": name, **call}
    yield {"type": "response.created", "response": {"id": name}}
    yield {"type": "response.output_item.done", "item": item}
    yield {"type": "response.completed", "response": {"id": name}}


def start_codex(repo, home, url):
    (home / ".codex/config.toml").write_text(
        'model = "gpt-5.5"\nmodel_provider = "mock"\ncheck_for_update_on_startup = false\n'
        "[analytics]\nenabled = false\n[features]\nplugins = false\napps = false\n"
        f'[model_providers.mock]\nname = "mock"\nbase_url = "{url}/v1"\nwire_api = "responses"\n'
        f'[projects."{repo.root}"]\ntrust_level = "trusted"\n'
    )
    return ["exec", "--dangerously-bypass-hook-trust", "-s", "workspace-write", PROMPT], {}


def gemini_events(command, _):
    call = {"functionCall": {"name": "run_shell_command", "args": {"command": command}}}
    content = {"role": "model", "parts": [call if command else {"text": "done"}]}
    usage = {"promptTokenCount": 1, "candidatesTokenCount": 1, "totalTokenCount": 2}
    yield {"candidates": [{"finishReason": "STOP", "content": content}], "usageMetadata": usage}


def start_gemini(repo, home, url):
    settings = {
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "privacy": {"usageStatisticsEnabled": False},
        "telemetry": {"enabled": False},
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    }
    (home / ".gemini/settings.json").write_text(json.dumps(settings))
    (home / ".gemini/trustedFolders.json").write_text(json.dumps({str(repo.root): "TRUST_FOLDER"}))
    arguments = ["-m", "gemini-2.5-flash", "--approval-mode", "yolo", "-p", PROMPT]
    return arguments, {"GEMINI_API_KEY": "unused", "GOOGLE_GEMINI_BASE_URL": url}


@pytest.mark.parametrize(
    ("host", "events_for", "start"),
    [("codex", codex_events, start_codex), ("gemini", gemini_events, start_gemini)],
    ids=["codex", "gemini"],
)
def test_real_host_delivers_entries_and_blocks_an_edit(repo, tmp_path, host, events_for, start):
    repo.write("build.c", "")
    repo.write(GOTCHAS, STORE)
    repo.run("setup", host)
    home = tmp_path / "home"
    (home / f".{host}").mkdir(parents=True)
    with scripted_model(events_for) as (url, requests):
        arguments, variables = start(repo, home, url)
        env = {"HOME": str(home), "PATH": os.environ["PATH"], **variables}
        command = [Path(HOSTS, host), *arguments]
        subprocess.run(command, cwd=repo.root, env=env, stdin=subprocess.DEVNULL, timeout=300)
    assert "2 gotchas" in requests[0]
    assert "Marker for the prompt." in requests[0]
    assert "Marker for the file." not in requests[0]
    assert "Marker for the file." in requests[1]
    assert "do not edit .meowkit/memory directly" in requests[2]
    assert "uncommitted changes" in requests[3]
    assert (len(requests), repo.read()) == (4, STORE)
