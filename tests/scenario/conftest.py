from textwrap import dedent

import pytest

import gems_des

PAIR = """\
duration: 60
units:
  a: {type: transceiver, position: [1, 1], group: net}
  b: {type: transceiver, position: [2, 1], group: net}
"""


@pytest.fixture
def write(tmp_path):
    """Saves text or bytes as a file, and gives its path."""

    def save(content, name="s.yaml"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else dedent(content).encode())
        return path

    return save


@pytest.fixture
def pair(write):
    """Saves four lines with two radios 1 km apart, followed by more."""
    return lambda more="", name="s.yaml": write(PAIR + dedent(more), name)


@pytest.fixture
def problems():
    """What loading a bad scenario reports."""

    def load(scenario):
        with pytest.raises(gems_des.GemsError) as caught:
            gems_des.load(scenario)
        return caught.value.problems

    return load
