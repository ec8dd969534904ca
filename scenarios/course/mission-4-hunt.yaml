# Spoilers: this file holds the enemy's positions and a solution. Play it with `gems view`.
name: "Mission 4: The spotter"
description: Find a hidden spotter's frequency, and cut him off from his guns.
duration: 3 min

terrain:
  generate: {seed: 5}

x-enemy: &enemy {type: transceiver, side: red, frequency: 463, emission: continuous, group: battery}

units:
  owl:     {type: sensor, position: [2.6, 2.0], sensitivity: 6}
  hornet:  {type: jammer, position: [3.0, 1.6], power: 2}
  spotter: {<<: *enemy, position: [9.9, 7.5], power: 10}
  guns:    {<<: *enemy, position: [12.3, 4.6], power: 4}

traffic:
  targets: {from: spotter, to: guns, every: 5 s, until: 2:50, ttl: 5 s, reply: true}

expect:
  owl.confirmed_s: {min: 5 s}
  targets.delivered_share: {max: 0}

mission:
  briefing: |
    Shells are falling on the road, and someone is calling them in. The spotter must be on high
    ground somewhere in the east, with his guns in the low country behind him. We do not know his
    frequency.

    Carry the owl about and watch its spectrum: a peak grows as you near its source. Both radios
    are on one frequency, so the peak has two homes. Confirm them, then set the hornet, a small
    jammer, where it drowns the spotter's calls. Jamming acts on the radio that is listening.
  change:
    owl:
      position: anywhere
      frequency: [30, 3000]
      bandwidth: [narrow, medium, wide]
      scan: [30, 3000]
      sensitivity: [0, 10]
      mast: [0, 10]
    hornet:
      position: anywhere
      frequency: [30, 3000]
      bandwidth: [narrow, medium, wide]
      power: [0, 2]
      mast: [0, 10]
  hidden: [battery]
  objectives:
    owl.confirmed_s: The owl confirms the enemy, for 5 seconds in all.
    targets.delivered_share: No target reaches the guns.
  hints:
    - Mountains hide the east from where you start. Try the owl on a summit.
    - Point at the peak to read its frequency, and tune both the owl and the hornet to it.
    - Jamming the spotter does not stop him talking. Find the second source, in the south-east.
    - The hornet deafens the owl too. Leave the owl near the spotter.
  solution:
    owl.position: [10.3, 6.9]
    owl.frequency: 463
    owl.sensitivity: 10
    hornet.position: [12.7, 4.0]
    hornet.frequency: 463
  next: mission-5-hoppers
