# To see the order come late, retune slowly: gems run patrol --set triggers.1.after=20
name: Patrol
description: A patrol drives behind a ridge, a jammer hunts it, and the net retunes in time.
duration: 12 min
terrain: {generate: {seed: 11}}

x-radio: &radio {type: transceiver, frequency: 300, power: 8, group: command}
units:
  hq:    {<<: *radio, position: [8.7, 4.9]}
  ridge: {<<: *radio, position: [6.7, 6.6], mast: 10}
  patrol:
    <<: *radio
    position: [8.0, 3.4]
    speed: 40 km/h
    waypoints: [[7.3, 2.7], [5.8, 2.5], [5.0, 3.6], [4.5, 5.6], [4.4, 6.1]]
  ear:    {type: sensor, side: red, position: [3.4, 6.4], scan: [250, 400], sensitivity: 3}
  hunter: {type: jammer, side: red, position: [4.6, 7.2], power: 10, follow: {reaction: 3 s}}

traffic:
  sitrep: {from: patrol, to: hq, every: 14 s}
  order:  {from: hq, to: patrol, count: 0, priority: 1}   # only the trigger sends it

timeline:
  - {at: 0, note: "The patrol sets out in sight of hq. Behind the ridge it will need the relay."}

triggers:
  - when: {link: [ridge, patrol], state: jammed}
    send: order
    note: The hunter has found the net, just as hq has an order to give.
  - when: {link: [ridge, patrol], state: jammed, for: 5 s}
    after: 3 s
    set: {command.frequency: 450}
    note: The net retunes to 450 MHz, above the range that the sensor scans.

expect:
  order.delivered: 1
  order.latency_max_s: {min: 8 s, max: 15 s}   # it must wait 5 + 3 s for the new frequency
  sitrep.delivered_share: 100%
  sitrep.hops_mean: {min: 1.1, max: 1.9}       # direct at first, then relayed
