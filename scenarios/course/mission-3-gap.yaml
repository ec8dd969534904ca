# Spoilers: this file holds the enemy's positions and a solution. Play it with `gems view`.
name: "Mission 3: The gap in the wall"
description: Scanners below and jammers above; find the one channel that is left.
duration: 10 min

terrain:
  generate: {seed: 8}

x-scanner: &scanner {type: sensor, side: red, scan: [30, 1200], bandwidth: wide, group: scanners}
x-jammer: &jammer {type: jammer, side: red, power: 10, bandwidth: wide, mast: 10, group: wall}

units:
  hq:      {type: transceiver, position: [3.7, 12.4], group: posts}
  outpost: {type: transceiver, position: [10.9, 11.9], group: posts}
  owl:     {type: sensor, position: [4.0, 13.0], scan: [1200, 1500], sensitivity: 8}
  fox:     {<<: *scanner, position: [4.9, 13.2]}
  stoat:   {<<: *scanner, position: [8.4, 12.5]}
  wall-1:  {<<: *jammer, position: [10.5, 12.2], frequency: 1225}
  wall-2:  {<<: *jammer, position: [10.6, 12.3], frequency: 1275}
  wall-3:  {<<: *jammer, position: [10.8, 12.4], frequency: 1325}
  wall-4:  {<<: *jammer, position: [10.5, 11.6], frequency: 1425}
  wall-5:  {<<: *jammer, position: [10.7, 11.5], frequency: 1475}

traffic:
  orders: {from: hq, to: outpost, every: 3.1 s, until: 9:30, ttl: 25 s}

expect:
  orders.delivered_share: 100%
  orders.latency_max_s: {max: 1 s}
  fox.heard_s: 0
  stoat.heard_s: 0

mission:
  briefing: |
    The outpost is cut off, and needs each order within a second. Two enemy scanners
    lie along the way, too close to whisper past. They are old sets, though, and deaf above
    about 1200 MHz.

    The enemy knows it, and has parked jammers by the outpost to cover the rest of your dial, which
    ends at 1500 MHz. A prisoner says that one of them has broken down. Carry the owl east, find
    the gap on its spectrum, and thread your two spare transceivers through it.
  change:
    posts: {power: [0, 10], frequency: [30, 1500], mast: [0, 10]}
    owl: {position: anywhere, scan: [30, 3000], sensitivity: [0, 10], mast: [0, 10]}
  place:
    transceiver: {most: 2, position: anywhere, power: [0, 10], frequency: [30, 1500], mast: [0, 10]}
  hidden: [scanners, wall]
  objectives:
    orders.delivered_share: Every order reaches the outpost.
    orders.latency_max_s: No order takes more than a second.
    fox.heard_s: The western scanner hears nothing.
    stoat.heard_s: The eastern scanner hears nothing.
  hints:
    - High frequencies do not carry far. The owl shows the jammers only from near the outpost.
    - Each jammer covers 50 MHz. Look for 50 MHz that nobody covers.
    - Up there no scanner hears you, so use full power, full masts and three even hops.
  solution:
    posts.frequency: 1375
    posts.mast: 10
    hq.power: 10
    units.first:  {type: transceiver, position: [6.2, 11.8], frequency: 1375, power: 10, mast: 10}
    units.second: {type: transceiver, position: [8.5, 11.7], frequency: 1375, power: 10, mast: 10}
  next: mission-4-hunt
