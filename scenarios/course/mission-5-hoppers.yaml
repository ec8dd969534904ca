# Spoilers: this file holds the enemy's positions and a solution. Play it with `gems view`.
name: "Mission 5: The spare channel"
description: Silence a pair that changes frequency when jammed, and spare your own net.
duration: 4 min

terrain:
  generate: {seed: 3}

x-enemy: &enemy {type: transceiver, side: red, frequency: 322, emission: continuous, group: raiders}

units:
  ferry:  {type: transceiver, position: [12.2, 10.9], frequency: 335, power: 4}
  medic:  {type: transceiver, position: [9.4, 8.2], frequency: 335, power: 4}
  owl:    {type: sensor, position: [7.0, 3.0], sensitivity: 8}
  leader: {<<: *enemy, position: [7.6, 11.6], power: 9}
  sapper: {<<: *enemy, position: [8.3, 8.9], power: 5}

traffic:
  casualties: {from: ferry, to: medic, every: 10 s, until: 3:50, ttl: 5 s}
  signals:    {from: leader, to: sapper, every: 4 s, until: 3:50, ttl: 4 s, reply: true}

triggers:
  - when: {link: [leader, sapper], state: jammed, for: 20 s}
    set: {raiders.frequency: 587}
    note: The raiders give up on their first channel.

expect:
  owl.first_confirmed_s: {max: 1 min}
  signals.delivered_share: {max: 5%}
  casualties.delivered_share: 100%

mission:
  briefing: |
    Raiders are in the hills west of the lake: a leader, and a sapper who waits for his word, not
    far from our medic. They are well drilled. Jam them, and they will move to a spare channel.

    You have the owl and two small jammers. Find them and jam them, run the mission, and read the
    waterfall on the replay's Spectrum page to see where they went. Then be waiting there too. The
    ferry's calls to the medic are on 335 MHz, and a jammer does not care whose side it drowns.
  change:
    owl:
      position: anywhere
      frequency: [30, 3000]
      bandwidth: [narrow, medium, wide]
      scan: [30, 3000]
      sensitivity: [0, 10]
      mast: [0, 10]
  place:
    jammer:
      most: 2
      position: anywhere
      frequency: [30, 3000]
      bandwidth: [narrow, medium, wide]
      power: [0, 4]
      mast: [0, 10]
  hidden: [raiders]
  objectives:
    owl.first_confirmed_s: The owl confirms the raiders within the first minute.
    signals.delivered_share: At most 1 in 20 of the leader's signals reaches the sapper.
    casualties.delivered_share: The medic gets every call from the ferry.
  hints:
    - Their first channel is close to ours. A wide jammer would cover both; a narrow one will not.
    - When they move, one line on the waterfall ends and another starts. Point at it.
    - Your own jammer deafens the owl. Keep it near the leader, and the jammers near the sapper.
  solution:
    owl.position: [7.4, 11.2]
    owl.frequency: 587
    units.first:  {type: jammer, position: [8.6, 8.4], frequency: 322, power: 4}
    units.second: {type: jammer, position: [8.0, 8.4], frequency: 587, power: 4}
  next: drill-emdar
