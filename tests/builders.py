"""Short ways to write small scenarios in tests."""

import gems_des


def radio(x, y=1, **settings):
    return {"type": "transceiver", "position": [x, y]} | settings


def jammer(x, y=1, **settings):
    return {"type": "jammer", "side": "red", "position": [x, y]} | settings


def sensor(x, y=1, **settings):
    return {"type": "sensor", "side": "red", "position": [x, y]} | settings


def line(names, **settings):
    """At 300 MHz a hop takes 1 s and reaches 5.35 km, so each reaches only its neighbours."""
    return {n: radio(1 + 4 * i, **{"frequency": 300} | settings) for i, n in enumerate(names)}


def flow(source, destination=None, **settings):
    return {"from": source, "to": destination} | settings


def scenario(units, traffic=None, *, duration=60, **sections):
    return gems_des.load(
        {"duration": duration, "units": units, "traffic": traffic or {}} | sections
    )


def run(units, traffic=None, **sections):
    return gems_des.run(scenario(units, traffic, **sections))


def rows(frame, columns):
    return frame.select(columns.split()).rows()
