name: "Lesson 2: Frequency"
description: Low frequencies go far and high ones go fast; find the one that does both.
duration: 1 min

terrain:
  generate: {seed: 8}

units:
  harbour: {type: transceiver, position: [7.6, 1.3], group: net}
  mill:    {type: transceiver, position: [3.4, 6.4], group: net}

traffic:
  warning: {from: mill, to: harbour, every: 15 s, until: 45 s, ttl: 14 s}

expect:
  warning.delivered_share: 100%
  warning.latency_max_s: {max: 2 s}

mission:
  briefing: |
    The mill watches the river, and must warn the harbour of a flood within 2 seconds. They are
    more than 6 km apart, and these radios have no power dial.

    Halve the frequency and the signal arrives twice as strong, but a message takes twice as long:
    300 seconds divided by the frequency in MHz. Tune low enough to reach, and high enough to be
    in time.
  change:
    net: {frequency: [30, 3000]}
  objectives:
    warning.delivered_share: Every warning reaches the harbour.
    warning.latency_max_s: No warning takes more than 2 seconds.
  hints:
    - Radios hear each other only on the same frequency, so retune both.
    - A hop of 2 seconds means 150 MHz. Start there, and see how much higher still reaches.
  solution: {net.frequency: 170}
  next: lesson-3-terrain
