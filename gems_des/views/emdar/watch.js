// Picking rows out of a watch, and the shapes that every display of the console shares.

const LEVEL_RADII_PX = [2.5, 3.6, 5, 6.8, 9]
const ORIGIN_LOOKS = {
  vessel: {label: "A vessel's"},
  cosmic: {label: "Cosmic", colour: "#8792a2", alpha: 0.45},
  held: {label: "Held", colour: "#17a5b8", alpha: 0.6, isHollow: true},
  injected: {label: "Injected", colour: "#e8792b", isBoxed: true},
}
const TURN = 2 * Math.PI

const degrees = (angle) => `${String(((Math.round(angle) % 360) + 360) % 360).padStart(3, "0")}°`

// How many of these rising times are at or before `time_s`.
function countUpTo(times_s, time_s) {
  let [low, high] = [0, times_s.length]
  while (low < high) {
    const middle = (low + high) >> 1
    if (times_s[middle] <= time_s + INSTANT_S) low = middle + 1
    else high = middle
  }
  return low
}

// The rows after `from_s`, up to and including `to_s`.
function* rowsBetween(times_s, from_s, to_s) {
  const end = countUpTo(times_s, to_s)
  for (let row = countUpTo(times_s, from_s); row < end; row++) yield row
}

const standingAt = (entries, time_s) => entries.findLast((e) => e.time_s <= time_s + INSTANT_S)

function placeAt(track, time_s) {
  const leg = Math.max(0, countUpTo(track.time_s, time_s) - 1)
  const since_s = time_s - track.time_s[leg]
  return {
    x: track.x[leg] + track.vx[leg] * since_s,
    y: track.y[leg] + track.vy[leg] * since_s,
    heading_deg: track.heading_deg[leg],
    quarter: track.quarter[leg],
  }
}

// Everything that a display needs in order to draw one moment.
function sceneAt(watch, time_s, choices, words) {
  const {cycle_s, is_on} = standingAt(watch.settings, time_s)
  const truth = choices.revealed ? watch.truth : undefined
  const latest = (times_s = []) => times_s[countUpTo(times_s, time_s) - 1] ?? -Infinity
  const last_s = Math.max(latest(watch.blips.time_s), latest(truth?.sights.time_s))
  const isFresh = is_on && time_s - last_s < cycle_s - INSTANT_S
  const now_s = isFresh ? last_s : time_s
  const current = (times_s) => (isFresh ? [...rowsBetween(times_s, now_s - 2 * INSTANT_S, now_s)] : [])
  const passes = (row) => choices.bands[watch.blips.band[row]]
  return {
    ...{...choices, watch, truth, words, time_s, now_s, cycle_s, is_on},
    own: placeAt(watch.track, time_s),
    blips: current(watch.blips.time_s).filter(passes),
    sights: truth ? current(truth.sights.time_s) : [],
    lately: (cycles) => {
      return rowsBetween(watch.blips.time_s, now_s - cycles * cycle_s, now_s).filter(passes)
    },
  }
}

function lookOf({watch, truth, words}, row) {
  const [, , colour, marker] = words.bands[watch.blips.band[row]]
  return {colour, marker, ...(truth && ORIGIN_LOOKS[words.origins[truth.blips.origin[row]]])}
}

function drawBlip(pen, x, y, radius, {colour, marker, alpha = 1, isHollow, isBoxed}, fade = 1) {
  const polygon = (corners, reach, turn) => {
    for (let corner = 0; corner < corners; corner++) {
      const angle = TURN * (corner / corners + turn)
      pen.lineTo(x + reach * radius * Math.sin(angle), y - reach * radius * Math.cos(angle))
    }
  }
  pen.beginPath()
  if (marker === "triangle") polygon(3, 1.3, 0)
  else if (marker === "square") polygon(4, 1.2, 1 / 8)
  else if (marker === "diamond") polygon(4, 1.2, 0)
  else if (marker === "x") {
    const [arm, waist] = [1.1 * radius, 0.42 * radius]
    for (const [a, b] of [[1, 0], [0, 1], [-1, 0], [0, -1]]) {
      for (const [u, v] of [[waist, -waist], [arm, -waist], [arm, waist]]) {
        const [p, q] = [a * u - b * v, b * u + a * v]
        pen.lineTo(x + (p - q) * Math.SQRT1_2, y + (p + q) * Math.SQRT1_2)
      }
    }
  } else pen.arc(x, y, radius, 0, TURN)
  pen.closePath()
  Object.assign(pen, {fillStyle: colour, strokeStyle: colour, lineWidth: 1.3})
  pen.globalAlpha = alpha * fade
  if (isHollow) pen.stroke()
  else pen.fill()
  if (isBoxed) pen.strokeRect(x - radius - 3.5, y - radius - 3.5, 2 * radius + 7, 2 * radius + 7)
  pen.globalAlpha = 1
}

