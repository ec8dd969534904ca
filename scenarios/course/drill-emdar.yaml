# Spoilers: this file says which tracks are real. Take the drill with `gems view drill-emdar`.
name: "Drill: Real or ghost?"
description: Stand an EMDAR watch, and tell the vessels from the decoys and the cosmic clutter.
duration: 4 min
seed: 11

space:
  vessels:
    picket: {position: [0, 0, 0], emdar: true}
    freighter:                          # Loud and slow: the one to learn on.
      position: [2400, 1500, 0]
      speed: 6
      waypoints: [[1300, 400, 0]]
      systems:
        engines: {profile: engines, output: 100}
        reactor: {profile: generation, output: 80}
    stalker:                            # Dead astern, where the clutter is.
      position: [0, -3300, 0]
      speed: 7
      waypoints: [[0, -1500, 0]]
      systems:
        engines: {profile: engines, output: 100}
    courier:                            # Dark, but for one burn.
      position: [-2600, 2200, 0]
      speed: 9
      waypoints: [[-600, 1900, 0]]
      systems:
        engines: {profile: engines, output: 0}
  injections:
    steady-ghost: {vessel: picket, array: port, range: 1200, band: ir, level: 3}

timeline:
  - at: 0:40
    set:
      space.injections.closing-ghost:
        {vessel: picket, array: forward, range: 3800, band: magnetic, level: 2}
  - {at: 1:00, set: {closing-ghost.range: 3600}}
  - {at: 1:20, set: {closing-ghost.range: 3400}}
  - {at: 1:40, set: {closing-ghost.range: 3200}}
  - {at: 2:00, set: {picket.heading: 90, closing-ghost.range: 3000}, note: The picket turns.}
  - {at: 2:20, set: {closing-ghost.range: 2800}}
  - {at: 2:40, set: {closing-ghost.range: 2600, courier.engines.output: 100}}
  - {at: 3:00, set: {closing-ghost.range: 2400}}
  - {at: 3:25, set: {courier.engines.output: 0}}

expect:                                 # Each vessel shows for long enough to be found.
  picket.freighter.shown_cycles: {min: 200}
  picket.stalker.shown_cycles: {min: 120}
  picket.courier.shown_cycles: {min: 30}

mission:
  briefing: |
    You have a four-minute watch. Cosmic radiation speckles every array, and a vessel draws a line
    down a waterfall. So does a decoy from Mission Operations.

    At 2:00 your ship turns to starboard. A vessel stays where it is in space, and so moves to
    another array. A decoy turns with you.

    Click one blip of each real vessel. Every vessel that you miss, and every false report, lowers
    your score.
  hints:
    - Cosmic blips and decoys lie on an array's axis. In the plan view, anything off it is real.
    - A decoy shows in one band only. Switch bands off to thin the clutter.
    - Not every vessel burns all the time. Watch the second half too.
  drill: {vessel: picket}
