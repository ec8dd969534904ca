// The plan view: centred on the observer, with +y up.

const TRAIL_CYCLES = 15
const PLAN_MARGIN_PX = 40

// Returns the spots that a pointer can pick, as [x, y, row].
function drawPlan(canvas, scene, theme) {
  const pen = penOf(canvas, theme)
  const [cx, cy] = [pen.width / 2, pen.height / 2]
  const radius = Math.max(10, Math.min(cx, cy + 12) - PLAN_MARGIN_PX)
  const scale = radius / scene.range
  const frame = {
    ...{cx, cy, radius, scale},
    at: (x, y) => [cx + (x - scene.own.x) * scale, cy - (y - scene.own.y) * scale],
    toward: (angle_deg, reach) => {
      const angle = (angle_deg * TURN) / 360
      return [cx + reach * Math.sin(angle), cy - reach * Math.cos(angle)]
    },
  }
  drawRose(pen, frame, scene, theme)
  const labels = scene.truth ? drawSky(pen, frame, scene, theme) : []
  const {blips} = scene.watch
  const [current, spots] = [new Set(scene.blips), []]
  for (const row of scene.lately(TRAIL_CYCLES)) {
    const [x, y] = frame.at(blips.x[row], blips.y[row])
    if (Math.hypot(x - cx, y - cy) > radius * BEYOND_RANGE) continue
    const age = (scene.now_s - blips.time_s[row]) / scene.cycle_s / TRAIL_CYCLES
    const size = LEVEL_RADII_PX[blips.level[row] - 1] * (current.has(row) ? 1 : 0.6)
    drawBlip(pen, x, y, size, lookOf(scene, row), current.has(row) ? 1 : 0.55 * (1 - age))
    if (markPlace(scene, row) >= 0) ring(pen, x, y, 11, theme.ink, 2)
    spots.push([x, y, row])
  }
  if (scene.truth) labels.unshift(...drawVessels(pen, frame, scene, theme))
  drawHull(pen, cx, cy, scene.own.heading_deg, theme.accent, theme.card)
  for (const label of labels) writeBeside(pen, ...label, theme.ink, theme.well)
  return spots
}

function drawRose(pen, {cx, cy, radius, toward}, {own, words, range}, theme) {
  ring(pen, cx, cy, radius, theme.muted)
  pen.fillStyle = theme.well
  pen.fill()
  for (let angle = 0; angle < 360; angle += 5) {
    const isLabelled = angle % 30 === 0
    stroke(pen, [toward(angle, radius), toward(angle, radius + (isLabelled ? 6 : 3))], theme.muted)
    const clear = 15 + 7 * Math.abs(Math.sin((angle * TURN) / 360))
    if (isLabelled) write(pen, degrees(angle), ...toward(angle, radius + clear), theme.muted)
  }
  for (let step = 1; step <= 5; step++) {
    if (step < 5) ring(pen, cx, cy, (radius * step) / 5, theme.line)
  }
  for (const [array, name] of words.arrays.entries()) {
    const axis_deg = 90 * (own.quarter + array)
    stroke(pen, [[cx, cy], toward(axis_deg + 45, radius)], theme.muted, 0.7, [4, 4])
    const [x, y] = toward(axis_deg, 0.84 * radius)
    const isUpright = axis_deg % 180 === 0
    const place = isUpright ? [x + 14, y, theme.muted, "left"] : [x + 8 * Math.sign(cx - x), y - 18, theme.muted]
    write(pen, name.toUpperCase(), ...place)
    const width = pen.measureText(name.toUpperCase()).width
    const left = place[0] - (isUpright ? 0 : width / 2)
    pen.taken.push([left, place[1] - 6, left + width, place[1] + 6])
  }
  for (let step = 1; step < 5; step++) {
    const label = String((range * step) / 5)
    write(pen, label, ...toward(202, (radius * step) / 5), theme.muted, "center", theme.well)
  }
}

