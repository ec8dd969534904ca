name: "Lesson 1: Power"
description: Turn two radios up until each can hear the other.
duration: 1 min

terrain:
  generate: {seed: 21}

units:
  camp:    {type: transceiver, position: [5.8, 4.9], power: 2, group: net}
  lookout: {type: transceiver, position: [6.2, 8.2], power: 2, group: net}

traffic:
  call: {from: camp, to: lookout, every: 10 s, until: 50 s, ttl: 5 s, reply: true}

expect:
  call.delivered_share: 100%
  call.reply.delivered_share: 100%

mission:
  briefing: |
    The lookout across the lake has not answered all morning. Nothing is broken: both radios were
    turned down to save the batteries.

    A signal fades with the square of distance, and is understood only if more than the noise
    floor, 0.5, is left of it. Select a radio and raise its power until its range ring takes in
    the other. Then run the mission.
  change:
    net: {power: [0, 10]}
  objectives:
    call.delivered_share: The lookout gets every call.
    call.reply.delivered_share: The camp gets every answer.
  hints:
    - A link has two directions, and each depends on the power of the radio that is sending.
    - Twice the power gives far less than twice the range. Both radios need most of the dial.
  solution: {net.power: 9}
  next: lesson-2-frequency
