# yaml-language-server: $schema=gems.schema.json
#
# `gems check FILE` lists every mistake and warning, and `gems run FILE` runs it.
# Positions are [x, y, z] in grids of 300 km. Headings are degrees clockwise from +y.
name: My encounter
duration: 3 min
seed: 1                       # fixes every random draw

space:
  cycle: 1 s                  # how often EMDAR refreshes
  cosmic: true                # false detections from cosmic radiation
  vessels:
    scout: {position: [0, 0, 0], heading: 0, emdar: true}
    raider:
      position: [1500, 5500, 0]   # EMDAR sees nothing beyond 5000
      heading: 180
      speed: 25                   # grids a second; or give `waypoints` too
      systems:
        # A ready profile: engines, generation, communications or active_sensors.
        engines: {profile: engines, output: 100}
        # Or your own, in the bands ionising, visible, ir, radio and magnetic.
        beacon: {output: 0, emits: {radio: 80}}
  bodies:                     # these mask what is behind them
    moon: {position: [900, 1800, 0], radius: 100}
  # radiation:                # these drown weak detections in one band
  #   flare: {position: [2000, 3000, 0], band: ir, intensity: 25}
  # injections:               # false detections put up by Mission Operations
  #   ghost: {vessel: scout, array: port, range: 3000, band: radio, level: 2}

timeline:                     # a path is a vessel, then a field or a system
  - {at: 1 min, set: {raider.beacon.output: 100}, note: The raider breaks radio silence.}

triggers:
  - when: {observer: scout, target: raider, band: radio}
    note: The scout has a radio contact.

expect:                       # if one fails, `gems run` exits with status 1
  scout.raider.first_contact_s: {min: 29 s, max: 90 s}   # it comes within 5000 after 29 s
