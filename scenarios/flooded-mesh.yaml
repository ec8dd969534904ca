# A flood needs no route: each radio that gets a first copy sends it on once. It costs a
# transmission from everyone, and survives whatever leaves the mesh in one piece. Things to try:
#   gems run flooded-mesh --set nearby.hop_limit=9   enough hops for the far shore
#   gems run flooded-mesh --set mesh.power=3         a mesh too thin to hold together
name: Flooded mesh
description: A flood finds its way round a lake when a fixed chain is cut.
duration: 4 min

terrain:
  generate: {seed: 21}

x-node: &node {type: transceiver, frequency: 600, power: 5, mast: 10, group: mesh}

units:
  alpha:   {<<: *node, position: [1.0, 8.3]}
  bravo:   {<<: *node, position: [3.3, 8.4]}
  charlie: {<<: *node, position: [5.6, 9.7]}
  delta:   {<<: *node, position: [7.6, 8.7]}
  echo:    {<<: *node, position: [9.9, 6.8]}
  foxtrot: {<<: *node, position: [8.6, 4.8]}
  golf:    {<<: *node, position: [7.5, 3.1]}
  hotel:   {<<: *node, position: [5.8, 4.4]}
  india:   {<<: *node, position: [3.8, 5.0]}
  juliet:  {<<: *node, position: [1.8, 5.9]}
  kilo:    {<<: *node, position: [5.2, 11.7]}
  lima:    {<<: *node, position: [9.5, 10.1]}
  mike:    {<<: *node, position: [11.6, 10.6]}
  oscar:   {<<: *node, position: [12.4, 7.6]}

traffic:
  # They start 5 s apart, so that each can be watched alone.
  roll-call: {from: alpha, route: flood, every: 20 s, until: 1:50}   # no `to`: the whole side
  alert:     {from: alpha, to: oscar, route: flood, start: 5 s, every: 20 s}
  nearby:    {from: alpha, to: oscar, route: flood, hop_limit: 2,   # too few, on purpose
              start: 10 s, every: 20 s}
  chain:     {from: alpha, to: oscar, via: [bravo, charlie, delta, echo],
              start: 15 s, every: 20 s, ttl: 4 s}

timeline:
  - {at: 0, note: "Floods run round both shores at once. The fixed chain keeps to the north."}
  - at: 2:00
    set: {charlie.active: false, bravo.active: false}
    note: Two radios on the north shore fail. The chain is cut, and floods arrive by the south.

expect:
  roll-call.delivered_share: 100%
  alert.delivered_share: 100%
  nearby.delivered: 0            # two hops cannot cover 11 km
  chain.delivered_share: 50%     # cut halfway through the run
