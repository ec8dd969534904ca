// The panel beside the map: the selected unit or link, or else the run's moments.

const RING_WORDS = {
  transceiver: ["Links", "Heard by a sensor"],
  jammer: ["Interferes", "Heard by a sensor"],
  sensor: ["Confirms", "Hears"],
}

const figure = (number, digits = 2) => String(Number(number.toFixed(digits)))
const antennaOf = ({column, row, mast_mm}) => `${column},${row},${mast_mm}`
const profileKey = (a, b) => `profile:${antennaOf(a)}:${antennaOf(b)}:${Math.trunc(a.frequency_mhz)}`

function facts(pairs) {
  return h("dl", {}, pairs.filter(Boolean).flatMap(([name, fact]) => [h("dt", {}, name), h("dd", {}, fact)]))
}

function unitFacts(unit, scene, key) {
  const waiting = scene.queues.find((queue) => queue.unit === unit.unit)?.count ?? 0
  return [
    ["State", unit.active ? "On" : "Off"],
    ["Position", `${figure(unit.x_km)} km east, ${figure(unit.y_km)} km north`],
    ["Antenna", `${figure(unit.mast_m)} m mast at ${figure(unit.ground_m, 0)} m`],
    [unit.scans ? "Band" : "Tuning", `${unit.scans ? "" : `${figure(unit.frequency_mhz)} MHz, `}${key.bandwidths[unit.bandwidth]}`],
    unit.type === "sensor" ? ["Sensitivity", figure(unit.sensitivity)] : ["Power", figure(unit.power)],
    unit.type === "transceiver" && ["Queue", `${waiting} waiting`],
    ...unit.facts,
  ]
}

function rings(unit) {
  return [unit.inner_km, unit.outer_km].map((radius_km, index) => {
    const line = {stroke: "white", "stroke-width": 2, "stroke-dasharray": index ? "5 4" : null}
    const words = `${RING_WORDS[unit.type][index]} within ${figure(radius_km, 1)} km`
    return h("div.row", {}, swatch("line", line), words)
  })
}

// The page fills in its facts and its rings, which change more often than the rest.
function unitPanel(unit, scene, {key, off, toggle, select}, sight) {
  const reference = unit.type === "sensor" ? `, for power ${key.reference_power}` : ""
  const link = ({receiver, state}) => {
    const {name} = scene.units[receiver], onclick = () => select([unit.name, name])
    return h("button.item", {onclick}, linkSwatch(key.links[state]), h("span", {}, name), h("span.muted", {}, key.links[state].label))
  }
  const links = scene.links.filter(({sender}) => sender === unit.unit).sort((a, b) => a.receiver - b.receiver)
  return [
    h("p.muted", {}, `A ${unit.type} of ${unit.side}`),
    h("dl"),
    switchFor("rings", off, toggle, h("h3", {}, "Range rings")),
    h("div.rings"),
    h("p.muted", {}, `On a clear path, at equal height${reference}.`),
    switchFor("sight", off, toggle, h("h3", {}, "Line of sight to a 5 m mast")),
    sight === null && !off.has("sight") ? missing("heatmap") : ramp(key.sight, "Blocked", "All the signal survives"),
    links.length > 0 && h("h3", {}, "Links from here"),
    ...links.map(link),
  ]
}

function missing(what) {
  return h("p.muted", {}, `This ${what} is not in the file. Open the replay with gems view to see it.`)
}

function linkPanel(a, b, scene, {key}, profile) {
  const state = (from, to) => {
    const link = scene.links.find(({sender, receiver}) => sender === from.unit && receiver === to.unit)
    const stroke = key.links[link?.state]
    const words = h("span.muted", {}, stroke?.label ?? "Not yet in range")
    return h("div.item", {}, stroke && linkSwatch(stroke), h("span", {}, `${from.name} → ${to.name}`), words)
  }
  const distance_km = Math.hypot(a.x_km - b.x_km, a.y_km - b.y_km), colours = key.profile
  const row = (colour, text) => h("div.row", {}, h("i.swatch", {style: `background: ${colour}`}), text)
  const ground = profile && [
    h("h3", {}, "Terrain profile"),
    profileChart(profile, a.name, b.name, distance_km, colours),
    h("div.pairs.three", {}, row(colours.ground, "Ground"), row(colours.ray, "Ray"), row(colours.intrusion, "Intrusion")),
    row(`${colours.fresnel}55`, colours.fresnel_label),
    facts([
      ["Distance", `${figure(distance_km)} km`],
      ["Intrusion", `${figure(profile.intrusion_m, 1)} m`],
      ["Survives", `${figure(100 * profile.survival, 1)}% of the signal`],
    ]),
  ]
  return [
    ...[state(a, b), state(b, a)],
    h("p.muted", {}, "Each half of a line shows the link into its nearer end."),
    ...(ground ?? (profile === null ? [missing("profile")] : [])),
  ]
}

