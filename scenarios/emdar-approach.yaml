# A raider closes on a picket at 10 grids a second. Its engines show little from ahead, so the
# picket gets weak, scattered blips among the cosmic ones until the raider is near. Things to try:
#   gems run emdar-approach --set space.cosmic=no             the contact with no clutter
#   gems run emdar-approach --set raider.reactor.output=100   no way to coast unseen
name: EMDAR approach
description: A raider burns in, coasts dark, then turns its engines to the picket.
duration: 10 min
seed: 7

space:
  vessels:
    picket:
      position: [0, 0, 0]
      emdar: true
      systems:
        reactor: {profile: generation, output: 60}
    raider:
      position: [3300, 4400, 0]       # 5500 grids away
      speed: 10
      waypoints: [[420, 560, 0]]      # 700 grids away, after 8 minutes
      emdar: true
      systems:
        engines: {profile: engines, output: 100}
        reactor: {profile: generation, output: 0}

timeline:
  - {at: 0, note: "The raider is beyond EMDAR's 5000 grids. Every blip is cosmic radiation."}
  - {at: 50, note: "It comes into range bow on: level 1, scattered and often corrupted."}
  - {at: 3:00, set: {raider.engines.output: 0}, note: "It cuts its engines and coasts, unseen."}
  - at: 4:00
    set:
      space.injections.decoy: {vessel: picket, array: port, range: 2500, band: ir, level: 2}
    note: Mission Operations puts a decoy on the picket's port array.
  - {at: 5:00, set: {raider.engines.output: 50}, note: "Half thrust: a faint track, much nearer."}
  - {at: 6:00, set: {space.injections.decoy: null}, note: "The decoy is taken away."}
  - {at: 7:00, set: {raider.engines.output: 100}, note: "Full thrust. The blips grow and tighten."}
  - at: 8:00
    set: {raider.heading: 40}
    note: It turns away and shows its engines, at level 5 and steady.

expect:
  picket.raider.out_of_range_cycles: 50          # 500 grids at 10 a second
  picket.raider.first_contact_s: {min: 50, max: 55}
  picket.raider.silent_cycles: 120               # the coast, from 3:00 to 5:00
  picket.raider.corrupted_cycles: {min: 1}       # a weak contact comes and goes
  picket.raider.error_max: {max: 250}            # level 1's widest cutoff in these bands
  picket.false_alarms_per_cycle: {min: 31, max: 35}   # 4 arrays of 8.15, and the decoy
