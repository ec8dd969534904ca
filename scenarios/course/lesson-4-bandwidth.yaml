name: "Lesson 4: Bandwidth"
description: Catch a drifting beacon with a channel that is wide enough, and no wider.
duration: 2 min

terrain:
  generate: {seed: 3}

units:
  beacon:  {type: transceiver, position: [13.5, 10.4], frequency: 400, power: 9}
  station: {type: transceiver, position: [10.3, 8.2], frequency: 400}

traffic:
  reading: {from: beacon, to: station, start: 2 s, every: 10 s, ttl: 5 s}

timeline:
  - {at: 30 s, set: {beacon.frequency: 403}, note: "The sun is up, and the beacon drifts."}
  - {at: 60 s, set: {beacon.frequency: 406}, note: It drifts further.}
  - {at: 90 s, set: {beacon.frequency: 408}, note: It settles on 408 MHz.}

expect:
  reading.delivered_share: 100%

mission:
  briefing: |
    The weather beacon across the lake starts the day on 400 MHz, and drifts up to 408 MHz as it
    warms. Nobody can get out there to mend it, so the station must cope.

    A narrow channel is 1 MHz across, a medium one 10 and a wide one 50, centred on the frequency.
    A wider channel forgives mistuning, but keeps less of the signal: medium keeps half, and wide
    only 30%. The link looks well now; run the mission to see the whole morning.
  change:
    station: {frequency: [30, 3000], bandwidth: [narrow, medium, wide]}
  objectives:
    reading.delivered_share: The station gets every reading, all morning.
  hints:
    - Wide covers the drift, but look at what is left of the signal.
    - Medium reaches 5 MHz to each side. Tune to the middle of the drift.
  solution: {station.bandwidth: medium, station.frequency: 404}
  next: lesson-5-jamming
