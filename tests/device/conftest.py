import functools
import http.server
import threading
from types import SimpleNamespace

import pytest

from tests.device.rigs.board import open_board
from tests.device.rigs.common import UnavailableError
from tests.device.rigs.folder import FolderDevice
from tests.device.rigs.host import Host
from tests.device.rigs.phone import open_lab


def rig(opener, folder):
    try:
        with opener(folder) as opened:
            yield opened
    except UnavailableError as reason:
        pytest.skip(str(reason))


@pytest.fixture(scope="package")
def lab(tmp_path_factory):
    yield from rig(open_lab, tmp_path_factory.mktemp("lab"))


@pytest.fixture(scope="package")
def board(tmp_path_factory):
    yield from rig(open_board, tmp_path_factory.mktemp("board"))


@pytest.fixture(scope="package")
def shared_phone(lab):
    return lab.add_phone()


@pytest.fixture
def phone(lab, shared_phone):
    """The only attached phone, with its usual properties."""
    shared_phone.connect()
    yield shared_phone
    shared_phone.set_properties({})
    lab.adb("disconnect")


@pytest.fixture
def phone_host(lab, tmp_path):
    return Host(tmp_path, lab.environment, lab.network.enter)


@pytest.fixture
def board_host(board, tmp_path):
    return Host(tmp_path, board.environment)


@pytest.fixture
def lone_host(tmp_path):
    """A host with neither adb nor ssh; a test may put programs into its bin/."""
    return Host(tmp_path, {"PATH": str(tmp_path / "bin"), "HOME": str(tmp_path)})


@pytest.fixture
def folder_device(tmp_path, monkeypatch):
    """The test runs in its own folder `work`, with ort_device in this process."""
    monkeypatch.setenv("ORT_DEVICE_CACHE", str(tmp_path / "cache"))
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    return FolderDevice(tmp_path)


@pytest.fixture(params=["phone", "board"])
def remote(request):
    """Each kind of device in turn, with a host that reaches it."""
    device = request.getfixturevalue(request.param)
    host = request.getfixturevalue(f"{request.param}_host")
    target = "android" if request.param == "phone" else device.address
    return SimpleNamespace(
        device=device,
        host=host,
        run=functools.partial(host.run, "run", target),
        start=functools.partial(host.start, "run", target),
    )


@pytest.fixture
def web(tmp_path):
    """A local HTTP server over `folder`, which logs the paths asked for in `requests`."""
    folder, requests = tmp_path / "www", []
    folder.mkdir()

    class Handler(http.server.SimpleHTTPRequestHandler):
        def log_request(self, *_):
            requests.append(self.path)

    handler = functools.partial(Handler, directory=folder)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        yield SimpleNamespace(folder=folder, requests=requests, url=url)
        server.shutdown()
