name: "Lesson 3: Height and terrain"
description: No power gets through a ridge; put a relay where it can see both sides.
duration: 1 min

terrain:
  generate: {seed: 11}

x-radio: &radio {type: transceiver, frequency: 600, group: net}

units:
  farm:   {<<: *radio, position: [5.2, 10.2]}
  clinic: {<<: *radio, position: [11.3, 9.8]}

traffic:
  call: {from: farm, to: clinic, every: 10 s, until: 50 s, ttl: 5 s, reply: true}

expect:
  call.delivered_share: 100%
  call.reply.delivered_share: 100%

mission:
  briefing: |
    A ridge stands between the farm and the clinic. Ground that rises above the line between two
    antennas weakens the signal, and enough of it blocks the signal whatever the power.

    You have one spare transceiver to use as a relay. Select the farm, and then the clinic: the
    heatmap shows where each can be seen from. Place the relay where both can. Height helps twice,
    as it clears the ground and also strengthens the signal.
  change:
    net: {mast: [0, 10]}
  place:
    transceiver: {position: anywhere, frequency: 600, mast: [0, 10]}
  objectives:
    call.delivered_share: The clinic gets every call.
    call.reply.delivered_share: The farm gets every answer.
  hints:
    - A relay on a slope sees only one valley.
    - Try the very crest, about 8.4 km east, with the mast at its full 10 m.
  solution:
    units.relay: {type: transceiver, position: [8.4, 10.0], frequency: 600, mast: 10}
  next: lesson-4-bandwidth
