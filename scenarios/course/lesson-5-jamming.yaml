name: "Lesson 5: Jamming"
description: Get orders through a jammer that you cannot tune away from.
duration: 1 min

terrain:
  generate: {seed: 8}

x-radio: &radio {type: transceiver, frequency: 400, bandwidth: medium, group: net}

units:
  hq:     {<<: *radio, position: [9.3, 2.6], power: 8}
  patrol: {<<: *radio, position: [7.1, 6.1]}
  howler: {type: jammer, side: red, position: [6.0, 7.8], frequency: 400, bandwidth: wide, power: 10}

traffic:
  orders: {from: hq, to: patrol, every: 10 s, until: 50 s, ttl: 5 s}

expect:
  orders.delivered_share: 100%

mission:
  briefing: |
    The patrol climbed a hill for a better signal, and found a jammer waiting on the other side.
    The usual cure is to change frequency, but these radios have only the one.

    Jamming acts on the radio that is listening: the signal must beat the noise floor plus all
    that the jammer puts in there. So keep the signal whole with a narrow channel, and remember
    that a hill stops a jammer as well as it stops you. The patrol may move, but must stay on or
    beside its hill.
  change:
    hq: {bandwidth: [narrow, medium, wide]}
    patrol: {bandwidth: [narrow, medium, wide], position: [[6.3, 5.5], [8.3, 7.5]]}
  objectives:
    orders.delivered_share: The patrol gets every order.
  hints:
    - A link is as thin as its wider end, so narrow both radios.
    - Select the jammer. Its heatmap shows the shadow of the hill, where the patrol should stand.
  solution: {net.bandwidth: narrow, patrol.position: [7.8, 5.9]}
  next: lesson-6-detection
