// The map's legend, which also switches its layers.

const SHAPES = {
  circle: "M14 2.5a5.5 5.5 0 100 11 5.5 5.5 0 000-11z",
  triangle: "M14 2l7 12H7z",
  diamond: "M14 1l5.5 7L14 15 8.5 8z",
  ring: "M14 1.5a6.5 6.5 0 100 13 6.5 6.5 0 000-13z",
  line: "M0 8h28",
  cone: "M2 8l24-6v12z",
  cross: "M10 4l8 8m0-8l-8 8",
}

const capital = (word) => word[0].toUpperCase() + word.slice(1)

// On a patch of the ground's colour, as on the map, so that it reads in both themes.
function swatch(shape, attributes) {
  const path = h("path", {d: SHAPES[shape], fill: "none", "stroke-width": 1.5, ...attributes})
  return h("svg.swatch", {viewBox: "0 0 28 16"}, path)
}

function linkSwatch({colour, dash}) {
  return swatch("line", {stroke: colour, "stroke-width": 3, "stroke-dasharray": dash.join(" ") || null})
}

function ramp(stops, low, high) {
  const bar = h("div.ramp", {style: `background-image: linear-gradient(to right, ${stops.join(",")})`})
  return h("div.scale", {}, bar, h("span", {}, low), h("span", {}, high))
}

function switchFor(layer, off, toggle, ...content) {
  const checked = off.has(layer) ? null : ""
  const box = h("input", {type: "checkbox", name: layer, checked, onchange: () => toggle(layer)})
  return h("label", {}, box, ...content)
}

function legend(key, run, off, toggle) {
  const layer = (name, ...content) => switchFor(name, off, toggle, ...content)
  const group = (name, title, ...rows) => h("div.group", {}, layer(name, h("h3", {}, title)), ...rows.flat())
  const row = (symbol, text) => h("div.row", {}, symbol, h("span", {title: text}, text))
  const solid = (shape, fill) => swatch(shape, {fill, stroke: "white"})
  const sides = [...new Map(run.units.map(({side, colour}) => [side, colour]))].sort()
  const types = key.types.filter((type) => run.is_side || run.units.some((unit) => unit.type === type))
  const has = (type) => run.units.some((unit) => unit.type === type)
  const {confirmed, faint} = key.tiers
  const jamming = {fill: `${key.jamming}44`, stroke: key.jamming, "stroke-dasharray": "2 2"}
  const units = group(
    "units", "Units",
    h("div.pairs", {},
      sides.map(([side, colour]) => row(h("i.swatch", {style: `background: ${colour}`}), side)),
      types.map((type) => row(solid(key.markers[type], INK), capital(type))),
      row(swatch("circle", {fill: "#fff8", stroke: INK}), "Off"),
      run.units.some(({site}) => site) && row(swatch("line", {stroke: `${INK}77`, "stroke-width": 9}), "One site"),
    ),
    layer("names", "Names"),
    has("jammer") && layer("jamming", swatch("ring", jamming), "Jammers' reach"),
  )
  const states = key.links.toReversed().map((link) => layer(link.state, linkSwatch(link), link.label))
  const traffic = group(
    "messages", "Messages",
    h("div.pairs", {},
      row(swatch("circle", {fill: key.message, stroke: INK}), "In flight"),
      row(swatch("ring", {stroke: key.message}), "Flooding"),
      row(swatch("cross", {stroke: key.message, "stroke-width": 2.5}), "Hop failed"),
      layer("queues", h("b.badge", {style: `background: ${key.message}`}, "3"), "Queue"),
    ),
  )
  const detections = group(
    "detections", "Detections",
    h("div.pairs", {},
      row(swatch("ring", {stroke: confirmed, "stroke-width": 2.5}), "Confirmed"),
      row(swatch("cone", {fill: `${faint}aa`}), "Faint"),
    ),
    run.is_side && row(swatch("circle", {fill: "#10151c88", stroke: confirmed}), "As last confirmed"),
  )
  const land = key.land.map(([share, colour]) => `${colour} ${100 * share}%`)
  const [low_m, high_m] = run.land_m.map(Math.round)
  const terrain = group(
    "relief", "Terrain",
    ramp(land, `${low_m} m`, `${high_m} m`),
    run.has_water && row(h("i.swatch", {style: `background: ${key.water}`}), "Water"),
    layer("contours", `Peaks, ${run.contour_m} m contours`),
  )
  const radio = has("transceiver") ? [group("links", "Links", states), traffic] : []
  return [units, ...radio, ...(has("sensor") ? [detections] : []), terrain]
}
