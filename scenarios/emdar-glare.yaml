# A star's infrared is subtracted from every infrared contact near it. The raider shows only in
# that band, so it vanishes wherever 100 / range^2 is at most 49 / (its distance to the star)^2.
# Things to try:
#   gems run emdar-glare --set star-ir.intensity=9   a dimmer star hides nothing
#   gems run emdar-glare --set star-ir.band=visible  nor does glare in another band
name: EMDAR glare
description: A raider hides in a star's glare, and gives itself away by radio.
duration: 10 min
seed: 7

space:
  bodies:
    star: {position: [0, 4000, 0], radius: 200}
  radiation:
    star-ir: {position: [0, 4000, 0], band: ir, intensity: 49}   # reaches 3500 grids
  vessels:
    scout: {position: [0, 0, 0], emdar: true}
    raider:
      position: [-3000, 2800, 0]
      heading: 90
      speed: 10
      systems:
        drive: {emits: {ir: 100}}
        radio: {profile: communications, output: 0}

timeline:
  - {at: 0, note: "The raider crosses ahead. The star already takes most of its infrared."}
  - {at: 1:23, note: "The glare outshines it, and the track ends."}
  - {at: 5:00, set: {raider.radio.output: 100}, note: "It transmits. The star does not hide radio."}
  - {at: 5:20, set: {raider.radio.output: 0}, note: "It falls silent, and is gone again."}
  - {at: 8:38, note: "It leaves the glare."}

expect:
  scout.raider.background_cycles: 415        # 2170 grids each side of the star, less 20 s of radio
  scout.raider.masked_cycles: 0              # it passes in front of the star, never behind
  scout.raider.first_contact_s: {max: 20 s}
  scout.raider.shown_share: {max: 31%}       # the other 186 of 601 cycles, at best
