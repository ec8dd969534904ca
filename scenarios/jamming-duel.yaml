# Two nets face each other across a lake. Red jams blindly, sweeping five channels; blue listens
# first and then jams the very frequency that red uses. Things to try:
#   gems run jamming-duel --set lance.duty=null        a hunter that never rests
#   gems run jamming-duel --set broom.sweep.dwell=30   a sweep slow enough to outlast the ttl
name: Jamming duel
description: A sweeping jammer only delays one net, while a hunting jammer stifles the other.
duration: 8 min
seed: 3

terrain:
  generate: {seed: 21}

x-blue: &blue {type: transceiver, side: blue, frequency: 300, power: 5, group: blue-net}
x-red:  &red  {type: transceiver, side: red, frequency: 200, power: 6, group: red-net}

units:
  blue-hq:   {<<: *blue, position: [4.3, 11.2]}
  blue-post: {<<: *blue, position: [6.4, 9.2]}
  owl: {type: sensor, position: [8.1, 8.1], scan: [150, 250], sensitivity: 10, bandwidth: medium}
  lance:
    type: jammer
    position: [8.9, 6.4]
    power: 10
    active: false
    follow: {reaction: 15 s}       # tunes to whatever blue's sensors confirm
    duty: {on: 25 s, off: 5 s}     # and must rest to cool

  red-hq:   {<<: *red, position: [7.5, 3.1]}
  red-post: {<<: *red, position: [5.0, 4.4]}
  broom:
    type: jammer
    side: red
    position: [3.4, 7.9]
    power: 10
    active: false
    sweep: {range: [280, 320], step: 10, dwell: 4 s}

traffic:
  blue-calls: {from: blue-hq, to: blue-post, every: 6 s, arrivals: poisson, ttl: 15 s}
  red-calls:  {from: red-post, to: red-hq, every: 6 s, arrivals: poisson, ttl: 15 s}

timeline:
  - {at: 0, note: Both nets talk freely. Blue's sensor is already listening.}
  - {at: 1:00, set: {broom.active: true}, note: "Red sweeps, and hits blue for 4 s in every 20."}
  - {at: 5:00, set: {red-net.frequency: 240}, note: "Red retunes, and is free until it is found."}

triggers:
  - when: {link: [blue-hq, blue-post], state: jammed}
    after: 50 s
    set: {lance.active: true}
    note: Blue answers. Red gets through only while the jammer rests.

expect:
  blue-calls.delivered_share: {min: 95%}    # a wait of 4 s is well within the ttl
  blue-calls.waiting_mean_s: {min: 0.05 s}
  red-calls.delivered_share: {max: 85%}     # a wait of 25 s is not
  owl.red-post.first_confirmed_s: {max: 2 min}
