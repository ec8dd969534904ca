// The sandbox's map: the replay's, fed by the server after each act instead of by a playhead.

const POLL_MS = 500
const SETTLE_MS = 80 // The map's own answer goes first.
const WHOLE_MAP_KM = 25
const FRAMED = ["look", "preview", "set"] // The acts that are always answered with the map.

class Board extends MapPage {
  constructor(model, view) {
    super(model, view)
    Object.assign(this, {site: model.site, known: new Map(), waiting: new Map(), lastId: 0, tool: "select"})
    if (this.site.cookie) document.cookie = this.site.cookie
    const stage = this.el.querySelector(".stage")
    this.toolbar = new Toolbar(this)
    this.overlay = new Overlay(this)
    this.inspector = new Inspector(this)
    this.briefing = new Briefing(this)
    this.toast = h("div.toast", {role: "status", hidden: "", onclick: () => (this.toast.hidden = true)})
    this.problems = h("pre.problems", {role: "alert", hidden: ""})
    this.drawer = h("div.drawer", {hidden: ""}, model.get_child("spectrum"))
    stage.append(this.overlay.el, this.problems, this.toast)
    this.moments.el.replaceWith(this.drawer)
    this.legend.classList.remove("card")
    const left = h("div.left.card", {}, this.briefing.el)
    this.legend.replaceWith(left)
    left.append(this.legend)
    this.root = h("div.sandbox", {}, this.toolbar.el, this.el)
    this.gestures = new Gestures(this, stage.querySelector(".plot"), view)
    model.on("msg:custom", ({id, reply}) => reply && this.receive(id, JSON.parse(reply)))
    this.watch(view)
    this.ask({do: "look"})
  }

  watch(view) {
    const timer = setInterval(() => this.waiting.size || this.ask({do: "poll"}), POLL_MS)
    view.model_proxy.on("remove", () => clearInterval(timer))
    view.model.document.on_event("connection_lost", () => {
      clearInterval(timer)
      this.say("The server is out of reach. Reload the page once it is back.", {isProblem: true, stays: true})
    })
  }

  // Resolves to the server's reply, once the page has taken in whatever came with it.
  ask(act) {
    const id = ++this.lastId
    const {selection} = this.shared
    if (FRAMED.includes(act.do)) this.told = String(selection)
    this.model.send_msg({...act, id, selection})
    return new Promise((resolve) => this.waiting.set(id, resolve))
  }

  // Shows values without keeping them. One is asked for at a time, so a drag builds up no backlog.
  async preview(name, values) {
    this.wanted = {do: "preview", name, values}
    if (this.isPreviewing) return
    this.isPreviewing = true
    while (this.wanted) {
      await new Promise(requestAnimationFrame) // A drop in the same frame makes it needless.
      const act = this.wanted
      this.wanted = null
      if (act) await this.ask(act)
    }
    this.isPreviewing = false
  }

  set(name, values) {
    this.wanted = null
    return this.ask({do: "set", name, values})
  }

  receive(id, reply) {
    const {scene, about, debriefing, sight, select, news, problem, progress} = reply
    if (reply.reload) return location.reload()
    this.isMoving = Boolean(this.held)
    if (id === this.dropId) this.held = null
    if (about) this.about = about
    if (debriefing !== undefined) this.takeDebriefing(debriefing)
    if (sight) this.sight = sight
    if (select) this.told = String((this.shared.selection = select))
    if (scene) this.takeScene(scene)
    if (problem || news) this.say(problem ?? news, {isProblem: Boolean(problem)})
    if (progress !== undefined) this.toolbar.showProgress(progress)
    if (scene) this.redraw()
    this.isMoving = false
    this.waiting.get(id)?.(reply)
    this.waiting.delete(id)
  }

  takeScene({names, units, links, sightings}) {
    for (const unit of units) this.known.set(unit.name, unit)
    const at = (index) => ({sender: links[3 * index], receiver: links[3 * index + 1], state: links[3 * index + 2]})
    Object.assign(this, {names, heard: sightings})
    Object.assign(this.scene, {tables: {}, time_s: 0, hops: [], queues: []})
    this.scene.links = Array.from({length: links.length / 3}, (_, index) => at(index))
    this.place()
    const isThere = (name) => names.includes(name) || this.flow(name)
    if (!this.shared.selection.every(isThere)) this.shared.selection = []
  }

  // The unit in hand is drawn where the pointer is, without waiting for the server.
  place() {
    const {scene, held} = this
    scene.units = this.names.map((name, unit) => ({...this.known.get(name), unit, ...(held?.name === name && held)}))
    scene.sightings = this.heard.map(({is_confirmed, emitter, ...sighting}) => {
      const {x_km, y_km} = is_confirmed ? scene.units[emitter] : {x_km: NaN, y_km: NaN}
      return {...sighting, x_km, y_km}
    })
  }

  takeDebriefing(debriefing) {
    this.debriefing = debriefing
    this.scene.fixes = debriefing?.fixes.map((fix) => ({...fix, heard_until_s: 0})) ?? []
  }

