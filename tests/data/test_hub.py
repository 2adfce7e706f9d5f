"""The hub's real client, against a server that the test runs."""

import hashlib
import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

import ort_data

COMMIT = "c0ffee" + "0" * 34
FILES = ["config.json", "mine.py", "onnx/model.onnx", "onnx/model_q4.onnx", "tokenizer.json"]
SERVE = "import json, sys, ort_data; print(json.dumps(ort_data.serve(json.loads(sys.argv[1]))))"


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        path = self.path.split("?")[0]
        name = path.removeprefix(f"/us/net/resolve/{COMMIT}/")
        facts = {"id": "us/net", "sha": COMMIT, "siblings": [{"rfilename": f} for f in FILES]}
        is_listing = path.removesuffix(f"/revision/{COMMIT}") == "/api/models/us/net"
        body = (json.dumps(facts) if is_listing else name).encode()
        self.send_response(200 if is_listing or name in FILES else 404)
        if path.startswith("/api/models/us/net/revision/") and not is_listing:
            self.send_header("X-Error-Code", "RevisionNotFound")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("ETag", hashlib.sha1(body).hexdigest())
        self.send_header("X-Repo-Commit", COMMIT)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def fetch(tmp_path):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Hub)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    settings = {
        **{name: value for name, value in os.environ.items() if not name.startswith("HF_")},
        "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
        "HF_HOME": str(tmp_path),
        "PYTHONPATH": str(Path(ort_data.__file__).parents[1]),
        "no_proxy": "127.0.0.1",
    }

    def call(repo="us/net", revision=None, files=(), **more):
        request = json.dumps({"action": "hub", "repo": repo, "revision": revision, "files": files})
        command = [sys.executable, "-c", SERVE, request]
        return json.loads(subprocess.check_output(command, env={**settings, **more}))

    yield call
    server.shutdown()
    server.server_close()


def test_only_the_chosen_file_and_its_companions_are_fetched_and_they_serve_offline(fetch):
    listing = fetch()
    assert (listing["commit"], listing["names"]) == (COMMIT, FILES)
    folder = Path(fetch(revision=COMMIT, files=["onnx/model_q4.onnx"])["folder"])
    fetched = ["config.json", "onnx/model_q4.onnx", "tokenizer.json"]
    assert [name for name in FILES if (folder / name).exists()] == fetched
    assert (folder / "onnx/model_q4.onnx").read_text() == "onnx/model_q4.onnx"
    offline = fetch(files=["onnx/model_q4.onnx"], HF_HUB_OFFLINE="1")
    assert offline == {"folder": str(folder), "commit": COMMIT, "names": fetched}


def test_failures_name_their_cause(fetch):
    assert "the hub has no 'us/other'" in fetch("us/other")["error"]
    assert "has no revision 'v9'" in fetch(revision="v9")["error"]
    assert "not fetched before" in fetch(HF_HUB_OFFLINE="1")["error"]
