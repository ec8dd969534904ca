# Spoilers: this file holds the enemy's positions and a solution. Play it with `gems view`.
name: "Mission 2: The watched summit"
description: The obvious place for a relay is the one that the enemy is watching.
duration: 10 min

terrain:
  generate: {seed: 14}

units:
  quarry:  {type: transceiver, position: [3.9, 5.2], group: posts}
  village: {type: transceiver, position: [9.2, 5.2], group: posts}
  hawk:    {type: sensor, side: red, position: [6.2, 2.4], scan: [30, 3000], bandwidth: wide}

traffic:
  call: {from: quarry, to: village, every: 5.3 s, until: 9:30, ttl: 25 s, reply: true}

expect:
  call.reply.delivered_share: 100%
  call.round_trip_max_s: {max: 3 s}
  hawk.heard_s: 0

mission:
  briefing: |
    The quarry must ask the village before each blast, and have the answer within 3 seconds. A
    mountain stands between them, and one relay on its summit would join them at once.

    The enemy thinks so too, and has a scanner on the mountain's southern slopes. What hides the
    posts from each other can hide you from it. You have three spare transceivers, and this time
    both posts must speak.
  change:
    posts: {power: [0, 10], frequency: [30, 3000], mast: [0, 10]}
  place:
    transceiver: {most: 3, position: anywhere, power: [0, 10], frequency: [30, 3000], mast: [0, 10]}
  hidden: [hawk]
  objectives:
    call.reply.delivered_share: Every call is answered.
    call.round_trip_max_s: No answer takes more than 3 seconds, there and back.
    hawk.heard_s: The enemy hears nothing.
  hints:
    - Go round by the north, and keep the mountain between every radio and its southern slopes.
    - Two relays make six hops there and back, so you need 600 MHz or more.
    - The saddle north of the mountain can be seen from both sides.
  solution:
    posts.frequency: 700
    units.saddle: {type: transceiver, position: [5.4, 7.0], frequency: 700, mast: 10}
    units.meadow: {type: transceiver, position: [7.8, 6.7], frequency: 700, mast: 10}
  next: mission-3-gap
