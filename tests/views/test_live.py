"""A class in real browsers: a live exercise, following, and what students' connections carry."""

import base64
import re
import signal
import struct
import subprocess
import sys
import zlib
from http.client import HTTPConnection
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

import gems_des
from gems_des.analysis.verifying import verify
from gems_des.replay.viewpoint import TRUTH
from gems_des.simulation.exercise import Exercise
from gems_des.views.application import Showing
from gems_des.views.live.following import Classroom
from gems_des.views.live.site import LiveSite

RADIO = {"type": "transceiver", "frequency": 400}
RED = {"side": "red", "frequency": 400}
HIDDEN_KM, HIDDEN_GRIDS = 5.87654321, 2000.123456
SCENARIO = {
    "name": "Class",
    "description": "The plot twist",
    "duration": "2 h",
    "terrain": {"flat": 100, "size": [8, 8]},
    "units": {
        "blue-talker": RADIO | {"position": [5, 5]},
        "blue-hearer": RADIO | {"position": [HIDDEN_KM, 5]},  # It never transmits.
        "red-jammer": RED | {"type": "jammer", "position": [5.5, 5], "active": False},
        "red-ear": RED | {"type": "sensor", "position": [4.5, 5]},
    },
    "space": {
        "cosmic": False,
        "vessels": {
            "good-ship": {"position": [0, 0, 0], "emdar": True},
            "<i>pirate</i>": {
                "position": [0, HIDDEN_GRIDS, 0],
                "systems": {"drive": {"emits": {"ir": 100}}},
            },
        },
    },
    "timeline": [{"at": 0, "note": "The hidden plan"}],
}
SECRETS = [
    *(b"blue-talker", b"blue-hearer", b"pirate", b"The plot twist", b"The hidden plan"),
    *(struct.pack("d", HIDDEN_KM), struct.pack("d", HIDDEN_GRIDS)),
]
FORGE = """() => {
  const orders = ["end", "debrief", "links", {playing: true, speed: 1000},
    {time_s: 99, playing: true, speed: 1, end_s: 999}, {note: "Forged"},
    {change: "red-ear", values: {active: false}}, {add: {time_s: 1, text: "Forged"}}]
  const values = {cue: {time_s: 99, playing: true, speed: 1000}, role: "free", viewpoint: "truth",
    observer: "<i>pirate</i>", revealed: true, notes_kept: "yes"}
  for (const view of Bokeh.index.query(({model}) => model.data?.properties?.name)) {
    const {data} = view.model
    for (const order of orders) view.model_proxy.send_msg(order)
    // Silently, so that only the server hears of it.
    for (const [name, value] of Object.entries(values)) if (name in data.properties) {
      const old = data[name]
      data.setv({[name]: value}, {silent: true})
      data._push_changes([[data.properties[name], old, value]], true)
      data.setv({[name]: old}, {silent: true})
    }
  }
}"""


class Tap:
    """Reloads a page, and keeps all that its connections then carry."""

    def __init__(self, page):
        self.page, self.frames, self.sent, self.responses = page, [], [], []
        page.on("response", lambda response: self.responses.append(response))
        page.on("websocket", self._listen)
        page.reload()
        page.wait_for_function("window.Bokeh?.documents[0]?.is_idle")
        self.bodies = [r.body() for r in self.responses if r.url.startswith("http") and r.ok]

    def _listen(self, socket):
        socket.on("framereceived", lambda frame: self.frames.append(frame))
        socket.on("framesent", lambda frame: self.sent.append(frame))

    def carried(self, secrets):
        """Which of these it did carry, plain or packed."""
        frames = b"".join(f.encode() if isinstance(f, str) else f for f in self.frames)
        packed = re.findall(rb'\["bytes", ?"([\w+/=]+)"', frames)
        unpacked = [zlib.decompress(base64.b64decode(text)) for text in packed]
        whole = b"".join([frames, *unpacked, *self.bodies])
        return [secret for secret in secrets if secret in whole]


