// One array: this cycle's blips by band and range, over a waterfall of range by time.

const ARRAY_MARGINS_PX = {left: 64, right: 8, axis: 18, bottom: 4}
const BEYOND_RANGE = 1.07 // An offset can put a blip past the greatest range.

// Returns the spots that a pointer can pick, as [x, y, row].
function drawArray(canvas, array, scene, theme) {
  const pen = penOf(canvas, theme)
  const {left, right, axis, bottom} = ARRAY_MARGINS_PX
  const lanePx = Math.min(24, Math.max(13, pen.height / 15))
  const [wide, top] = [pen.width - left - right, 5 * lanePx + axis]
  const [tall, span_s] = [pen.height - top - bottom, scene.history * scene.cycle_s]
  const frame = {
    ...{left, wide, top, tall, lanePx, span_s},
    x: (range) => left + (wide * range) / (scene.range * BEYOND_RANGE),
    y: (time_s) => top + 3 + ((tall - 6) * (scene.now_s - time_s)) / span_s,
  }
  drawArrayFrame(pen, frame, scene, theme)
  const {blips} = scene.watch
  const isHere = (row) => blips.array[row] === array && frame.x(blips.range[row]) <= left + wide
  const spots = []
  const rowPx = Math.min(5, Math.max(1.6, (tall / scene.history) * 1.15))
  for (const row of scene.lately(scene.history).filter(isHere)) {
    const [x, y] = [frame.x(blips.range[row]), frame.y(blips.time_s[row])]
    const {colour, alpha = 1} = lookOf(scene, row)
    const size = (1.2 + 1.5 * blips.level[row]) * Math.max(1, wide / 300)
    Object.assign(pen, {fillStyle: colour, globalAlpha: alpha})
    pen.fillRect(x - size / 2, y - rowPx / 2, size, rowPx)
    spots.push([x, y, row])
  }
  pen.globalAlpha = 1
  if (scene.truth) drawTrueRanges(pen, frame, array, scene, theme)
  for (const row of scene.blips.filter(isHere)) {
    const [x, y] = [frame.x(blips.range[row]), (blips.band[row] + 0.5) * lanePx]
    const radius = LEVEL_RADII_PX[blips.level[row] - 1] * Math.min(1.25, lanePx / 17)
    drawBlip(pen, x, y, radius, lookOf(scene, row))
    spots.push([x, y, row])
  }
  for (const [x, y, row] of spots) if (markPlace(scene, row) >= 0) ring(pen, x, y, 9, theme.ink, 2)
  return spots
}

function drawArrayFrame(pen, {left, wide, top, tall, lanePx, span_s, x, y}, scene, theme) {
  pen.fillStyle = theme.well
  pen.fillRect(left, top, wide, tall)
  for (const [band, [, label]] of scene.words.bands.entries()) {
    pen.globalAlpha = scene.bands[band] ? 1 : 0.35
    pen.fillStyle = theme.well
    pen.fillRect(left, band * lanePx + 0.5, wide, lanePx - 1)
    write(pen, label, left - 6, (band + 0.5) * lanePx + 0.5, theme.muted, "right")
  }
  pen.globalAlpha = 1
  write(pen, "grids", left - 12, top - 8, theme.muted, "right")
  for (let step = 0; step <= 5; step++) {
    const range = (step * scene.range) / 5
    const at = Math.round(x(range)) + 0.5
    stroke(pen, [[at, 0], [at, 5 * lanePx]], theme.line)
    stroke(pen, [[at, top], [at, top + tall]], theme.line)
    write(pen, String(range), at, top - 8, theme.muted)
  }
  for (let step = 0; step < 3; step++) {
    const ago_s = (step * span_s) / 3
    const at = Math.round(y(scene.now_s - ago_s)) + 0.5
    const label = step ? `−${Number(ago_s.toPrecision(3))} s` : "now"
    if (step) stroke(pen, [[left, at], [left + wide, at]], theme.line)
    write(pen, label, left - 6, at + (step ? 0 : 4), theme.muted, "right")
  }
}

// Each vessel's true range: solid while it shows, and else dashed, with the reason.
function drawTrueRanges(pen, frame, array, scene, theme) {
  const {sights} = scene.truth
  const {misses} = scene.words
  const [spells, open] = [[], new Map()]
  for (const row of rowsBetween(sights.time_s, scene.now_s - frame.span_s, scene.now_s)) {
    const [source, time_s] = [sights.source[row], sights.time_s[row]]
    const point = [frame.x(sights.range[row]), frame.y(time_s)]
    const before = open.get(source)
    if (sights.array[row] !== array || point[0] > frame.left + frame.wide) {
      open.delete(source)
      continue
    }
    const miss = misses[sights.best[row]]
    if (!before || before.miss !== miss) {
      before?.points.push(point)
      spells.push({source, miss, points: []})
      open.set(source, spells.at(-1))
    }
    open.get(source).points.push(point)
  }
  for (const {miss, points} of spells) {
    pen.globalAlpha = miss ? 0.9 : 0.55
    stroke(pen, points, theme.ink, 1.2, miss ? [3, 3] : [])
  }
  pen.globalAlpha = 1
  const bounds = [frame.left, frame.left + frame.wide]
  pen.taken.push([0, 0, pen.width, frame.top])
  for (const {source, miss, points} of spells) {
    if (!miss || points[0][1] - points.at(-1)[1] < 13) continue
    const middle = points[points.length >> 1]
    const named = `${shortened(scene.truth.sources[source])}: ${miss.toLowerCase()}`
    const room = Math.max(middle[0] - bounds[0], bounds[1] - middle[0]) - 7
    const text = pen.measureText(named).width <= room ? named : miss
    writeBeside(pen, text, middle, 7, theme.ink, theme.well, bounds)
  }
}