function profileChart({ground_m, ray_m, fresnel_m}, nameA, nameB, distance_km, colours) {
  const [left, right, top, bottom] = [44, 284, 22, 172], ground = ground_m.split(" ").map(Number)
  const shares = Array.from({length: 41}, (_, i) => (1 - Math.cos((i * Math.PI) / 40)) / 2)
  const ray = (share) => ray_m[0] + (ray_m[1] - ray_m[0]) * share
  const zone = (side) => shares.map((s) => [s, ray(s) + side * 2 * fresnel_m * Math.sqrt(s * (1 - s))])
  const outline = [...zone(1), ...zone(-1).reverse()]
  const heights = [...ground, ...outline.map(([, height]) => height)]
  const [low, high] = [Math.floor(Math.min(...heights) / 20 - 0.3) * 20, Math.ceil(Math.max(...heights) / 20) * 20]
  const y = (height) => bottom - ((height - low) / (high - low)) * (bottom - top)
  const path = (points, attributes) => {
    const d = `M${points.map(([share, height]) => `${left + share * (right - left)} ${y(height)}`).join("L")}`
    return h("path", {d, fill: "none", ...attributes})
  }
  const text = (x, at, anchor, words) => h("text", {x, y: at, "text-anchor": anchor}, words)
  const surface = ground.map((height, i) => [i / (ground.length - 1), height])
  // The ground again, over the intrusion, up to the ray: what stays red is above the ray.
  const beneath = Array.from({length: 241}, (_, i) => {
    const at = (i / 240) * (ground.length - 1), cell = Math.min(Math.floor(at), ground.length - 2)
    return [i / 240, Math.min(ray(i / 240), ground[cell] + (ground[cell + 1] - ground[cell]) * (at - cell))]
  })
  const levels = [low, (low + high) / 2, high]
  return h(
    "svg.profile", {viewBox: "0 0 290 190", role: "img", "aria-label": "Terrain profile"},
    levels.map((level) => path([[0, level], [1, level]], {stroke: "var(--line)"})),
    path([...surface, ...beneath.toReversed()], {fill: colours.intrusion}),
    path([[0, low], ...beneath, [1, low]], {fill: colours.ground}),
    path(outline, {fill: colours.fresnel, "fill-opacity": 0.22, stroke: colours.fresnel, "stroke-dasharray": "3 3"}),
    path([[0, ground[0]], [0, ray(0)], [1, ray(1)], [1, ground.at(-1)]], {stroke: colours.ray, "stroke-width": 2}),
    levels.map((level) => text(left - 5, y(level) + 4, "end", `${level} m`)),
    ...[text(left, 13, "start", nameA.slice(0, 18)), text(right, 13, "end", nameB.slice(0, 18))],
    ...[text(left, 186, "start", "0 km"), text(right, 186, "end", `${figure(distance_km, 1)} km`)],
  )
}

class MomentList {
  el = h("div.moments")

  draw(playhead) {
    const {moments, hidesFuture, removeNote} = playhead, passed = playhead.passed()
    if (moments === this.moments && passed === this.passed) return
    if (moments !== this.moments) {
      const item = ({time_s, kind, text}) => {
        const parts = [h(`i.mark.${kind}`), h("time.muted", {}, clock(time_s)), h("span", {}, text)]
        const go = h(`button.item.is-${kind}`, {onclick: () => playhead.pauseAt(time_s)}, parts)
        const isRemovable = kind === "annotation" && removeNote
        const remove = () => confirm(`Delete the note "${text}"?`) && removeNote({time_s, text})
        return h("div", {}, go, isRemovable && iconButton("Delete this note", CLOSE_ICON, remove))
      }
      this.items = moments.map(item)
      this.empty = h("p.muted", {}, "Nothing of note so far. Press Space to play.")
      this.el.replaceChildren(this.empty, ...this.items)
    }
    Object.assign(this, {moments, passed})
    this.empty.hidden = (hidesFuture ? passed : moments.length) > 0
    this.items.forEach((item, index) => {
      const isNow = index < passed && moments[index].time_s === moments[passed - 1].time_s
      const state = isNow ? "now" : index < passed ? "past" : hidesFuture ? "unknown" : "future"
      if (item.className !== state) item.className = state
    })
    const current = this.items[passed - 1], {scrollTop, clientHeight} = this.el
    const at = current?.offsetTop ?? 0
    if (at < scrollTop || at + 60 > scrollTop + clientHeight) this.el.scrollTop = at - clientHeight / 3
  }
}