def others_links(links, role):
    return [urlsplit(link).path.encode() for name, link in links.items() if name != role]


def time_of(page):
    return page.evaluate("Bokeh.documents[0].gemsPlayhead.time_s")


def wait_for(page, condition):
    page.wait_for_function(
        f"(({{time_s, playing}}) => {condition})(Bokeh.documents[0].gemsPlayhead)"
    )


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def enter(page, label, text):
    page.get_by_label(label, exact=True).locator("visible=true").fill(text)
    page.keyboard.press("Enter")


def forge(tap):
    tap.page.evaluate(FORGE)
    tap.page.wait_for_timeout(700)
    sent = "".join(frame for frame in tap.sent if isinstance(frame, str))
    assert "Forged" in sent
    assert re.search(r'"attr": ?"viewpoint", ?"new": ?"truth"', sent)


@pytest.fixture
def live(serve, tmp_path):
    exercise = Exercise(gems_des.load(SCENARIO), tmp_path / "class.gems")
    site = LiveSite(exercise, lambda title: tmp_path / title)
    site.audience.url = serve(site.routes)
    with site.broadcast.running():
        yield exercise, site.audience.links()


def test_an_instructor_steers_and_two_students_see_only_their_share(live, visit):
    exercise, links = live
    teacher, red = (Tap(visit(links[role])) for role in ("Instructor", "Side red"))
    ops, side = teacher.page, red.page
    expect(side.get_by_text("Not started")).to_be_visible()
    ops.keyboard.press("Space")
    wait_for(side, "time_s > 0")

    button(ops, "Message").click()
    button(ops, "Send").click()
    expect(side.get_by_text("red-ear first confirms Contact 1.").first).to_be_visible()
    ops.locator(".map").evaluate("(el) => el.page.select(['red-jammer'])")
    expect(ops.get_by_role("form", name="Settings")).to_contain_text("red-jammer")
    ops.get_by_label("red-jammer on").click()
    expect(side.get_by_text("red-jammer starts jamming.").first).to_be_visible()
    enter(ops, "Frequency (MHz)", "5")
    expect(ops.get_by_role("alert")).to_contain_text("30 to 3,000 MHz")
    enter(ops, "Frequency (MHz)", "1.2 GHz")
    expect(side.get_by_text("red-jammer retunes to 1200 MHz.").first).to_be_visible()
    expect(ops.get_by_role("alert")).to_be_hidden()
    side.get_by_role("tab", name="Spectrum").click()
    expect(side.get_by_label("Spectrum")).to_have_attribute("aria-description", "1 signal")
    ops.get_by_role("tab", name="EMDAR").click()
    button(ops, "Detections").click()
    ops.get_by_label("Array", exact=True).select_option("port")
    button(ops, "Add").click()

    late = Tap(visit(links["Vessel good-ship"]))
    port, forward = (late.page.locator(f"[data-display={a}] .status") for a in ("port", "forward"))
    expect(port).to_contain_text("1 blip")
    button(ops, "decoy-1").click()
    enter(ops, "Range (grids)", "900")
    expect(ops.get_by_role("log")).to_contain_text("decoy-1: range 900")
    button(ops, "Remove").click()
    expect(port).to_contain_text("0 blips")
    expect(forward).to_contain_text("1 blip")
    button(ops, "Vessels").click()
    button(ops, "<i>pirate</i>").click()
    ops.get_by_label("drive (%)").fill("0")
    enter(ops, "Heading (°)", "90")
    expect(forward).to_contain_text("0 blips")

    ops.keyboard.press("Space")
    for tap in (red, late):
        expect(tap.page.get_by_text("Paused")).to_be_visible()
        assert time_of(tap.page) == exercise.time_s
    paused_s = exercise.time_s
    for tap in (red, late):
        forge(tap)
    assert (exercise.time_s, exercise.is_playing, exercise.has_ended) == (paused_s, False, False)
    enter(ops, "Note", "They fell for it")
    button(ops, "Students' links").click()
    expect(ops.get_by_role("group", name="Side red")).to_contain_text("1 connected")
    expect(ops.get_by_text(links["Side red"])).to_be_hidden()
    ops.keyboard.press("Escape")
    ops.on("dialog", lambda dialog: dialog.accept())
    button(ops, "End exercise").click()
    expect(side.get_by_text("Ended")).to_be_visible()

    secrets = [*SECRETS, b"decoy-1", b"They fell for it", b"class.gems"]
    expect(ops.get_by_text("class.gems")).to_be_visible()
    assert teacher.carried(secrets) == secrets
    assert not red.carried([*secrets, b"good-ship", *others_links(links, "Side red")])
    assert not late.carried([*secrets, b"red-ear", *others_links(links, "Vessel good-ship")])
    replay = gems_des.open_replay(exercise.path)
    assert replay.changes.select("name", "field").rows() == [
        *[("red-jammer", "active"), ("red-jammer", "frequency")],
        *[("decoy-1", ""), ("decoy-1", "range"), ("decoy-1", "")],
        *[("<i>pirate</i>", "heading"), ("<i>pirate</i>", "systems.drive.output")],
    ]
    assert (replay.end_s, len(replay.messages), verify(replay)) == (paused_s, 1, None)

    late.page.close()
    button(ops, "Debrief").click()
    expect(side.get_by_text("Following the instructor")).to_be_visible()
    button(ops, "Next moment (Page Down)").click()
    wait_for(side, "time_s > 0")


