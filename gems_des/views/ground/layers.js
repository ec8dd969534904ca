// The scene at a time, and the Bokeh sources that draw it. It only selects and interpolates.

const INK = "#10151c"
const CASINGS = {blocked: "white", inactive: "#10151c44"}
const CROWD = {units: 60, links: 150, sightings: 12}
const MARKER_SIZES = {transceiver: 18, jammer: 23, sensor: 26}
const GLOW_SHARES = [0.2, 0.15, 0.11, 0.07, 0.04] // Of a jammer's reach, whose edge is often out of sight.
const FAILURE_SHOWN_S = 0.6
const LABEL_SPOTS = [[0, 1], [-1, 0], [1, 0.15], [0, -1.3], [0.8, 0.9], [-0.8, -0.9], [-0.8, 0.9], [0.8, -0.9]]
const FAR_LABEL_SPOTS = [[0, 2], [0, -2.2], [1.2, 1.2], [-1.2, 1.2]] // For a few units in a huddle.
const RULER = Object.assign(new OffscreenCanvas(1, 1).getContext("2d"), {font: "bold 13px system-ui"})

// What changes seldom is rebuilt only when its rows do, and keeps its identity otherwise.
class Scene {
  units = []
  links = []
  fixes = []
  rows = {}

  constructor(run) {
    this.run = run
  }

  moveTo(time_s, tables) {
    const isFresh = tables !== this.tables
    Object.assign(this, {time_s, tables})
    const refresh = (name, build) => {
      const rows = holding(tables[name], time_s), old = this.rows[name]
      if (!isFresh && old.length === rows.length && old.every((row, i) => row === rows[i])) return
      this.rows[name] = rows
      this[name] = build(rows.map((row) => rowOf(tables[name], row)))
    }
    const now = (name, grace_s) => {
      return holding(tables[name], time_s, grace_s).map((row) => rowOf(tables[name], row))
    }
    refresh("units", (rows) => {
      const placed = rows.map((row) => ({...this.run.units[row.unit], ...row}))
      return placed.sort((a, b) => a.unit - b.unit)
    })
    refresh("links", (rows) => rows)
    refresh("fixes", (rows) => rows.map((row) => ({...row, name: this.run.contacts[row.emitter]})))
    this.hops = now("hops", FAILURE_SHOWN_S)
    this.queues = now("queues")
    this.sightings = now("sightings")
  }

  // While a window loads, nothing from another time may pass for news.
  forget() {
    Object.assign(this, {tables: null, hops: [], queues: [], sightings: [], fixes: []})
  }

  isOver({end_s}) {
    return end_s <= this.time_s + INSTANT_S
  }

  share({start_s, end_s}) {
    return Math.max(0, (this.time_s - start_s) / (end_s - start_s))
  }

  // The point that lies a share of the way from a hop's or link's sender to its receiver.
  along({sender, receiver}, share) {
    const a = this.units[sender], b = this.units[receiver]
    return {x: a.x_km + (b.x_km - a.x_km) * share, y: a.y_km + (b.y_km - a.y_km) * share}
  }
}

class Layers {
  sources = {}
  renderers = {}
  inputs = {}

  constructor(figure, key) {
    this.key = key
    for (const renderer of figure.renderers) {
      (this.renderers[renderer.name] ??= []).push(renderer)
      this.sources[renderer.name] = renderer.data_source
    }
  }

  // Rows are objects with a key for each of the source's columns.
  fill(name, rows) {
    const source = this.sources[name], columns = Object.keys(source.data)
    const isSame = (column) => {
      const old = source.data[column]
      return old.length === rows.length && rows.every((row, index) => row[column] === old[index])
    }
    if (columns.every(isSame)) return
    const data = Object.fromEntries(columns.map((column) => [column, rows.map((row) => row[column])]))
    source.setv({data}, {check_eq: false})
  }

  // Whether any of a group's inputs is not the one that it was last drawn from.
  isStale(group, ...inputs) {
    const old = this.inputs[group]
    this.inputs[group] = inputs
    return !old || inputs.some((input, index) => input !== old[index])
  }

