// The map's zoom. It keeps a kilometre the same length both ways, whatever the frame's shape.

class Camera {
  // `shared.view` is {x, y, km_per_px}. `moved` is called when the user, or a resize, changes it.
  constructor(figure, plotView, size_km, shared, moved) {
    Object.assign(this, {figure, plotView, size_km, shared})
    const {x_range, y_range, properties} = figure
    const onDrag = () => {
      if (this.isApplying) return
      this.isDragged = true
      queueMicrotask(() => {
        if (!this.isDragged) return
        const [x, y] = [x_range, y_range].map(({start, end}) => (start + end) / 2)
        shared.view = {x, y, km_per_px: (x_range.end - x_range.start) / this.frame.width}
        this.isDragged = false
        moved()
      })
    }
    for (const range of [x_range, y_range]) range.change.connect(onDrag)
    for (const side of [properties.inner_width, properties.inner_height]) {
      side.change.connect(() => queueMicrotask(moved))
    }
  }

  get frame() {
    return this.plotView()?.frame_view?.bbox ?? {width: 0, height: 0}
  }

  // `bounds` gives the arguments of `fitted`, for what to show until the user has moved the view.
  apply(bounds) {
    const {width, height} = this.frame
    if (!(width > 20 && height > 20) || this.isDragged) return
    const wanted = this.shared.view ?? this.fitted(...bounds())
    const view = {...wanted, width, height}
    if (JSON.stringify(view) === JSON.stringify(this.view)) return
    const {x, y, km_per_px} = (this.view = view)
    const span = (middle, px) => ({start: middle - (px * km_per_px) / 2, end: middle + (px * km_per_px) / 2})
    this.isApplying = true
    this.figure.x_range.setv(span(x, width))
    this.figure.y_range.setv(span(y, height))
    this.isApplying = false
    // Bokeh lets its overlay canvas spill over the axes.
    const {left, top} = this.frame
    this.plotView().canvas_view.overlays.el.style.clipPath = `xywh(${left}px ${top}px ${width}px ${height}px)`
  }

  // Bounds are [west, east, south, north]. It shows all that is needed, and as much of what is
  // wanted as leaves no more of the frame off the map.
  fitted(needed, wanted = needed) {
    const {width, height} = this.frame, [width_km, height_km] = this.size_km
    const scale = ([west, east, south, north]) => Math.max((east - west) / width, (north - south) / height)
    const km_per_px = Math.max(scale(needed), Math.min(scale(wanted), width_km / width, height_km / height))
    const [west, east, south, north] = needed
    const middle = (low, high, px, size) => {
      const half = (px * km_per_px) / 2, first = Math.min(0, low), last = Math.max(size, high)
      if (2 * half >= last - first) return (first + last) / 2
      return Math.min(Math.max((low + high) / 2, first + half), last - half)
    }
    return {x: middle(west, east, width, width_km), y: middle(south, north, height, height_km), km_per_px}
  }

  // From the frame's top left corner.
  pixel(x_km, y_km) {
    if (!this.view) return {x: 0, y: 0, isInside: false}
    const {width, height, km_per_px} = this.view
    const x = width / 2 + (x_km - this.view.x) / km_per_px
    const y = height / 2 - (y_km - this.view.y) / km_per_px
    return {x, y, isInside: x >= 0 && x <= width && y >= 0 && y <= height}
  }

  pointer({clientX, clientY}) {
    const {left, top} = this.plotView().el.getBoundingClientRect()
    return {x: clientX - left - this.frame.left, y: clientY - top - this.frame.top}
  }
}

// Round all the places that these units take, with at least `room_km` to spare on the map.
// With `share` at 0 that is all; at 1 there is country round them too.
function boundsOf({x_km, y_km}, size_km, room_km, share) {
  return [x_km, y_km].flatMap((places, axis) => {
    const [low, high] = [Math.min, Math.max].map((pick) => places.reduce((a, b) => pick(a, b)))
    const country = Math.max(0.2 * (high - low), 0.22 * size_km[axis] - (high - low) / 2)
    const edge = 0.04 * size_km[axis], room = Math.max(share * country, room_km, edge)
    return [Math.max(low - room, Math.min(0, low - edge)), Math.min(high + room, Math.max(size_km[axis], high + edge))]
  })
}

// What is under a pixel: units and contacts first, nearest first, then a message, then a link.
function thingsAt({x, y}, scene, camera, off) {
  const place = ({x_km, y_km}) => camera.pixel(x_km, y_km)
  const near = (kind, things, reach_px, distance) => {
    const found = things.map((thing) => ({kind, thing, px: distance(thing)}))
    return found.filter(({px}) => px <= reach_px).sort((a, b) => a.px - b.px)
  }
  const toPoint = (point) => Math.hypot(point.x - x, point.y - y)
  const toHop = (hop) => toPoint(camera.pixel(...Object.values(scene.along(hop, scene.share(hop)))))
  const toLink = ({sender, receiver}) => {
    const a = place(scene.units[sender]), b = place(scene.units[receiver])
    const dx = b.x - a.x, dy = b.y - a.y
    const share = Math.min(Math.max(((x - a.x) * dx + (y - a.y) * dy) / (dx * dx + dy * dy), 0.5), 1)
    return toPoint({x: a.x + dx * share, y: a.y + dy * share})
  }
  const shown = (layer, things) => (off.has(layer) ? [] : things)
  const routed = scene.hops.filter((hop) => !scene.isOver(hop) && hop.receiver >= 0)
  return [
    ...near("unit", shown("units", scene.units), 14, (unit) => toPoint(place(unit))),
    ...near("fix", shown("detections", scene.fixes), 14, (fix) => toPoint(place(fix))),
    ...near("hop", shown("messages", routed), 9, toHop),
    ...near("link", shown("links", scene.links), 7, toLink),
  ]
}