def test_a_class_follows_the_instructor_and_cannot_lead(serve, visit, tmp_path):
    scenario = gems_des.load(SCENARIO | {"duration": 600})
    room = Classroom(Showing(gems_des.run(scenario, tmp_path / "run.gems")), tmp_path.joinpath)
    room.audience.url = serve(room.routes)
    links = room.audience.links()
    teacher, red = visit(links["Instructor"]), Tap(visit(links["Side red"]))
    teacher.evaluate("Bokeh.documents[0].gemsPlayhead.pauseAt(42)")
    expect(red.page.locator(".map")).to_have_attribute("data-time", "42")

    for key in ("End", "Space", "ArrowRight"):
        red.page.keyboard.press(key)
    red.page.get_by_role("slider", name="Playhead").click()
    assert time_of(red.page) == 42
    forge(red)
    assert time_of(teacher) == time_of(red.page) == 42
    assert not gems_des.open_replay(tmp_path / "run.gems").header.annotations

    teacher.keyboard.press("Space")
    late = Tap(visit(links["Vessel good-ship"]))
    wait_for(late.page, "playing && time_s > 43")
    teacher.keyboard.press("Space")
    for tap, role in ((red, "Side red"), (late, "Vessel good-ship")):
        wait_for(tap.page, f"!playing && time_s === {time_of(teacher)}")
        assert not tap.carried([*SECRETS, *others_links(links, role)])
    assert red.carried([b"red-ear", struct.pack("d", 4.5)]) == [b"red-ear", struct.pack("d", 4.5)]
    left_s = time_of(teacher)
    assert time_of(Tap(teacher).page) == left_s