  say(text, {isProblem = false, stays = false} = {}) {
    clearTimeout(this.toastTimer)
    Object.assign(this.toast, {textContent: text, hidden: false})
    this.toast.classList.toggle("bad", isProblem)
    if (!stays) this.toastTimer = setTimeout(() => (this.toast.hidden = true), 3000 + 40 * text.length)
  }

  unit(name) {
    return this.scene.units.find((unit) => unit.name === name)
  }

  flow(name) {
    return this.about?.flows.find((flow) => flow.name === name)
  }

  limitsOf(name) {
    return this.about.mission?.limits[name] ?? this.site.limits
  }

  // Where a unit of this type may be put, or nothing if there is none to put.
  areaFor(type) {
    const stock = this.about.mission?.stock[type]
    return this.about.mission ? stock?.left > 0 && stock.position : this.site.limits.position
  }

  mayDelete(name) {
    return this.about.mission?.added.includes(name) ?? true
  }

  choose(tool) {
    this.tool = tool
    this.gestures.flowStart = null
    this.redraw()
  }

  async run() {
    if (this.toolbar.isRunning) return void this.ask({do: "stop"})
    this.toolbar.showProgress(0)
    const {problem} = await this.ask({do: "run"})
    this.toolbar.showProgress(null)
    if (!problem && !this.about.mission) location.assign(this.site.replay)
  }

  words(found) {
    const {kind, thing} = found
    if (kind !== "fix") return super.words(found) + (kind === "link" ? ". Click to see why." : "")
    return `${thing.name}: a ${this.model.key.types[thing.type]} on ${figure(thing.frequency_mhz)} MHz, confirmed here in the last run`
  }

  // Where most is yet to be placed or found, the whole of a small map is shown.
  firstBounds() {
    const [width_km, height_km] = this.camera.size_km, isOpen = this.about.mission || this.names.length <= 2
    return isOpen && Math.max(width_km, height_km) <= WHOLE_MAP_KM ? [[0, width_km, 0, height_km]] : this.unitBounds()
  }

  draw() {
    const {scene, shared, layers, camera, about} = this
    if (!about) return
    if (this.bounds === undefined) this.bounds = this.firstBounds()
    camera.apply(() => (this.bounds ??= this.unitBounds()))
    const chosen = shared.selection.map((name) => this.unit(name)).filter(Boolean)
    const isLit = chosen.length === 1 && !shared.off.has("sight")
    // The heatmap, and which links are shown, go with the selection.
    if (String(shared.selection) !== this.told && !this.held) this.ask({do: "look"})
    layers.draw(scene, chosen, shared.off, camera, isLit ? this.sight : null)
    this.restEmptyLayers()
    this.overlay.draw()
    if (!this.isMoving) return this.drawPanels(chosen)
    // While a unit moves, the map is painted first and the panels follow it.
    this.arePanelsDue ||= requestAnimationFrame(() => setTimeout(() => ((this.arePanelsDue = false), this.redraw())))
  }

  drawPanels(chosen) {
    const {about} = this
    this.toolbar.draw()
    this.inspector.draw(chosen)
    this.briefing.draw()
    this.drawLegend()
    this.drawSpectrum(chosen.length === 1 && chosen[0].type === "sensor" ? chosen[0].name : null)
    this.problems.hidden = !about.file_problems.length
    this.problems.textContent = [...about.file_problems, "The map shows the file as it last worked."].join("\n")
    this.el.dataset.time = 0
  }

  // Bokeh takes time over a layer even if there is nothing in it, and half of them are empty.
  restEmptyLayers() {
    const {relief, contours, ...layers} = this.layers.renderers
    for (const layer of Object.values(layers).flat()) {
      layer.setv({visible: layer.data_source.get_length() > 0}, {sync: false})
    }
  }

  drawLegend() {
    const {scene: {units}, shared: {off}, model: {key, run}, about: {mission}} = this
    const kinds = String([...new Set(units.map(({type, side, site, waypoints}) => [type, side, !site, !waypoints.length].join()))].sort())
    if (this.layers.isStale("legend", kinds, Boolean(mission))) {
      const groups = legend(key, {...run, units, is_side: mission?.is_secret ?? false}, off, this.toggle)
      const isTraffic = (group) => group.querySelector("[name=messages]")
      this.legend.replaceChildren(...groups.map((group) => (isTraffic(group) ? overlayLegend(this) : group)))
    }
    if (this.layers.isStale("switches", off)) {
      for (const box of this.legend.querySelectorAll("input")) box.checked = !off.has(box.name)
    }
  }

  drawSpectrum(name) {
    const {drawer} = this, isOthers = this.about.mission?.is_secret && this.unit(name)?.side !== this.about.mission.side
    drawer.hidden = !name || isOthers
    if (drawer.hidden || this.isTuning || !this.layers.isStale("spectrum", name, this.heard)) return
    this.isTuning = true
    setTimeout(async () => {
      await this.ask({do: "spectrum", name})
      this.isTuning = false
      this.redraw()
    }, SETTLE_MS)
  }
}

export function render({model, view}) {
  return new Board(model, view).root
}
