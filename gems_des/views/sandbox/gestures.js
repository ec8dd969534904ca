// The pointer and the keyboard on the sandbox's map. Panning and picking stay the map's own.

const DRAG_PX = 4
const NUDGES = {ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1]}
const NUDGE_PX = 4

const clamp = (value, low, high) => Math.min(Math.max(value, low), high)
const within = ([[west, south], [east, north]], [x, y]) => [clamp(x, west, east), clamp(y, south, north)]

class Gestures {
  constructor(board, plot, view) {
    Object.assign(this, {board, plot})
    // On the stage, so as to come before the map's own listeners and Bokeh's.
    const listen = (name, handle) => {
      plot.parentNode.addEventListener(name, (event) => {
        if (board.about && board.camera.view && plot.contains(event.target)) handle.call(this, event)
      }, {capture: true})
    }
    listen("pointerdown", this.down)
    listen("pointermove", this.move)
    listen("pointerup", this.up)
    listen("pointercancel", this.cancel)
    plot.style.touchAction = "none"
    const stop = new AbortController()
    document.addEventListener("keydown", (event) => plot.checkVisibility() && this.key(event), {signal: stop.signal})
    view.model_proxy.on("remove", () => stop.abort())
  }

  // No finer than a pixel, so that the numbers in the file stay short.
  rounded(place_km) {
    const digits = clamp(Math.ceil(-Math.log10(this.board.camera.view.km_per_px)), 0, 6)
    return place_km.map((km) => Number(km.toFixed(digits)))
  }

  placeOf(event) {
    const {camera} = this.board, {x, y} = camera.pointer(event), {view} = camera
    return [view.x + (x - view.width / 2) * view.km_per_px, view.y - (y - view.height / 2) * view.km_per_px]
  }

  // Of several in one place, the selected one is taken.
  unitAt(event) {
    const {camera, scene, shared} = this.board
    const found = thingsAt(camera.pointer(event), {...scene, links: []}, camera, shared.off)
    const units = found.filter(({kind}) => kind === "unit").map(({thing}) => thing)
    return units.find(({name}) => name === shared.selection[0]) ?? units[0]
  }

  down(event) {
    const {board} = this, unit = this.unitAt(event)
    if (event.button) return
    this.start = event
    this.isDragging = false
    this.grabbed = unit && (board.tool === "flow" || board.tool === "select") ? unit : null
    event.preventDefault() // Or the canvas would take the focus, and draw a frame round itself.
    this.plot.getRootNode().activeElement?.blur()
    if (!this.grabbed) return
    event.stopPropagation()
    this.plot.setPointerCapture(event.pointerId)
    if (board.tool === "flow" && !this.flowStart) this.flowTo(unit)
  }

  move(event) {
    const {board, grabbed, start, plot} = this
    if (start) this.isDragging ||= Math.hypot(event.clientX - start.clientX, event.clientY - start.clientY) > DRAG_PX
    if (board.tool === "flow" && this.flowStart) {
      this.pointer = board.camera.pointer(event)
      board.overlay.draw()
    }
    if (!event.buttons) {
      const unit = this.unitAt(event), cursor = unit && (board.limitsOf(unit.name).position ? "grab" : "pointer")
      plot.dataset.cursor = board.tool === "select" ? (cursor ?? "") : "crosshair"
    }
    if (!grabbed || !this.isDragging || board.tool !== "select") return
    const area = board.limitsOf(grabbed.name).position
    if (!area) return board.say(`${grabbed.name} cannot be moved in this mission.`, {isProblem: true})
    const [from, to] = [start, event].map((at) => this.placeOf(at))
    const position = within(area, this.rounded([grabbed.x_km + to[0] - from[0], grabbed.y_km + to[1] - from[1]]))
    plot.dataset.cursor = "grabbing"
    board.tip.hidden = true
    board.held = {name: grabbed.name, x_km: position[0], y_km: position[1]}
    board.dropId = null
    board.select([grabbed.name])
    board.preview(grabbed.name, {position})
    // Once it is dropped, a paint would only hold up the server's answer.
    requestAnimationFrame(() => this.grabbed && (board.place(), board.redraw()))
  }

