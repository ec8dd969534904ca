# The crest gives a relay its reach, and shows it to the enemy. The `quietest` route keeps to the
# low ground behind the ridge, at the price of more hops. Things to try:
#   gems exposure quiet-route                    who would be heard, if they spoke
#   gems run quiet-route --set crest.power=3     a crest too quiet to confirm
name: Quiet route
description: The quietest route stays hidden, and the fastest gives the net away.
duration: 10 min

terrain:
  generate: {seed: 3}

x-radio: &radio {type: transceiver, frequency: 600, power: 5, group: net}

units:
  camp:   {<<: *radio, position: [2.3, 9.6]}
  crest:  {<<: *radio, position: [4.5, 7.5], mast: 10}
  gully:  {<<: *radio, position: [1.6, 6.9]}
  spur:   {<<: *radio, position: [2.6, 5.1]}
  scout:  {<<: *radio, position: [4.5, 4.6]}
  # One sensor knows the frequency. The other has to search for it, a pass every 4 s.
  ear:     {type: sensor, side: red, position: [7.1, 6.9], frequency: 600, sensitivity: 9}
  scanner: {type: sensor, side: red, position: [6.8, 8.8], scan: [400, 800], sensitivity: 9}

traffic:
  whisper: {from: scout, to: camp, route: quietest, reply: true, every: 15 s, until: 4:45}
  shout:   {from: scout, to: camp, route: fastest, reply: true, start: 5:00, every: 9.3 s}

timeline:
  - {at: 0, note: "Reports and their replies take the long way, and no sensor confirms them."}
  - {at: 5:00, note: "Now they cross the crest. The tuned sensor hears all, the scanner some."}

expect:
  whisper.round_trip_mean_s: 3 s             # three hops of 300 / 600 s each way
  shout.round_trip_mean_s: 2 s               # two each way
  ear.first_confirmed_s: 5:00.5              # the first time that the crest speaks
  scanner.first_confirmed_s: {min: 5:00}
  scanner.confirmed_s: {min: 1 ms, max: 1 s} # it is on each frequency for 1/401 of the time