// Returns its labels, as [text, point, gap].
function drawSky(pen, {cx, cy, radius, scale, at}, {truth, time_s, words}, theme) {
  const {bodies, areas} = standingAt(truth.skies, time_s)
  const labels = []
  pen.save()
  ring(pen, cx, cy, radius, "transparent")
  pen.clip()
  for (const area of areas) {
    const [[x, y], [, band, colour]] = [at(area.x, area.y), words.bands[area.band]]
    const glow = pen.createRadialGradient(x, y, 0, x, y, area.radius * scale)
    glow.addColorStop(0, `${colour}60`)
    glow.addColorStop(1, `${colour}14`)
    ring(pen, x, y, area.radius * scale, colour, 1, [2, 4])
    pen.fillStyle = glow
    pen.fill()
    labels.push([`${shortened(area.name)} (${band})`, [x, y], 16])
  }
  for (const body of bodies) {
    const [[x, y], size] = [at(body.x, body.y), body.radius * scale]
    const [distance, angle] = [Math.hypot(x - cx, y - cy), Math.atan2(y - cy, x - cx)]
    // The shadow lies between the tangents from the observer, beyond the body's centre.
    const half = distance > size ? Math.asin(size / distance) : Math.PI
    pen.beginPath()
    pen.arc(cx, cy, distance, angle - half, angle + half)
    pen.arc(cx, cy, Math.max(distance, radius), angle + half, angle - half, true)
    pen.fillStyle = "#8792a250"
    pen.fill()
    ring(pen, x, y, Math.max(size, 2), theme.ink)
    pen.fillStyle = "#8792a2"
    pen.fill()
    labels.unshift([shortened(body.name), [x, y], Math.min(size, 40) + 5])
  }
  pen.restore()
  return labels.filter(([, [x, y]]) => Math.hypot(x - cx, y - cy) < radius)
}

// Returns its labels, as [text, point, gap].
function drawVessels(pen, {cx, cy, radius, at}, scene, theme) {
  const {truth, time_s, watch, words} = scene
  const wake = (track) => {
    const since_s = Math.max(watch.start_s, time_s - words.histories.at(-1) * scene.cycle_s)
    const turns_s = rowsBetween(track.time_s, since_s, time_s).map((leg) => track.time_s[leg])
    return [since_s, ...turns_s, time_s].map((t) => placeAt(track, t)).map(({x, y}) => at(x, y))
  }
  pen.save()
  ring(pen, cx, cy, radius, "transparent")
  pen.clip()
  pen.globalAlpha = 0.6
  for (const track of truth.tracks) stroke(pen, wake(track), theme.ink, 1.2)
  stroke(pen, wake(watch.track), theme.accent, 1.2)
  for (const row of scene.blips.filter((row) => Number.isFinite(truth.blips.true_x[row]))) {
    const shown = at(watch.blips.x[row], watch.blips.y[row])
    stroke(pen, [shown, at(truth.blips.true_x[row], truth.blips.true_y[row])], theme.muted)
  }
  pen.restore()
  const [{sights}, labels] = [truth, []]
  const misses = new Map(scene.sights.map((r) => [sights.source[r], words.misses[sights.best[r]]]))
  for (const [source, track] of truth.tracks.entries()) {
    const place = placeAt(track, time_s)
    const [farX, farY] = at(place.x, place.y)
    const pull = Math.min(1, radius / Math.hypot(farX - cx, farY - cy))
    const [x, y] = [cx + (farX - cx) * pull, cy + (farY - cy) * pull]
    const miss = misses.get(source)
    drawHull(pen, x, y, place.heading_deg, miss || pull < 1 ? "transparent" : theme.ink, theme.ink)
    if (truth.tracks.length > 12 && (pull < 1 || !misses.has(source))) continue
    const remark = miss?.toLowerCase() ?? (pull < 1 ? "off the scale" : null)
    labels.push([shortened(truth.sources[source]) + (remark ? `: ${remark}` : ""), [x, y], 14])
  }
  return labels
}

function drawHull(pen, x, y, heading_deg, fill, outline) {
  pen.taken.push([x - 9, y - 7, x + 9, y + 7])
  pen.save()
  pen.translate(x, y)
  pen.rotate((heading_deg * TURN) / 360)
  stroke(pen, [[0, -9], [6, 7], [0, 3.5], [-6, 7], [0, -9], [6, 7]], outline, 1.4)
  pen.fillStyle = fill
  pen.fill()
  pen.restore()
}