  up(event) {
    const {board, grabbed, start, isDragging} = this, {tool, held} = board
    this.start = this.grabbed = null
    if (!start) return
    if (tool === "select" && !grabbed) return isDragging || this.pickFlow(event)
    if (grabbed || !isDragging) event.preventDefault()
    if (tool === "flow") this.flowTo(this.unitAt(event))
    else if (tool !== "select") isDragging || this.add(tool, event)
    else if (isDragging && held) this.drop(held)
    else this.pick(grabbed, event)
  }

  // Another click reaches the next of several units in one place.
  pick(grabbed, event) {
    const {camera, scene, shared} = this.board
    const found = thingsAt(camera.pointer(event), scene, camera, shared.off).filter(({kind}) => kind === "unit")
    const names = found.map(({thing}) => thing.name)
    this.board.select([names[(names.indexOf(shared.selection[0]) + 1) % names.length] ?? grabbed.name])
  }

  // Anything else under the pointer comes first, and is the map's to pick.
  pickFlow(event) {
    const {camera, scene, shared, overlay, select} = this.board, point = camera.pointer(event)
    const name = !thingsAt(point, scene, camera, shared.off).length && overlay.flowAt(point)
    if (name) (event.preventDefault(), select([name]))
  }

  drop({name, x_km, y_km}) {
    this.board.set(name, {position: [x_km, y_km]})
    this.board.dropId = this.board.lastId
    this.plot.dataset.cursor = "grab"
  }

  cancel() {
    const {board} = this
    this.start = this.grabbed = board.held = board.wanted = null
    board.ask({do: "look"})
  }

  // Shift keeps the tool in hand.
  async add(type, event) {
    const {board} = this
    await board.ask({do: "add", type, position: this.rounded(this.placeOf(event))}).then(({problem}) => {
      if (!problem && !(event.shiftKey && board.areaFor(type))) board.choose("select")
    })
  }

  flowTo(unit) {
    const {board, flowStart} = this
    if (!unit || unit.name === flowStart) return
    if (unit.type !== "transceiver") return board.say(`${unit.name} is a ${unit.type}; a flow joins transceivers.`, {isProblem: true})
    if (flowStart) {
      board.ask({do: "flow", from: flowStart, to: unit.name})
      return board.choose("select")
    }
    Object.assign(this, {flowStart: unit.name, pointer: null})
    board.redraw()
  }

  key(event) {
    const {board} = this, [target] = event.composedPath(), key = event.key.toLowerCase()
    const isTyping = target.matches("select, textarea, input[type=text]"), isCommand = event.ctrlKey || event.metaKey
    const [name, far] = board.shared.selection, unit = !far && board.unit(name)
    const tool = Object.keys(TOOL_KEYS).find((tool) => TOOL_KEYS[tool].toLowerCase() === key)
    if (!board.about || event.altKey) return
    if (isCommand && key === "enter") (target.blur(), board.run())
    else if (isTyping) return
    else if (isCommand && ["y", "z"].includes(key)) board.ask({do: key === "y" || event.shiftKey ? "redo" : "undo"})
    else if (isCommand) return
    else if (key === "escape") this.escape()
    else if (["delete", "backspace"].includes(key) && name && !far) board.ask({do: "delete", name})
    else if (unit && event.key in NUDGES && !target.matches("input")) this.nudge(unit, NUDGES[event.key], event.shiftKey)
    else if (tool && board.toolbar.tools.get(tool).matches(":enabled:not([hidden])")) board.choose(tool)
    else return
    event.preventDefault()
  }

  escape() {
    const {board} = this
    if (this.grabbed && board.held) this.cancel()
    else if (board.tool !== "select") board.choose("select")
    else board.select([])
  }

  nudge({name, x_km, y_km}, [east, north], isFar) {
    const {board} = this, step_km = board.camera.view.km_per_px * NUDGE_PX * (isFar ? 5 : 1)
    const area = board.limitsOf(name).position ?? board.site.limits.position
    const [x, y] = within(area, this.rounded([x_km + east * step_km, y_km + north * step_km]))
    board.held = {name, x_km: x, y_km: y}
    board.place()
    this.drop(board.held)
  }
}
