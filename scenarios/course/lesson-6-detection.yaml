name: "Lesson 6: Detection"
description: Hear the enemy, and report it without being heard yourself.
duration: 1 min

terrain:
  generate: {seed: 5}

units:
  scout: {type: transceiver, position: [11.0, 4.0], frequency: 500, power: 10}
  base:  {type: transceiver, position: [12.6, 5.6], frequency: 500}
  owl:   {type: sensor, position: [11.4, 3.6], frequency: 500, sensitivity: 2}
  ear:     {type: sensor, side: red, position: [13.4, 1.4], frequency: 500, sensitivity: 9}
  convoy:  {type: transceiver, side: red, position: [12.6, 1.2], frequency: 740, power: 9}
  depot:   {type: transceiver, side: red, position: [14.4, 2.2], frequency: 740}

traffic:
  report:  {from: scout, to: base, every: 10 s, until: 50 s, ttl: 5 s}
  chatter: {from: convoy, to: depot, every: 4 s}

expect:
  owl.convoy.confirmed_s: {min: 1 s}
  report.delivered_share: 100%
  ear.heard_s: 0

mission:
  briefing: |
    A sensor hears any radio that sends on its frequency. Above the noise floor, the contact is
    faint: something is out there. Above the sensor's threshold it is confirmed, and the more
    sensitive the sensor, the lower that threshold.

    Select your sensor, the owl, and read the enemy convoy's frequency off its spectrum. Tune in
    and confirm it. The enemy has an ear too, and your scout is shouting: make it just loud enough
    for the base, and no more.
  change:
    owl: {frequency: [30, 3000], sensitivity: [0, 10]}
    scout: {power: [0, 10]}
  objectives:
    owl.convoy.confirmed_s: The owl confirms the convoy, for a second in all.
    report.delivered_share: The base gets every report.
    ear.heard_s: The enemy's ear hears nothing of you, not even faintly.
  hints:
    - The convoy's peak must stand above the threshold line. Sensitivity lowers the line.
    - The base is nearer to the scout than the ear is, so some power reaches one and not the other.
  solution: {owl.frequency: 740, owl.sensitivity: 10, scout.power: 3}
  next: mission-1-valley
