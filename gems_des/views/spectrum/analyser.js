// The spectrum analyser: its controls and legend, and what keeps it on the playhead.

const HISTORIES_S = {"Last 30 s": 30, "Last 2 min": 120, "Last 10 min": 600, "Whole run": Infinity}
const PICK_PX = 7
const LEAST_SPAN = 1.004

function key(style, ...text) {
  return h("span.key", {}, h("i", {style}), ...text)
}

function legend() {
  const [floor, threshold, tuning] = [h("span"), h("span"), h("span")]
  const tiers = TIER_LOOKS.toReversed().map(({label, colour, dash, isSolid}) => {
    const edge = `border: 1.5px ${dash.length ? "dotted" : "solid"} ${colour}`
    return key(`width: 8px; height: 12px; ${edge}; background: ${colour}${isSolid ? "" : "40"}`, label)
  })
  const jammed = key(`border-top: 2.5px solid ${THRESHOLD_COLOUR}`, "Threshold under jamming")
  const el = h("div.legend", {}, [
    key("height: 12px; background: var(--accent); opacity: 0.3", tuning),
    key(`border-top: 2px dashed ${THRESHOLD_COLOUR}`, threshold),
    key("border-top: 1.5px solid var(--ink)", floor),
    ...tiers,
    jammed,
  ])
  const fill = ({dial, peaks, rows}) => {
    floor.textContent = `Noise floor ${figure(dial.floor)}`
    threshold.textContent = `Threshold ${figure(dial.threshold)}`
    const band = `${figure(dial.low_mhz, 6)} to ${figure(dial.high_mhz, 6)} MHz`
    tuning.textContent = `${dial.scans ? "Scanning" : "Listening"} ${band}`
    jammed.hidden = !rows.some((row) => peaks.threshold[row] > dial.threshold * 1.001)
  }
  return {el, fill}
}

function describe({peaks, names, time_s}, row, isSpell) {
  const tuning = `${figure(peaks.frequency_mhz[row], 7)} MHz, ${figure(peaks.width_mhz[row])} MHz wide`
  const [received, signal, needed] = ["received", "signal", "threshold"].map((k) => figure(peaks[k][row]))
  const until = peaks.end_s[row] > time_s ? "now" : clock(peaks.end_s[row])
  return [
    `${names[peaks.emitter[row]] ?? "Unknown signal"}: ${tuning}`,
    `Received ${received}${signal === received ? "" : `, of which ${signal} counts`}`,
    `${TIER_LOOKS[peaks.tier[row]].label}, with the threshold at ${needed}`,
    ...(isSpell ? [`From ${clock(peaks.start_s[row])} to ${until}`] : []),
  ].join("\n")
}

// Gives a plot its tooltip, and lets the wheel zoom and a drag pan the frequencies.
function handle(plot, tip, tell, choices, whole_mhz, redraw) {
  const {canvas} = plot
  const widthPx = () => canvas.clientWidth - EDGE_PX.left - EDGE_PX.right
  const setSpan = (low_mhz, ratio) => {
    const low = Math.min(Math.max(low_mhz, whole_mhz[0]), whole_mhz[1] / ratio)
    choices.span_mhz = [low, low * ratio]
    redraw()
  }
  const zoom = (event) => {
    event.preventDefault()
    const [low, high] = choices.span_mhz
    const share = (event.offsetX - EDGE_PX.left) / widthPx()
    const wanted = (high / low) ** (event.deltaY > 0 ? 1.4 : 1 / 1.4)
    const ratio = Math.min(Math.max(wanted, LEAST_SPAN), whole_mhz[1] / whole_mhz[0])
    setSpan(low * (high / low / ratio) ** share, ratio)
  }
  canvas.addEventListener("wheel", zoom, {passive: false})
  canvas.addEventListener("pointerleave", () => (tip.hidden = true))
  canvas.addEventListener("pointermove", (event) => {
    const [{offsetX, offsetY}, [low, high]] = [event, choices.span_mhz]
    if (event.buttons) setSpan(low * (high / low) ** (-event.movementX / widthPx()), high / low)
    const gapPx = ([x, y, width, height]) => {
      const beyond = (at, from, length) => Math.max(0, from - at, at - from - length)
      return Math.hypot(beyond(offsetX, x, width), beyond(offsetY, y, height))
    }
    const near = plot.boxes.filter((box) => gapPx(box) <= PICK_PX)
    const [box] = near.sort((a, b) => gapPx(a) - gapPx(b) || a[2] * a[3] - b[2] * b[3])
    tip.hidden = !box
    if (!box) return
    tip.textContent = tell(box[4])
    const left = Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 8)
    const top = Math.min(event.clientY + 14, innerHeight - tip.offsetHeight - 8)
    Object.assign(tip.style, {left: `${left}px`, top: `${top}px`})
  })
}

function sceneOf(sweep, time_s, end_s, choices, model) {
  const {peaks} = sweep
  const dial = standingAt(sweep.dials, time_s)
  // What is on the air as the run ends is still on show at its very end.
  const over_s = time_s + (time_s < end_s ? INSTANT_S : -INSTANT_S)
  const rows = []
  let strongest = 0 // So far, or the scale would tell a side what is to come.
  for (let row = 0, end = countUpTo(peaks.start_s, time_s); row < end; row++) {
    if (peaks.end_s[row] > over_s) rows.push(row)
    strongest = Math.max(strongest, peaks.received[row])
  }
  // In whole decades, so that a peak is seen to grow while a sensor is carried towards it.
  const top = 10 ** Math.ceil(Math.log10(Math.max(dial.floor * 20, dial.threshold * 2, strongest * 1.5)))
  const quiet = model.sensors.length ? "Nothing on the air reaches it now" : "No signal reaches it here"
  return {
    ...{...sweep, time_s, dial, span_mhz: choices.span_mhz},
    rows: rows.sort((a, b) => peaks.received[a] - peaks.received[b]),
    powers: [dial.floor * model.scale.least, top],
    history_s: Math.min(HISTORIES_S[choices.history], end_s),
    silence: dial.active ? quiet : "This sensor is switched off",
  }
}

