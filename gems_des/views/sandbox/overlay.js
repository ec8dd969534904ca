// What only the sandbox draws over the map: flows, a mission's areas, and the last run's bearings.

const AREA_COLOUR = "#7fd4ff"
const JOURNEY = {stroke: "white", "stroke-width": 3, "stroke-linecap": "round", "stroke-dasharray": "0 7"}
const MOST_FLOWS_DRAWN = 30

function overlayLegend({model: {key}, about, scene, shared: {off}, toggle}) {
  const area = swatch("ring", {d: "M5 3h18v10H5z", stroke: AREA_COLOUR, "stroke-dasharray": "4 2"})
  return h(
    "div.group", {},
    switchFor("flows", off, toggle, h("h3", {}, "Flows")),
    h("div.row", {}, swatch("line", {d: "M2 11Q12 3 24 9m-6-6l6 6-8 1", stroke: key.message, "stroke-width": 2}), "Sender to addressee"),
    scene.units.some(({waypoints}) => waypoints.length) && h("div.row", {}, swatch("line", JOURNEY), "Its journey in the run"),
    about.mission && h("div.row", {}, area, "Where it may stand"),
  )
}

class Overlay {
  el = h("svg.overlay")

  constructor(board) {
    this.board = board
  }

  draw() {
    const {board, el} = this, {camera, about, shared, gestures: {flowStart, pointer}} = board
    if (!camera.view) return
    const flows = shared.off.has("flows") ? [] : about.flows
    const isChosen = ({name}) => name === shared.selection[0]
    const drawn = flows.filter((flow) => flow.to && (flows.length <= MOST_FLOWS_DRAWN || isChosen(flow)))
    const at = (name) => camera.pixel(board.unit(name).x_km, board.unit(name).y_km)
    const parts = [
      this.area(),
      ...board.scene.units.filter(({waypoints}) => waypoints.length && !shared.off.has("units")).map((unit) => this.journey(unit)),
      ...(shared.off.has("detections") ? [] : (board.debriefing?.cones ?? [])).map((cone) => this.cone(...cone)),
      ...drawn.flatMap((flow) => this.arrow(at(flow.from), at(flow.to), isChosen(flow), flow.name)),
      ...(flowStart && pointer && board.unit(flowStart) ? this.arrow(at(flowStart), pointer, true) : []),
    ]
    el.replaceChildren(...parts.filter(Boolean))
    if (!board.layers.isStale("overlay", camera.view)) return
    const plot = camera.plotView().el.getBoundingClientRect(), stage = el.parentNode.getBoundingClientRect()
    const {left, top, width, height} = camera.frame
    el.style.cssText = `left: ${plot.left - stage.left + left - 1}px; top: ${plot.top - stage.top + top - 1}px; width: ${width}px; height: ${height}px`
  }

  flowAt(point) {
    return [...this.el.querySelectorAll(".flow")].find((path) => path.isPointInStroke(point))?.dataset.name
  }

  // For the unit about to be placed, or else the selected one. The rest of the map is dimmed.
  area() {
    const {camera, about, tool, shared: {selection}, site} = this.board
    if (!about.mission) return
    const corners = tool === "select" ? selection.length === 1 && about.mission.limits[selection[0]]?.position : this.board.areaFor(tool)
    if (!corners || String(corners) === String(site.limits.position)) return
    const [a, b] = corners.map((corner) => camera.pixel(...corner))
    const d = `M-9 -9H9999V9999H-9zM${a.x} ${a.y}H${b.x}V${b.y}H${a.x}z`
    return h("path.area", {d, "fill-rule": "evenodd", fill: `${INK}55`, stroke: AREA_COLOUR, "stroke-width": 2.5, "stroke-dasharray": "9 5"})
  }

  journey({x_km, y_km, waypoints, loop}) {
    const points = [[x_km, y_km], ...waypoints].map((place) => this.board.camera.pixel(...place))
    return h("path", {d: `M${points.map(({x, y}) => `${x} ${y}`).join("L")}${loop ? "z" : ""}`, ...JOURNEY})
  }

  cone(x_km, y_km, bearing_deg) {
    const {camera, model: {key}} = this.board, {x, y} = camera.pixel(x_km, y_km)
    const reach_px = Math.hypot(...camera.size_km) / camera.view.km_per_px
    const edge = (deg) => `L${x + reach_px * Math.sin((deg * Math.PI) / 180)} ${y - reach_px * Math.cos((deg * Math.PI) / 180)}`
    const d = `M${x} ${y}${edge(bearing_deg - key.sector_deg)}${edge(bearing_deg + key.sector_deg)}z`
    return h("path.cone", {d, fill: key.tiers.faint, "fill-opacity": 0.3, stroke: key.tiers.faint})
  }

  // It bows to its left, clear of the link beneath and of a flow the other way.
  arrow(a, b, isChosen, name) {
    const length = Math.hypot(b.x - a.x, b.y - a.y)
    if (length < 40) return []
    const bow = Math.min(0.35 * length, 110) / length
    const bend = {x: (a.x + b.x) / 2 + (b.y - a.y) * bow, y: (a.y + b.y) / 2 - (b.x - a.x) * bow}
    const toward = (end, px, turn = 0) => {
      const angle = Math.atan2(bend.y - end.y, bend.x - end.x) + turn
      return {x: end.x + px * Math.cos(angle), y: end.y + px * Math.sin(angle)}
    }
    const xy = ({x, y}) => `${x} ${y}`, tip = toward(b, 17)
    const d = `M${xy(toward(a, 17))}Q${xy(bend)} ${xy(tip)}M${xy(toward(tip, 10, 0.5))}L${xy(tip)}L${xy(toward(tip, 10, -0.5))}`
    const width = isChosen ? 3.5 : 1.4, opacity = isChosen ? 1 : 0.85
    return [
      h("path.flow", {d, "stroke-width": 12, "data-name": name}),
      h("path", {d, stroke: INK, opacity: 0.3, "stroke-width": width + 2}),
      h("path", {d, stroke: this.board.model.key.message, opacity, "stroke-width": width}),
    ]
  }
}