  // `sight` is the heatmap's picture, null for none, or undefined while it is on its way.
  draw(scene, [chosen, far], off, camera, sight) {
    if (this.isStale("ground", off)) {
      for (const name of ["relief", "contours"]) {
        for (const part of this.renderers[name]) part.setv({visible: !off.has(name)}, {sync: false})
      }
    }
    if (this.isStale("links", scene.units, scene.links, off)) this.drawLinks(scene, off)
    if (this.isStale("units", scene.units, chosen, far, off)) this.drawUnits(scene, chosen, far, off)
    if (sight !== undefined && this.isStale("sight", sight)) {
      this.fill("sight", sight ? [{url: sight}] : [])
    }
    const fixes = off.has("detections") ? [] : scene.fixes
    const live = fixes.map((fix) => fix.heard_until_s > scene.time_s + INSTANT_S)
    if (this.isStale("labels", scene.units, scene.fixes, String(live), chosen, far, off, camera.view)) {
      this.drawFixes(fixes, live)
      const named = [...(off.has("units") ? [] : scene.units), ...fixes]
      this.drawLabels(off.has("names") ? [] : named, [chosen, far], scene, camera)
    }
    this.drawTraffic(scene, off)
    this.drawSightings(scene, off.has("detections") ? [] : scene.sightings)
  }

  // Each half of a line shows the link into its nearer end. Halves that agree are one line.
  drawLinks(scene, off) {
    const count = scene.units.length, byState = this.key.links.map(() => [])
    const states = new Map(scene.links.map((l) => [l.sender * count + l.receiver, l.state]))
    for (const link of off.has("links") ? [] : scene.links) {
      const isMutual = states.get(link.receiver * count + link.sender) === link.state
      if ((isMutual && link.sender > link.receiver) || off.has(this.key.links[link.state].state)) continue
      const from = scene.along(link, isMutual ? 0 : 0.5), to = scene.units[link.receiver]
      const colour = CASINGS[this.key.links[link.state].state] ?? INK
      byState[link.state].push({x0: from.x, y0: from.y, x1: to.x_km, y1: to.y_km, colour})
    }
    const lines = byState.flat(), isCrowded = lines.length > CROWD.links
    this.fill("casings", isCrowded ? [] : lines)
    this.key.links.forEach(({state}, code) => {
      const line_width = {value: isCrowded ? 1 : lines.length > 25 ? 2 : 3}
      this.renderers[`link_${state}`][0].glyph.setv({line_width}, {sync: false})
      this.fill(`link_${state}`, byState[code])
    })
    const line_width = {value: lines.length > 25 ? 4 : 6}
    this.renderers.casings[0].glyph.setv({line_width}, {sync: false})
  }

  drawUnits({units}, chosen, far, off) {
    const scale = units.length > CROWD.units ? 0.6 : 1
    const disc = (unit, radius) => ({x: unit.x_km, y: unit.y_km, radius})
    const marker = (unit) => ({
      ...disc(unit),
      marker: this.key.markers[unit.type],
      size: MARKER_SIZES[unit.type] * scale,
      fill: unit.active ? unit.colour : "#ffffff88",
      line: unit.active ? "white" : unit.colour,
      width: 2.2 * scale,
    })
    this.fill("units", off.has("units") ? [] : units.map(marker))
    const join = (a, b) => ({x0: a.x_km, y0: a.y_km, x1: b.x_km, y1: b.y_km})
    const sites = Map.groupBy(units.filter(({site}) => site && !off.has("units")), (u) => `${u.side}=${u.site}`)
    this.fill("sites", [...sites.values()].flatMap(([hub, ...rest]) => rest.map((u) => join(hub, u))))
    const jammers = units.filter(({type, active}) => type === "jammer" && active && !off.has("jamming"))
    const reaches = (share) => jammers.map((unit) => disc(unit, share * unit.inner_km))
    this.fill("jamming", reaches(1))
    this.fill("glow", GLOW_SHARES.flatMap(reaches))
    const alone = chosen && !far ? [chosen] : [], ringed = off.has("rings") ? [] : alone
    this.fill("chosen_unit", alone.map(disc))
    this.fill("inner_ring", ringed.map((unit) => disc(unit, unit.inner_km)))
    this.fill("outer_ring", ringed.map((unit) => disc(unit, unit.outer_km)))
    this.fill("chosen_link", far ? [join(chosen, far)] : [])
  }

  drawFixes(fixes, live) {
    const {types, markers, tiers} = this.key
    const marker = ({x_km, y_km, type}, index) => ({
      ...{x: x_km, y: y_km, marker: markers[types[type]], size: MARKER_SIZES[types[type]]},
      fill: live[index] ? tiers.confirmed : "#10151c88",
      line: live[index] ? "white" : tiers.confirmed,
    })
    this.fill("fixes", fixes.map(marker))
  }