def test_one_who_joins_late_gets_what_one_who_watched_throughout_has(tmp_path):
    pulsing = {"red-jammer.active": True, "red-jammer.duty": {"on": 7, "off": 6}}
    told = []
    for ticks_watched in (range(12), [11]):
        wall = SimpleNamespace(s=0.0)
        scenario, path = gems_des.load(SCENARIO).with_values(pulsing), tmp_path / "run.gems"
        with Exercise(scenario, path, force=True, wall_s=lambda wall=wall: wall.s) as exercise:
            site = LiveSite(exercise, tmp_path.joinpath)
            site.obey({"playing": True, "speed": 5})
            for tick in range(12):
                wall.s += 1
                site.broadcast.tick()
                view = tick in ticks_watched and site.broadcast.view(TRUTH)
                sweep = tick in ticks_watched and site.broadcast.sweep(TRUTH, "red-ear")
        told.append(view.moments)
        pulses_s = [[0, 13, 26, 39, 52], [7, 20, 33, 46, 59]]
        assert [sweep["peaks"][edge].tolist() for edge in ("start_s", "end_s")] == pulses_s
    assert told[0] == told[1]
    assert [moment.time_s for moment in told[0] if moment.kind == "restored"] == [7, 20, 33, 46, 59]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_a_signal_leaves_a_replay_that_verifies(name, visit, tmp_path):
    (tmp_path / "class.yaml").write_text(gems_des.load(SCENARIO).to_yaml())
    command = [sys.executable, "-m", "gems_des", "live", "class.yaml", "-o", "cut.gems"]
    with subprocess.Popen(
        [*command, "--no-browser"], cwd=tmp_path, stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            page = visit(next(line.split()[-1] for line in server.stdout if "Instructor" in line))
            page.keyboard.press("Space")
            wait_for(page, "time_s > 0")
            page.get_by_label("red-jammer on").click()
            expect(page.get_by_role("log")).to_contain_text("switched on")
            page.close()
            server.send_signal(getattr(signal, name))
            assert "cut.gems" in server.communicate(timeout=60)[0]
        finally:
            server.kill()
    replay = gems_des.open_replay(tmp_path / "cut.gems")
    assert (replay.header.cut_short, len(replay.inputs), verify(replay)) == (True, 1, None)
    assert sorted(file.name for file in tmp_path.iterdir()) == ["class.yaml", "cut.gems"]


def test_a_target_that_cannot_be_written_is_refused_before_any_link(gems, tmp_path):
    (tmp_path / "taken.gems").write_text("mine")
    for target, words in (("taken.gems", "already exists"), ("taken.gems/in.gems", "cannot write")):
        ran = gems("live", "ridge-relay", "-o", target, "--no-browser")
        assert (ran.status, ran.out, words in ran.err) == (2, "", True)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]


def test_once_others_are_let_in_no_subject_has_a_page_without_a_link(gems, serve, monkeypatch):
    def listen(routes, title, port, address, hosts):
        """On a thread of the test's, so that the command returns."""
        url = serve(routes, address=address, hosts=hosts)
        return SimpleNamespace(io_loop=SimpleNamespace(start=lambda: None)), url

    def fetch(port, path):
        connection = HTTPConnection("127.0.0.1", port, timeout=60)
        connection.request("GET", path)
        response = connection.getresponse()
        return response.status, response.read() + str(response.headers).encode()

    monkeypatch.setattr("gems_des.views.server.listen", listen)
    scenario = gems_des.load(SCENARIO | {"duration": 2})
    gems_des.run(scenario, "run.gems")
    gems_des.sweep(scenario, path="study", workers=0)
    subjects = {"run.gems": 4, "run.gems --side red": 1, "run.gems run.gems": 1, "study": 1}
    seen = []
    for subject, roles in (subjects | {"ridge-relay": 1, "": 1}).items():
        ran = gems("view", *subject.split(), "--allow-host", "localhost", "--no-browser")
        links = [urlsplit(link) for link in re.findall(r"http://\S+", ran.out)]
        assert len(links) == roles, ran
        assert fetch(links[-1].port, links[-1].path)[0] == 200
        seen += [link.path for link in links]
        for path in ("/", "/?run=0", "/ws", "/autoload.js", links[0].path[:-1]):
            status, text = fetch(links[0].port, path)
            assert (status, links[0].path.encode() in text) == (404, False), (subject, path)
    assert len(set(seen)) == len(seen)
