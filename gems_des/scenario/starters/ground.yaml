# yaml-language-server: $schema=gems.schema.json
#
# `gems check FILE` lists every mistake and warning, and `gems run FILE` runs it.
# A bare number is in seconds, MHz, km for positions and metres for heights;
# `2 min`, `1:30`, `2.4 GHz` and `500 m` work too.
name: My relay
duration: 5 min
seed: 1                       # fixes every random draw

terrain:
  generate: {seed: 42}        # 15 x 15 km of ridges and lakes; or `flat: 120`, or `file: hills.tif`

# Keys that start with x- are ignored, so they can hold what several units share.
x-radio: &radio {type: transceiver, power: 7, frequency: 400, group: net}

units:                        # a position is [east, north] from the south-west corner
  hq:    {<<: *radio, position: [4.4, 3.2]}
  relay: {<<: *radio, position: [6.2, 5.3], mast: 10}
  scout:
    <<: *radio
    position: [7.5, 7.9]
    # waypoints: [[8, 8], {position: [9, 8], pause: 30 s}]
    # speed: 20 km/h
  jammer:
    type: jammer
    side: red
    position: [8.3, 4.2]
    power: 10
    frequency: 400
    active: false             # until the timeline switches it on
    # duty: {on: 10 s, off: 5 s}
  ear: {type: sensor, side: red, position: [9.8, 8.6], frequency: 400, sensitivity: 8}

traffic:                      # `route` is fastest, fewest_hops, quietest or flood; `via` fixes it
  report: {from: scout, to: hq, every: 10 s, ttl: 1 min}

timeline:                     # a path is a name or a group, then a field
  - {at: 2 min, set: {jammer.active: true}, note: Jamming starts.}

triggers:
  - when: {link: [scout, relay], state: jammed, for: 5 s}
    set: {net.frequency: 350}
    note: The net moves to another frequency.

expect:                       # if one fails, `gems run` exits with status 1
  report.delivered_share: {min: 95%}
  report.latency_max_s: {max: 10 s}
