# A search in the Cumberland Mountains of Tennessee, run from Jacksboro in the valley. The
# elevation grid is from Matplotlib's sample data. Things to try:
#   gems heatmap cumberland base -o base.png   what the base can see
#   gems links cumberland --at 12:00           the links while the summit relay is down
name: Cumberland
description: On real mountains, a search team's calls find another way when a relay fails.
duration: 30 min
seed: 1

terrain:
  file: jacksboro.tif   # georeferenced, so positions may be latitude and longitude

x-radio: &radio {type: transceiver, frequency: 155, power: 4, group: net}

units:
  base:   {<<: *radio, position: {lat: 36.3264, lon: -84.1889}, mast: 10}
  summit: {<<: *radio, position: {lat: 36.2994, lon: -84.2669}, mast: 10}
  spur:   {<<: *radio, position: {lat: 36.3300, lon: -84.2357}, mast: 10}
  knob:   {<<: *radio, position: {lat: 36.3273, lon: -84.2814}, mast: 10}
  team:   {<<: *radio, position: {lat: 36.3075, lon: -84.2903}, mast: 2}

traffic:
  position: {from: team, to: base, every: 20 s, arrivals: poisson, ttl: 1 min}
  check-in: {from: base, to: team, start: 30 s, every: 2 min, reply: true, priority: 1}

timeline:
  - {at: 0, note: "The team is deep in a hollow. Its calls reach the base by way of the summit."}
  - {at: 10 min, set: {summit.active: false}, note: "A flat battery: calls take three hops."}
  - {at: 20 min, set: {summit.active: true}, note: "With a new battery, the short way is back."}

expect:
  position.delivered_share: 100%             # there is always a way round
  position.hops_mean: {min: 2.1, max: 2.6}   # three hops for a third of the time, else two
  check-in.replied: 15
  check-in.round_trip_p50_s: {min: 7.74 s}   # at best four hops of 300 / 155 s
  check-in.round_trip_max_s: {min: 11.6 s}   # and six while the summit is down
