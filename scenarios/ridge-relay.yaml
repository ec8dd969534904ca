# A ridge blocks the line between hq and its patrol, so every message takes two hops by way of
# the crest. Things to try:
#   gems links ridge-relay --at 4:00                why each link works or fails under jamming
#   gems run ridge-relay --set buzz.frequency=500   a jammer on the wrong frequency
#   gems run ridge-relay --set ridge.active=no      no relay
name: Ridge relay
description: A relay carries reports over a ridge until a jammer cuts it.
duration: 10 min
seed: 7

terrain:
  generate: {seed: 42}

units:
  hq:     {type: transceiver, position: [4.4, 3.2], power: 7, frequency: 400, group: command}
  ridge:  {type: transceiver, position: [6.2, 5.3], power: 7, frequency: 400, group: command, mast: 10}
  patrol: {type: transceiver, position: [7.5, 7.9], power: 7, frequency: 400, group: command}
  buzz:   {type: jammer, side: red, position: [8.3, 4.2], power: 10, frequency: 400, active: false}
  ear:    {type: sensor, side: red, position: [9.8, 8.6], frequency: 400, sensitivity: 8}

traffic:
  sitrep: {from: patrol, to: hq, every: 10 s, arrivals: poisson, ttl: 1 min}
  order:  {from: hq, to: patrol, via: [ridge], start: 29.5 s, every: 30 s, priority: 1}

timeline:
  - {at: 0, note: "The ridge blocks the direct line, so all traffic crosses the relay on its crest."}
  - {at: 3:00, set: {buzz.active: true}, note: "Jamming starts, and catches an order in mid-air."}
  - {at: 4:00, note: "Reports that have waited a minute begin to expire. Orders keep waiting."}
  - {at: 5:00, set: {buzz.active: false}, note: "Jamming stops. The backlog drains, orders first."}

expect:
  sitrep.hops_mean: 2                     # never direct
  sitrep.latency_p50_s: {min: 1.5 s}      # two hops of 300 / 400 s
  sitrep.expired: {min: 1}                # the jamming outlasts their ttl
  order.delivered_share: 100%             # with no ttl, they wait it out
  order.latency_max_s: {min: 2 min}       # the one caught in mid-air waits for all of it
  order.lost_mean_s: {min: 1 ms}
  ear.patrol.first_confirmed_s: {max: 2 min}
  ear.hq.heard_s: 0                       # the ridge hides hq
