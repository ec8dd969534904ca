# Two chains join the same two hilltops with the same power. A low frequency carries farther but
# a hop takes 300 / f s, so two hops at 150 MHz lose to four at 750 MHz. Things to try:
#   gems run low-and-high --set physics.delay=linear   on this curve, the fewer hops win
#   gems run low-and-high --set high.frequency=2000    faster still, but out of range
name: Low and high
description: Four short high-frequency hops beat two long low-frequency ones.
duration: 6 min

terrain:
  generate: {seed: 7}

x-low:  &low  {type: transceiver, frequency: 150, mast: 10, group: low}
x-high: &high {type: transceiver, frequency: 750, mast: 10, group: high}

units:
  # The radios of one site hand messages to each other at once, so a route can change frequency.
  west-low:  {<<: *low,  position: [1.9, 12.4], site: west}
  west-high: {<<: *high, position: [1.7, 11.7], site: west}
  meadow:    {<<: *low,  position: [7.2, 10.9]}
  tower:     {<<: *high, position: [3.8, 9.1]}
  saddle:    {<<: *high, position: [6.0, 7.9]}
  cairn:     {<<: *high, position: [8.9, 6.6]}
  east-low:  {<<: *low,  position: [11.8, 7.2], site: east}
  east-high: {<<: *high, position: [11.5, 6.6], site: east}

traffic:
  # They start 10 s apart, so that none ever queues behind another.
  slow:  {from: west-low, to: east-low, via: [meadow], every: 30 s, until: 5:30}
  quick: {from: west-high, to: east-high, via: [tower, saddle, cairn],
          start: 10 s, every: 30 s, until: 3:00}
  best:  {from: west-high, to: east-high, route: fastest, start: 20 s, every: 30 s}

timeline:
  - {at: 0, note: "The low chain takes 4 s and the high chain 1.6 s, so the router goes high."}
  - at: 3:00
    set: {saddle.active: false}
    note: A high relay fails. The router changes frequency within each site, and goes low.

expect:
  slow.latency_mean_s: 4 s       # 2 x 300 / 150
  quick.latency_mean_s: 1.6 s    # 4 x 300 / 750
  best.latency_mean_s: 2.8 s     # half of the run on each chain
  best.hops_mean: 3              # a hand-over within a site is no hop
  best.delivered_share: 100%
