// The analyser's two plots, which share a logarithmic axis of frequency.

const EDGE_PX = {left: 58, right: 18, top: 8, bottom: 34}
const LEAST_PEAK_PX = 4
const NARROW_PX = 600
const MOST_LABELS = 40
const TIER_LOOKS = [
  {label: "Below the floor", colour: "#8792a2", dash: [2, 3]},
  {label: "Faint", colour: "#e8792b", dash: []},
  {label: "Can be confirmed", colour: "#22a06b", dash: [], isSolid: true},
]
const THRESHOLD_COLOUR = "#d6569b"
const POWER_RAMP = [[72, 84, 190], [32, 140, 160], [110, 205, 90], [253, 231, 60]]
const WATERFALL_GROUND = "#0b1020"

const figure = (value, digits = 3) => String(Number(value.toPrecision(digits)))
const logShare = (value, [low, high]) => Math.log(value / low) / Math.log(high / low)

function frameOf(pen, span_mhz) {
  const [left, right] = [EDGE_PX.left, pen.width - EDGE_PX.right]
  const [top, bottom] = [EDGE_PX.top, pen.height - EDGE_PX.bottom]
  const xOf = (mhz) => left + (right - left) * logShare(Math.max(mhz, 1), span_mhz)
  const across = (low_mhz, high_mhz) => {
    const width = Math.max(xOf(high_mhz) - xOf(low_mhz), LEAST_PEAK_PX)
    return [(xOf(low_mhz) + xOf(high_mhz) - width) / 2, width]
  }
  const bandOf = ({frequency_mhz, width_mhz}, row) => {
    return across(frequency_mhz[row] - width_mhz[row] / 2, frequency_mhz[row] + width_mhz[row] / 2)
  }
  const clip = () => {
    pen.save()
    pen.beginPath()
    pen.rect(left, top, right - left, bottom - top)
    pen.clip()
  }
  return {left, right, top, bottom, xOf, across, bandOf, clip}
}

function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least))
  return [1, 2, 5, 10].map((times) => times * power).find((step) => step >= least)
}

function frequencyTicks([low, high], widthPx) {
  if (high / low > 6) {
    const each = widthPx > NARROW_PX ? [1, 1.5, 2, 3, 5, 7] : [1, 3]
    return [10, 100, 1000].flatMap((decade) => each.map((times) => times * decade))
  }
  const step = roundStep((high * Math.log(high / low) * (widthPx > NARROW_PX ? 60 : 40)) / widthPx)
  const count = Math.ceil((high - low) / step) + 1
  return Array.from({length: count}, (_, tick) => (Math.floor(low / step) + tick) * step)
}

function drawAxes(pen, {left, right, top, bottom, xOf}, span_mhz, title, grid, theme) {
  for (const mhz of frequencyTicks(span_mhz, right - left)) {
    const x = xOf(mhz)
    if (x < left - 0.5 || x > right + 0.5) continue
    stroke(pen, [[x, top], [x, bottom + 3]], grid)
    write(pen, figure(mhz, 7), x, bottom + 11, theme.muted)
  }
  write(pen, "Frequency (MHz)", (left + right) / 2, bottom + 26, theme.muted)
  pen.save()
  pen.rotate(-TURN / 4)
  write(pen, title, -(top + bottom) / 2, 11, theme.muted)
  pen.restore()
}

// Returns the boxes that a pointer can pick, as [left, top, width, height, row].
function drawSpectrum(canvas, scene, theme) {
  const {peaks, dial, rows, powers, span_mhz} = scene
  const pen = penOf(canvas, theme)
  const frame = frameOf(pen, span_mhz)
  const {left, right, top, bottom} = frame
  const yOf = (power) => Math.min(bottom, bottom - (bottom - top) * logShare(power, powers))
  const level = (y, ...look) => stroke(pen, [[left, y], [right, y]], ...look)
  pen.fillStyle = theme.well
  pen.fillRect(left, top, right - left, bottom - top)
  drawAxes(pen, frame, span_mhz, "Received power", theme.line, theme)
  for (let power = 10 ** Math.ceil(Math.log10(powers[0])); power <= powers[1]; power *= 10) {
    level(yOf(power), theme.line)
    write(pen, figure(power), left - 6, yOf(power), theme.muted, "right")
  }
  frame.clip()
  const [from, width] = frame.across(dial.low_mhz, dial.high_mhz)
  Object.assign(pen, {fillStyle: theme.accent, globalAlpha: width > 40 ? 0.1 : 0.25})
  pen.fillRect(from - 2, top, width + 4, bottom - top)
  pen.globalAlpha = 1
  level(yOf(dial.floor), theme.ink, 1.2)
  level(yOf(dial.threshold), THRESHOLD_COLOUR, 1.6, [7, 4])
  const boxes = rows.map((row) => drawPeak(pen, frame.bandOf(peaks, row), yOf, bottom, scene, row))
  pen.restore()
  labelPeaks(pen, frame, boxes, scene, theme)
  if (!rows.length) write(pen, scene.silence, (left + right) / 2, top + 18, theme.muted)
  return boxes
}

