# Spoilers: this file holds the enemy's positions and a solution. Play it with `gems view`.
name: "Mission 1: The quiet valley"
description: Link two posts along a lake, quickly, and unheard from the far shore.
duration: 10 min

terrain:
  generate: {seed: 21}

units:
  west: {type: transceiver, position: [3.0, 7.4], group: posts}
  east: {type: transceiver, position: [10.6, 7.0], group: posts}
  lynx: {type: sensor, side: red, position: [6.4, 2.0], scan: [30, 3000], bandwidth: wide}

traffic:
  report: {from: west, to: east, every: 4.1 s, until: 9:40, ttl: 20 s}

expect:
  report.delivered_share: 100%
  report.latency_max_s: {max: 2 s}
  lynx.heard_s: 0

mission:
  briefing: |
    West post is counting lorries, and east post needs each count within 2 seconds. They are nearly
    8 km apart, along the north shore of the lake.

    Somewhere on the high ground south of the lake, an enemy scanner sweeps the whole dial. One
    shout that carries to east post will carry to it too. You have two spare transceivers: short
    hops can be whispered, but every hop costs time.
  change:
    posts: {power: [0, 10], frequency: [30, 3000], mast: [0, 10]}
  place:
    transceiver: {most: 2, position: anywhere, power: [0, 10], frequency: [30, 3000], mast: [0, 10]}
  hidden: [lynx]
  objectives:
    report.delivered_share: Every count reaches east post.
    report.latency_max_s: No count takes more than 2 seconds.
    lynx.heard_s: The enemy hears nothing.
  hints:
    - Two hops in 2 seconds need 300 MHz or more, and three need 450.
    - Turn each sender down until its range ring only just takes in the next radio.
    - One relay will do, on the spur that overlooks the lake from the north.
  solution:
    posts.frequency: 500
    west.power: 6
    units.relay: {type: transceiver, position: [6.4, 8.3], frequency: 500, power: 7, mast: 10}
  next: mission-2-ridge
