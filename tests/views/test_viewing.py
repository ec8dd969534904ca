"""`gems view` and `gems export`, and the server's guard."""

import socket
from http.client import HTTPConnection
from urllib.parse import urlsplit

import panel as pn
import pytest

import gems_des
from gems_des.errors import GemsError


def status(url, path="/", **headers):
    connection = HTTPConnection(urlsplit(url).netloc, timeout=30)
    connection.request("GET", path, headers=headers)
    return connection.getresponse().status


def test_foreign_hosts_and_origins_are_refused_on_every_route(serve):
    url = serve({"/": pn.Spacer, "/secret": pn.Spacer})
    port = urlsplit(url).port
    assert status(url) == status(url, "/secret", Host=f"localhost:{port}") == 200
    for path in ("/", "/secret", "/ws", "/static/js/bokeh.min.js"):
        assert status(url, path, Host=f"other.example:{port}") == 403
        for origin in ("http://other.example", "null", f"http://127.0.0.1:{port + 1}"):
            assert status(url, path, Origin=origin) == 403


def test_a_named_host_is_let_in_and_no_index_lists_the_routes(serve):
    url = serve({"/one": pn.Spacer, "/two": pn.Spacer}, hosts=["Teacher.example"])
    own = f"http://127.0.0.1:{urlsplit(url).port}"
    assert status(own, "/one", Host=urlsplit(url).netloc) == 200
    assert status(own) == 404


def test_a_taken_port_gets_a_message(serve):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(GemsError, match="--port"):
        serve(pn.Spacer, port=taken.getsockname()[1])


@pytest.fixture
def run_file(tmp_path):
    units = {
        "blue-talker": {"type": "transceiver", "position": [5, 5], "emission": "continuous"},
        "blue-secret": {"type": "jammer", "position": [9, 9], "active": False},
        "red-ear": {"type": "sensor", "side": "red", "position": [4.5, 5]},
    }
    scenario = {"duration": 5, "description": "The plot twist", "units": units}
    scenario["timeline"] = [{"at": 1, "note": "The hidden plan"}]
    gems_des.run(gems_des.load(scenario)).save(file := tmp_path / "run.gems")
    return file


def test_a_sides_export_holds_nothing_of_the_others(gems, run_file, tmp_path):
    assert gems("export", run_file, "-o", "all.html").status == 0
    assert gems("export", run_file, "-o", "red.html", "--side", "red").status == 0
    whole, red = ((tmp_path / name).read_text("utf-8") for name in ("all.html", "red.html"))
    for secret in ("blue-talker", "blue-secret", "The plot twist", "The hidden plan"):
        assert secret in whole
        assert secret not in red
    assert "red-ear first confirms Contact 1" in red
    assert str(tmp_path) not in whole


def test_bad_input_gets_a_message_and_writes_nothing(gems, run_file, tmp_path):
    (tmp_path / "taken.html").write_text("mine")
    content = run_file.read_bytes()
    at = content.index(b"PAR1") + 20
    (tmp_path / "hurt.gems").write_bytes(content[:at] + b"????" + content[at + 4 :])
    for arguments, words in (
        (("export", run_file, "-o", "taken.html"), "already exists"),
        (("export", run_file, "-o", run_file, "--force"), ".html"),
        (("export", run_file, "-o", "new.html", "--side", "rde"), "did you mean 'red'"),
        (("export", "hurt.gems", "-o", "new.html"), "damaged"),
        (("view", "hurt.gems", "--no-browser"), "damaged"),
    ):
        ran = gems(*arguments)
        assert (ran.status, words in " ".join(ran.err.split())) == (2, True), arguments
    assert [path.read_text() for path in tmp_path.glob("*.html")] == ["mine"]