// The strongest first. A narrow plot has room only for each frequency once, with its power.
function labelPeaks(pen, {left, right, top, bottom}, boxes, {peaks, names}, theme) {
  const written = new Set()
  const shown = boxes.filter(([x, , width]) => x + width >= left && x <= right)
  pen.taken.push(...shown.map(([x, y, width]) => [x, y, x + width, bottom]))
  for (const [x, y, width, , row] of shown.toReversed().slice(0, MOST_LABELS)) {
    const isNarrow = right - left <= NARROW_PX, name = !isNarrow && names[peaks.emitter[row]]
    const what = `${name ? `${shortened(name)}, ` : ""}${figure(peaks.frequency_mhz[row], 6)} MHz`
    if (written.has(what)) continue
    written.add(what)
    const text = isNarrow ? `${figure(peaks.received[row], 2)} at ${what}` : what
    const [place, before] = [[x + width / 2, Math.max(top + 8, y - 8)], pen.taken.length]
    for (const gapPx of [-pen.measureText(text).width / 2, width / 2 + 4]) {
      if (pen.taken.length > before) break
      writeBeside(pen, text, place, gapPx, theme.ink, theme.well, [left, right])
    }
  }
}

// The outline is what is received, and the filling is the share that counts towards confirming.
function drawPeak(pen, [x, width], yOf, bottom, {peaks, dial}, row) {
  const {colour, dash, isSolid} = TIER_LOOKS[peaks.tier[row]]
  const [y, filled] = [yOf(peaks.received[row]), yOf(peaks.signal[row])]
  Object.assign(pen, {fillStyle: colour, globalAlpha: isSolid ? 0.9 : 0.25})
  pen.fillRect(x, filled, width, bottom - filled)
  pen.globalAlpha = 1
  stroke(pen, [[x, bottom], [x, y], [x + width, y], [x + width, bottom]], colour, 1.2, dash)
  if (peaks.threshold[row] > dial.threshold * 1.001) {
    const raised = yOf(peaks.threshold[row])
    stroke(pen, [[x - 8, raised], [x + width + 8, raised]], THRESHOLD_COLOUR, 2.5)
  }
  return [x, y, width, bottom - y, row]
}

function rampColour(share) {
  const place = Math.min(Math.max(share, 0), 0.9999) * (POWER_RAMP.length - 1)
  const [from, to] = POWER_RAMP.slice(Math.floor(place))
  return `rgb(${from.map((part, i) => Math.round(part + (to[i] - part) * (place % 1))).join(" ")})`
}

// Newest at the top, and nothing after the playhead. Returns boxes as `drawSpectrum` does.
function drawWaterfall(canvas, scene, theme) {
  const {peaks, dial, powers, span_mhz, time_s, history_s} = scene
  const pen = penOf(canvas, theme)
  const frame = frameOf(pen, span_mhz)
  const {left, right, top, bottom} = frame
  const yOf = (then_s) => top + ((bottom - top) * (time_s - then_s)) / history_s
  const since_s = Math.max(scene.start_s, time_s - history_s)
  pen.fillStyle = theme.well
  pen.fillRect(left, top, right - left, bottom - top)
  pen.fillStyle = WATERFALL_GROUND
  pen.fillRect(left, top, right - left, yOf(since_s) - top)
  drawAxes(pen, frame, span_mhz, "Time (min:s)", "#8792a238", theme)
  const least_s = (history_s * 30) / (bottom - top)
  const step_s = [1, 5, 10, 30, 60, 120, 300].find((s) => s >= least_s) ?? 600 * roundStep(least_s / 600)
  for (let tick_s = Math.ceil(since_s / step_s) * step_s; tick_s <= time_s; tick_s += step_s) {
    stroke(pen, [[left - 3, yOf(tick_s)], [right, yOf(tick_s)]], "#8792a238")
    write(pen, clock(tick_s, 0), left - 6, yOf(tick_s), theme.muted, "right")
  }
  frame.clip()
  const heard = []
  for (let row = 0, end = countUpTo(peaks.start_s, time_s); row < end; row++) {
    if (peaks.end_s[row] >= since_s && peaks.tier[row] > 0) heard.push(row)
  }
  const boxes = heard.sort((a, b) => peaks.received[a] - peaks.received[b]).map((row) => {
    const [x, width] = frame.bandOf(peaks, row)
    const y = yOf(Math.min(peaks.end_s[row], time_s))
    const height = Math.max(1.5, yOf(Math.max(peaks.start_s[row], since_s)) - y)
    pen.fillStyle = rampColour(logShare(peaks.received[row], [dial.floor, powers[1]]))
    pen.fillRect(x, Math.floor(y), width, Math.ceil(height))
    return [x, y, width, height, row]
  })
  pen.restore()
  if (!heard.length) write(pen, "Nothing has cleared the floor in this time", (left + right) / 2, top + 18, "#8792a2")
  return boxes
}