  // Each name takes the first free spot round its unit. In a crowd only the selected have one.
  drawLabels(things, chosen, scene, camera) {
    const placed = things.map((thing) => ({thing, ...camera.pixel(thing.x_km, thing.y_km)}))
    const seen = placed.filter(({isInside}) => isInside)
    const boxes = seen.map(({x, y}) => ({x, y, w: 18, h: 18})), labels = []
    const isInFrame = ({x, w}) => x > w / 2 && x < camera.view.width - w / 2
    const overlaps = (a) => (b) => {
      return 2 * Math.abs(a.x - b.x) < a.w + b.w && 2 * Math.abs(a.y - b.y) < a.h + b.h
    }
    const lines = (scene.links.length > CROWD.links ? [] : scene.links).flatMap((link) => {
      const [a, b] = [0, 1].map((share) => camera.pixel(...Object.values(scene.along(link, share))))
      const length = Math.hypot(b.x - a.x, b.y - a.y) || 1
      const toward = (px) => ({x: a.x + ((b.x - a.x) * px) / length, y: a.y + ((b.y - a.y) * px) / length, w: 8, h: 8})
      return [20, 32, 44].map(toward)
    })
    for (const {thing, x, y} of seen) {
      if (seen.length > CROWD.units && !chosen.includes(thing)) continue
      const text = thing.name.length > 24 ? `${thing.name.slice(0, 23)}…` : thing.name
      const w = RULER.measureText(text).width + 10
      const boxAt = ([i, j]) => ({x: x + i * (w / 2 + 15), y: y + j * 24, w, h: 20})
      const isFree = (box) => isInFrame(box) && !boxes.some(overlaps(box))
      const free = LABEL_SPOTS.map(boxAt).filter(isFree)
      const spot = free.find((box) => !lines.some(overlaps(box))) ?? free[0]
      if (!spot && seen.length > 12 && !chosen.includes(thing)) continue
      boxes.push(spot ?? FAR_LABEL_SPOTS.map(boxAt).find(isFree) ?? boxAt(LABEL_SPOTS[0]))
      labels.push({x: thing.x_km, y: thing.y_km, text, dx: boxes.at(-1).x - x, dy: boxes.at(-1).y - y})
    }
    this.fill("labels", labels)
  }

  drawTraffic(scene, off) {
    const hops = off.has("messages") ? [] : scene.hops, flying = hops.filter((hop) => !scene.isOver(hop))
    const isCrowded = scene.units.length > CROWD.units, isFlood = ({receiver}) => Number.isNaN(receiver)
    const at = (unit) => ({x: scene.units[unit].x_km, y: scene.units[unit].y_km})
    const dot = (hop) => ({...scene.along(hop, scene.share(hop)), size: isCrowded ? 9 : 14})
    const ripple = (hop) => {
      const share = scene.share(hop)
      return {...at(hop.sender), size: (isCrowded ? 0.5 : 1) * (26 + 60 * share), alpha: 1 - 0.7 * share}
    }
    this.fill("messages", flying.filter((hop) => !isFlood(hop)).map(dot))
    this.fill("ripples", flying.filter(isFlood).map(ripple))
    const failed = hops.filter((hop) => hop.failed && scene.isOver(hop))
    this.fill("failures", failed.map((hop) => scene.along(hop, 0.85)))
    const queues = off.has("queues") ? [] : scene.queues
    this.fill("queues", queues.map(({unit, count}) => ({...at(unit), text: String(count)})))
  }

  drawSightings({units, run}, sightings) {
    const isFaint = ({x_km}) => Number.isNaN(x_km), radians = (bearing) => ((90 - bearing) * Math.PI) / 180
    const isCrowded = sightings.length > CROWD.sightings
    const radius = Math.max(...run.size_km) / (isCrowded ? 12 : 2)
    const cone = ({sensor, bearing_deg}) => ({
      ...{x: units[sensor].x_km, y: units[sensor].y_km, radius},
      start_angle: radians(bearing_deg + this.key.sector_deg),
      end_angle: radians(bearing_deg - this.key.sector_deg),
    })
    const line = ({sensor, x_km, y_km}) => {
      return {x0: units[sensor].x_km, y0: units[sensor].y_km, x1: x_km, y1: y_km, size: isCrowded ? 15 : 32}
    }
    const bearings = new Map(sightings.filter(isFaint).map((s) => [s.sensor * 360 + s.bearing_deg, s]))
    this.fill("cones", [...bearings.values()].map(cone))
    this.fill("confirmed", sightings.filter((sighting) => !isFaint(sighting)).map(line))
  }
}
