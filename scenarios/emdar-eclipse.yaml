# A planet of radius 300, 1500 grids from the scout, hides 11.5 degrees to each side. On the
# raider's line that is 510 grids each way. Things to try:
#   gems run emdar-eclipse --set planet.radius=100           a moon is a poor place to hide
#   gems run emdar-eclipse --set "scout.position=[0,0,900]"  look over the top
name: EMDAR eclipse
description: A raider hides behind a planet from one observer, in plain sight of another.
duration: 6 min
seed: 7

space:
  bodies:
    planet: {position: [0, 1500, 0], radius: 300}
  vessels:
    scout:    {position: [0, 0, 0], emdar: true}
    outrider: {position: [-2200, 2500, 0], heading: 90, emdar: true}
    raider:
      position: [-1500, 2500, 0]
      speed: 10
      waypoints:
        - {position: [0, 2500, 0], pause: 1 min}
        - [1500, 2500, 0]
      systems: &running
        engines: {profile: engines}
        reactor: {profile: generation}
    escort:                               # the same course, 900 grids higher
      position: [-1500, 2500, 900]
      speed: 10
      waypoints:
        - {position: [0, 2500, 900], pause: 1 min}
        - [1500, 2500, 900]
      systems: *running

timeline:
  - {at: 0, note: "The scout's forward array shows a raider and its escort as one group."}
  - {at: 1:39, note: "The raider passes behind the planet. Its escort, above it, still shows."}
  - {at: 2:30, note: "It waits in the planet's shadow, but the outrider on its flank sees it."}
  - {at: 4:22, note: "It comes out on the other side."}

expect:
  scout.raider.masked_cycles: 163            # 1020 grids at 10 a second, ends included, and the pause
  scout.escort.masked_cycles: 0              # 19 degrees up is clear of the planet's 11.5
  outrider.raider.masked_cycles: 0
  outrider.raider.shown_share: {min: 90%}    # it looks straight at the engines