function outline(pen, colour, width = 1, dash = []) {
  Object.assign(pen, {strokeStyle: colour, lineWidth: width})
  pen.setLineDash(dash)
  pen.stroke()
  pen.setLineDash([])
}

function stroke(pen, points, ...look) {
  pen.beginPath()
  for (const point of points) pen.lineTo(...point)
  outline(pen, ...look)
}

function ring(pen, x, y, radius, ...look) {
  pen.beginPath()
  pen.arc(x, y, radius, 0, TURN)
  outline(pen, ...look)
}

// `halo` is a colour that keeps the text clear of what lies behind it.
function write(pen, text, x, y, colour, textAlign = "center", halo = null) {
  Object.assign(pen, {fillStyle: colour, textAlign, textBaseline: "middle"})
  if (halo) {
    Object.assign(pen, {strokeStyle: halo, lineWidth: 4, lineJoin: "round"})
    pen.strokeText(text, x, y)
  }
  pen.fillText(text, x, y)
}

// Writes beside a point, in the first place that is on the canvas and clear of `pen.taken`.
function writeBeside(pen, text, [x, y], gapPx, colour, halo, bounds = [0, pen.width]) {
  const width = pen.measureText(text).width
  for (const drop of [0, -14, 14, -28, 28]) {
    for (const left of [x + gapPx, x - gapPx - width]) {
      const box = [left, y + drop - 6, left + width, y + drop + 6]
      const meets = ([l, t, r, b]) => l < box[2] && box[0] < r && t < box[3] && box[1] < b
      const fits = left >= bounds[0] && box[2] <= bounds[1] && box[3] <= pen.height
      if (!fits || pen.taken.some(meets)) continue
      pen.taken.push(box)
      return write(pen, text, left, y + drop, colour, "left", halo)
    }
  }
}

const shortened = (name) => (name.length > 18 ? `${name.slice(0, 17)}…` : name)

function themeOf(el) {
  const style = getComputedStyle(el)
  const names = ["card", "well", "line", "ink", "muted", "accent", "font"]
  return Object.fromEntries(names.map((name) => [name, style.getPropertyValue(`--${name}`)]))
}

// A cleared pen for a canvas, which draws in CSS pixels and carries its size.
function penOf(canvas, theme) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight]
  const [columns, rows] = [width, height].map((size) => Math.round(size * devicePixelRatio))
  if (canvas.width !== columns || canvas.height !== rows) {
    Object.assign(canvas, {width: columns, height: rows})
  }
  const pen = canvas.getContext("2d")
  pen.reset()
  pen.scale(devicePixelRatio, devicePixelRatio)
  return Object.assign(pen, {width, height, taken: [], font: `11px ${theme.font}`})
}

// A blip as the operator can name it, which is how a mark is kept.
function markOf({watch: {observer, blips}, words}, row) {
  const [array, [band]] = [words.arrays[blips.array[row]], words.bands[blips.band[row]]]
  const [time_s, range, level] = [blips.time_s[row], blips.range[row], blips.level[row]]
  return {observer, time_s, array, range, band, level}
}

function markPlace(scene, row) {
  if (!scene.marks.length) return -1
  const mine = Object.entries(markOf(scene, row))
  return scene.marks.findIndex((mark) => mine.every(([key, value]) => mark[key] === value))
}
