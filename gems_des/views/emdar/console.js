// The EMDAR console: its controls, and what keeps its displays on the playhead.

const RANGES = [1000, 2500, 5000, 10000]
const PICK_PX = 10

function sample(look, radius = 5) {
  const canvas = h("canvas.sample", {width: 44, height: 44})
  const pen = canvas.getContext("2d")
  pen.scale(2, 2)
  drawBlip(pen, 11, 11, radius, look)
  return canvas
}

function consoleBar(model, choices, redraw) {
  const choose = (key) => (value) => redraw(Object.assign(choices, {[key]: value}))
  const bands = model.words.bands.map(([, label, colour, marker], band) => {
    const onchange = (event) => choose("bands")(choices.bands.with(band, event.target.checked))
    const box = h("input", {type: "checkbox", checked: choices.bands[band] ? "" : null, onchange})
    return h("label.band", {}, box, sample({colour, marker}), label)
  })
  const setObserver = (name) => (model.observer = name)
  const vessel = picker("Vessel", asOptions(model.observers), model.observer, setObserver)
  const onchange = (event) => (model.revealed = event.target.checked)
  const reveal = h("input", {type: "checkbox", role: "switch", onchange})
  const {histories} = model.words
  const sync = () => {
    reveal.checked = model.revealed
    vessel.selectedIndex = model.observers.indexOf(model.observer)
  }
  sync()
  for (const name of ["observer", "revealed"]) model.on(name, sync)
  return h(
    "div.bar",
    {},
    model.observers.length > 1 ? vessel : h("h2", {}, model.observer),
    h("div.bands", {role: "group", "aria-label": "Bands"}, bands),
    picker("Range", asOptions(RANGES, (range) => `${whole(range)} grids`), choices.range, choose("range")),
    picker("History", asOptions(histories, (n) => `Last ${n} cycles`), choices.history, choose("history")),
    Boolean(model.watches[0].truth) && h("label.reveal", {}, reveal, "Reveal the truth"),
  )
}

function contactCard({truth, words, bands}, row) {
  const {sights, sources} = truth
  const stateText = (state) => words.misses[state] ?? `Level ${state - words.misses.length + 1}`
  const miss = words.misses[sights.best[row]]
  const up = Math.round(sights.up[row])
  const place = [
    `${whole(sights.range[row])} grids at ${degrees(sights.bearing_deg[row])}`,
    ...(up ? [`${whole(Math.abs(up))} ${up > 0 ? "above" : "below"}`] : []),
  ]
  const states = words.bands.map(([name, label, colour], band) => {
    const dot = h("i")
    dot.style.background = colour
    const text = stateText(sights[name][row]) + (bands[band] ? "" : ", filtered out")
    return sights[name][row] > 0 && h("div.state", {}, dot, h("span", {}, label), text)
  })
  const verdict = h(miss ? "span.verdict.missed" : "span.verdict", {}, miss ?? "Shown")
  const header = h("header", {}, h("b", {}, sources[sights.source[row]]), verdict)
  return h("div.contact", {}, header, h("div.muted", {}, place.join(", ")), states)
}

function truthPanel() {
  const key = (sign, text) => h("div.key", {}, sign, text)
  const origins = Object.values(ORIGIN_LOOKS).filter(({colour}) => colour)
  const contacts = h("div.contacts")
  const keys = [
    ...origins.map((look) => key(sample(look, 4.5), `${look.label} blip`)),
    key(h("i.track"), "True track"),
    key(h("i.track.missed"), "Track, unseen"),
    key(h("i.shadow"), "Body's shadow"),
    key(h("i.area"), "Radiation area"),
  ]
  const parts = [h("h3", {}, "Vessels, in truth"), contacts, h("div.keys", {}, keys)]
  const el = h("aside.card.truth", {}, parts)
  const fill = (scene) => {
    const cards = scene.sights.map((row) => contactCard(scene, row))
    const none = scene.is_on ? "No other vessel is emitting." : "EMDAR is switched off."
    contacts.replaceChildren(...(cards.length ? cards : [h("p.muted", {}, none)]))
  }
  return {el, fill}
}

function describe(scene, row) {
  const {time_s, array, range, level} = markOf(scene, row)
  const {truth, words, watch} = scene
  const [, band] = words.bands[watch.blips.band[row]]
  const seen = `${band}, level ${level}\n${whole(range)} grids ${array}, at ${clock(time_s)}`
  if (!truth) return seen
  const [origin, source] = [words.origins[truth.blips.origin[row]], truth.blips.source[row]]
  const what = origin === "vessel" ? "Vessel" : ORIGIN_LOOKS[origin].label
  return `${seen}\n${what}${source < 0 ? "" : `: ${truth.sources[source]}`}`
}

