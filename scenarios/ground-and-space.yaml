# Space and ground share one clock. A firm EMDAR contact sends a warning down a relay chain, and
# when that reaches hq, the picket is told to go dark. Things to try:
#   gems run ground-and-space --set ridge.active=no            the warning never arrives
#   gems run ground-and-space --set raider.drive.output=50     a cooler raider gets nearer first
name: Ground and space
description: An EMDAR contact sends a warning down a relay chain.
duration: 5 min
seed: 7

terrain:
  generate: {seed: 42}

units:
  station: {type: transceiver, position: [7.5, 7.9], power: 7, frequency: 400}
  ridge:   {type: transceiver, position: [6.2, 5.3], power: 7, frequency: 400, mast: 10}
  hq:      {type: transceiver, position: [4.4, 3.2], power: 7, frequency: 400}

traffic:
  warning: {from: station, to: hq, count: 0, priority: 1}   # sent only by the trigger
  routine: {from: hq, to: station, start: 5 s, every: 20 s}

space:
  vessels:
    picket:
      position: [0, 0, 0]
      emdar: true
      systems:
        search: {profile: active_sensors}
    raider:
      position: [0, 4000, 0]
      heading: 180
      speed: 10
      emdar: true
      systems:
        drive: {emits: {ir: 100}}

timeline:
  - {at: 0, note: "The raider is a weak infrared contact, too weak to report."}
  - {at: 2:31, note: "Inside 2500 grids its intensity passes 4, which is level 4."}

triggers:
  - when: {observer: picket, target: raider, band: ir, level: 4, for: 3 s}
    send: warning
    note: The picket has held a firm contact for 3 s. Its ground station warns hq.
  - when: {flow: warning}
    set: {picket.search.output: 0}
    note: The warning arrives, and the picket shuts down its active sensors.

expect:
  warning.delivered: 1
  warning.hops_mean: 2                       # the ridge blocks the direct line
  warning.latency_max_s: 1.5 s               # two hops of 300 / 400 s
  raider.picket.silent_cycles: {min: 125, max: 145}   # dark from 151 + 3 + 1.5 s, at the soonest