// The frequencies of these rows, or else of the sensor's tuning, with a margin.
function spanOf({peaks: {frequency_mhz, width_mhz}, dial}, rows, whole_mhz) {
  let [low, high] = rows.length ? [Infinity, 0] : [dial.low_mhz, dial.high_mhz]
  for (const row of rows) {
    low = Math.min(low, frequency_mhz[row] - width_mhz[row] / 2)
    high = Math.max(high, frequency_mhz[row] + width_mhz[row] / 2)
  }
  return [Math.max(low / 1.06, whole_mhz[0]), Math.min(high * 1.06, whole_mhz[1])]
}

function plotOf(name) {
  const canvas = h("canvas", {role: "img", "aria-label": name})
  return {canvas, el: h("div.screen", {}, canvas), boxes: []}
}

export function render({model, view}) {
  const [isReplay, whole_mhz] = [model.sensors.length > 0, model.scale.mhz]
  const choices = (playheadOf(view).memory.spectrum ??= {span_mhz: whole_mhz, history: "Last 2 min"})
  const [spectrum, fall, keys] = [plotOf("Spectrum"), plotOf("Waterfall"), legend()]
  const [tip, status, title] = [h("div.card.tip", {hidden: ""}), h("p.empty", {role: "status"}), h("h3")]
  const [weakest, strongest] = [h("span"), h("span")]
  const isWhole = () => logShare(choices.span_mhz[1] / choices.span_mhz[0], [1, whole_mhz[1] / whole_mhz[0]]) > 0.999
  const heard = () => [...spectrum.boxes, ...fall.boxes].map((box) => box[4])
  const onclick = () => redraw((choices.span_mhz = isWhole() ? spanOf(scene, heard(), whole_mhz) : whole_mhz))
  const zoom = h("button.zoom", {onclick, title: "Or scroll over the plot to zoom, and drag to pan"})
  let [scene, asked] = []

  function draw(time_s) {
    const [now_s, end_s] = isReplay ? [time_s, playhead.end_s] : [0, 1]
    const sweep = model.sweeps.find((s) => s.sensor === model.sensor && s.start_s <= now_s && now_s <= s.end_s)
    root.classList.toggle("lacking", !sweep)
    title.textContent = isReplay || !sweep ? "Spectrum" : `Spectrum at ${model.sensor}`
    zoom.textContent = isWhole() ? "Zoom to signals" : "Whole dial"
    if (!sweep) return lack(now_s)
    const theme = themeOf(root)
    scene = sceneOf(sweep, now_s, end_s, choices, model)
    keys.fill(scene)
    spectrum.boxes = drawSpectrum(spectrum.canvas, scene, theme)
    const signals = `${scene.rows.length} ${scene.rows.length === 1 ? "signal" : "signals"}`
    spectrum.canvas.setAttribute("aria-description", signals)
    if (!isReplay) return
    fall.boxes = drawWaterfall(fall.canvas, scene, theme)
    ;[weakest.textContent, strongest.textContent] = [figure(scene.dial.floor), figure(scene.powers[1], 2)]
  }

  function lack(time_s) {
    const tooBig = "An exported file cannot hold this part of so large a run. gems view shows all of it."
    const waiting = model.is_served ? "Working it out…" : tooBig
    status.textContent = isReplay ? waiting : "Select a sensor to see its spectrum."
    if (!isReplay || !model.is_served || asked === model.sweeps) return
    asked = model.sweeps
    model.send_msg([model.sensor, time_s])
  }

  const starts_s = () => scene?.peaks.start_s ?? []
  const step = (time_s, direction) => nearest(starts_s(), time_s, direction)
  const playhead = follow(view, draw, isReplay ? step : undefined)
  const redraw = () => view.el.checkVisibility() && draw(playhead.time_s)
  for (const name of ["sweeps", "sensor", "after_render"]) model.on(name, redraw)
  for (const plot of [spectrum, fall]) {
    handle(plot, tip, (row) => describe(scene, row, plot === fall), choices, whole_mhz, redraw)
  }
  const sensor = isReplay && picker("Sensor", asOptions(model.sensors), model.sensor, (name) => (model.sensor = name))
  const history = picker("History", asOptions(Object.keys(HISTORIES_S)), choices.history, (word) => redraw((choices.history = word)))
  const colours = POWER_RAMP.map((parts) => `rgb(${parts.join(" ")})`)
  const ramp = h("i.ramp", {style: `background: linear-gradient(90deg, ${colours})`})
  const scale = h("div.legend", {}, h("span.key", {}, "Received power", weakest, ramp, strongest))
  const hint = h("span.muted.hint", {}, "Scroll to zoom, drag to pan")
  const root = h(`div.analyser.${isReplay ? "replay" : "alone"}`, {}, [
    h("section.card", {}, h("header", {}, title, sensor, keys.el, zoom), spectrum.el, status),
    isReplay && h("section.card.fall", {}, h("header", {}, h("h3", {}, "Waterfall"), history, scale, hint), fall.el),
    tip,
  ])
  return root
}