// Gives a display's blips their tooltip, and lets them be marked.
function listen(display, model, tip, sceneNow) {
  const rowAt = ({offsetX, offsetY}) => {
    let [found, nearestPx] = [undefined, PICK_PX]
    for (const [x, y, row] of display.spots) {
      const gapPx = Math.hypot(x - offsetX, y - offsetY)
      if (gapPx <= nearestPx) [found, nearestPx] = [row, gapPx]
    }
    return found
  }
  display.canvas.addEventListener("pointermove", (event) => {
    const row = rowAt(event)
    tip.hidden = row === undefined
    if (tip.hidden) return
    tip.textContent = describe(sceneNow(), row)
    const left = Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 8)
    Object.assign(tip.style, {left: `${left}px`, top: `${event.clientY + 14}px`})
  })
  display.canvas.addEventListener("pointerleave", () => (tip.hidden = true))
  display.canvas.addEventListener("click", (event) => {
    const [row, scene] = [rowAt(event), sceneNow()]
    if (!model.marking || row === undefined) return
    const place = markPlace(scene, row)
    model.marks = place < 0 ? [...model.marks, markOf(scene, row)] : model.marks.toSpliced(place, 1)
  })
}

function display(name, style, ...footer) {
  const canvas = h("canvas", {role: "img", "aria-label": name})
  const status = h("span.muted.status")
  const header = h("header", {}, h("h3", {}, name), status)
  const parts = [header, h("div.screen", {}, canvas), ...footer]
  return {el: h(`section.card.${style}`, {"data-display": name}, parts), canvas, status, spots: []}
}

// The watch that covers this time, if any. Asks for another before this one runs out.
function watchAt(model, time_s, history, asked) {
  const watch = model.watches.find(({observer}) => observer === model.observer)
  if (!watch) return undefined
  const [until_s, {start_s, end_s}] = [Math.min(time_s, model.end_s), watch]
  const from_s = Math.max(0, until_s - history * standingAt(watch.settings, until_s).cycle_s)
  const isNearEnd = end_s < model.end_s && until_s > end_s - (end_s - start_s) / 10
  if ((from_s < start_s || isNearEnd) && !asked.has(watch)) {
    asked.add(watch)
    model.send_msg([from_s, until_s])
  }
  return start_s <= until_s && until_s <= end_s ? watch : undefined
}

export function render({model, view}) {
  const {words} = model
  const fresh = {bands: words.bands.map(() => true), range: 5000, history: 60}
  const choices = (playheadOf(view).memory.console ??= fresh)
  const levels = LEVEL_RADII_PX.map((radius, place) => {
    return h("span", {}, sample({colour: "#8792a2"}, radius), `${place + 1}`)
  })
  const footer = h("footer.muted", {}, "Level", levels, h("span.unit", {}, "Rings in grids"))
  const plan = display("Plan view", "plan", footer)
  const arrays = words.arrays.map((name) => display(name, "array"))
  const [truth, tip, asked] = [truthPanel(), h("div.card.tip", {hidden: ""}), new WeakSet()]
  const desk = h("div.desk", {}, plan.el, arrays.map(({el}) => el), truth.el)
  let [scene, drawn] = []

  function draw(time_s) {
    const watch = watchAt(model, time_s, choices.history, asked)
    desk.classList.toggle("waiting", !watch)
    if (!watch) return
    const {revealed, marks} = model
    const before = scene
    scene = sceneAt(watch, Math.min(time_s, watch.end_s), {...choices, revealed, marks}, words)
    desk.classList.toggle("revealed", Boolean(scene.truth))
    const {own, is_on, now_s} = scene
    const theme = themeOf(desk)
    plan.spots = drawPlan(plan.canvas, scene, theme)
    plan.status.textContent = `Heading ${degrees(own.heading_deg)}${is_on ? "" : ", EMDAR off"}`
    const {clientWidth, clientHeight} = arrays[0].canvas
    const key = [now_s, is_on, own.quarter, revealed, marks, choices, theme, clientWidth, clientHeight]
    if (drawn === JSON.stringify(key) && watch === before.watch) return
    ;[drawn, tip.hidden] = [JSON.stringify(key), true]
    for (const [array, one] of arrays.entries()) {
      const count = scene.blips.filter((row) => watch.blips.array[row] === array).length
      const axis_deg = 90 * (own.quarter + array)
      const blips = is_on ? `${count} ${count === 1 ? "blip" : "blips"}` : "off"
      one.spots = drawArray(one.canvas, array, scene, theme)
      one.status.textContent = `${degrees(axis_deg - 45)} to ${degrees(axis_deg + 45)} · ${blips}`
    }
    if (scene.truth) truth.fill(scene)
  }

  const step = (time_s, direction) => nearest(scene?.watch.blips.time_s ?? [], time_s, direction)
  const playhead = follow(view, draw, step)
  const redraw = () => view.el.checkVisibility() && draw(playhead.time_s)
  for (const name of ["watches", "end_s", "observer", "revealed", "marks"]) model.on(name, redraw)
  model.on("after_render", redraw)
  for (const one of [plan, ...arrays]) listen(one, model, tip, () => scene)
  return h("div.station", {}, consoleBar(model, choices, redraw), desk, tip)
}
