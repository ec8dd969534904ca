// The map page: it ties the feed, the layers, the camera and the panels to the playhead.

const CLOSE_ICON = "M6 4.5l6 6 6-6L19.5 6l-6 6 6 6-1.5 1.5-6-6-6 6L4.5 18l6-6-6-6z"
const VIEW_ICONS = {
  in: "M11 5h2v6h6v2h-6v6h-2v-6H5v-2h6z",
  out: "M5 11h14v2H5z",
  units: "M4 4h6v2H6v4H4zM14 4h6v6h-2V6h-4zM4 14h2v4h4v2H4zM18 14h2v6h-6v-2h4zM12 9a3 3 0 100 6 3 3 0 000-6z",
  whole: "M4 4h16v16H4zM6 6v9l4-5 3 4 2-2 3 3V6z",
}

class MapPage {
  constructor(model, view) {
    const figure = model.figure
    this.redraw = () => this.playhead.show(this.playhead.time_s)
    this.playhead = follow(view, (time_s) => this.draw(time_s), (...args) => this.feed.step(...args))
    this.shared = this.playhead.memory.map ??= {off: new Set(), selection: [], view: null}
    this.model = model
    this.layers = new Layers(figure, model.key)
    const plotView = () => view.get_child_view(figure)
    this.camera = new Camera(figure, plotView, model.run.size_km, this.shared, this.redraw)
    this.moments = new MomentList()
    this.build(model.get_child("figure"))
    this.takeRun()
    model.on("run", () => (this.takeRun(), this.redraw()))
    model.on("selection", () => this.select(model.selection))
    model.on("msg:custom", (reply) => this.feed.answer(reply))
  }

  takeRun() {
    this.feed = new Feed(this.model, this.redraw)
    this.scene = new Scene(this.model.run)
    const options = this.model.run.units.map(({name}) => h("option", {value: name}, name))
    this.picker.replaceChildren(h("option", {value: ""}, "Select a unit…"), ...options)
  }

  select = (names) => {
    if (JSON.stringify(names) === JSON.stringify(this.shared.selection)) return
    this.model.selection = this.shared.selection = names
    this.redraw()
  }

  toggle = (layer) => {
    this.shared.off = this.shared.off.symmetricDifference(new Set([layer]))
    this.redraw()
  }

  build(plot) {
    const {camera, shared} = this, [width_km, height_km] = camera.size_km
    const look = (view) => () => ((shared.view = view()), this.redraw())
    const zoom = (by) => look(() => ({...camera.view, km_per_px: camera.view.km_per_px * by}))
    const tools = h(
      "div.tools", {},
      iconButton("Zoom in", VIEW_ICONS.in, zoom(1 / 1.5)),
      iconButton("Zoom out", VIEW_ICONS.out, zoom(1.5)),
      iconButton("Fit the units", VIEW_ICONS.units, look(() => (this.bounds = null))),
      iconButton("Whole map", VIEW_ICONS.whole, look(() => camera.fitted([0, width_km, 0, height_km]))),
    )
    this.tip = h("div.tip", {hidden: ""})
    this.status = h("div.status.card", {hidden: "", role: "status"})
    this.legend = h("aside.legend.card", {"aria-label": "Layers"})
    this.heading = h("h2")
    this.details = h("div.details")
    const onchange = ({target}) => (this.select(target.value ? [target.value] : []), target.blur())
    this.picker = h("select", {"aria-label": "Unit", onchange})
    this.close = iconButton("Clear the selection", CLOSE_ICON, () => this.select([]))
    const top = h("div.top", {}, this.heading, this.picker, this.close)
    const inspector = h("aside.inspector.card", {"aria-label": "Inspector"}, top, this.details, this.moments.el)
    this.legend.hidden = inspector.hidden = !this.model.has_panels
    const stage = h("div.stage.card", {}, this.pointable(plot), tools, this.tip, this.status)
    this.el = Object.assign(h("div.map", {}, this.legend, stage, inspector), {page: this})
  }

  pointable(plot) {
    let down
    const el = h("div.plot", {}, plot)
    const listen = (name, handle) => el.addEventListener(name, handle, {capture: true})
    const under = (event) => {
      const {scene, camera, shared} = this
      if (!scene.tables || !camera.view) return []
      const found = thingsAt(camera.pointer(event), scene, camera, shared.off)
      const isOff = ({state}) => shared.off.has(this.model.key.links[state].state)
      return found.filter(({kind, thing}) => kind !== "link" || !isOff(thing))
    }
    listen("pointerdown", (event) => (down = event))
    listen("pointerleave", () => (this.tip.hidden = true))
    listen("pointermove", (event) => {
      const [found] = event.buttons ? [] : under(event), {left, top, width} = el.getBoundingClientRect()
      const x = event.clientX - left, y = event.clientY - top
      this.tip.hidden = !found
      this.tip.textContent = found ? this.words(found) : ""
      this.tip.style.cssText = `top: ${y + 16}px; ${x < width / 2 ? `left: ${x}` : `right: ${width - x}`}px`
    })
    listen("pointerup", (event) => {
      if (!down || Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) > 4) return
      if (event.defaultPrevented) return // An editor has taken the click.
      const found = under(event), of = (wanted) => found.filter(({kind}) => kind === wanted)
      const names = of("unit").map(({thing}) => thing.name), link = of("link")[0]?.thing
      // Another click reaches the next of several units in one place.
      const next = names[(names.indexOf(this.shared.selection[0]) + 1) % names.length]
      const ends = link ? [link.sender, link.receiver].map((unit) => this.scene.units[unit].name) : []
      this.select(next === undefined ? ends : [next])
    })
    return el
  }

  words({kind, thing}) {
    const {key} = this.model, {units, time_s} = this.scene
    if (kind === "unit") return `${thing.name}: a ${thing.type} of ${thing.side}${thing.active ? "" : ", off"}`
    if (kind === "fix") {
      const when = clock(Math.min(thing.heard_until_s, time_s))
      return `${thing.name}: a ${key.types[thing.type]} on ${figure(thing.frequency_mhz)} MHz, confirmed here at ${when}`
    }
    const way = `${units[thing.sender].name} → ${units[thing.receiver].name}`
    return kind === "hop" ? `Message ${thing.message}, ${way}` : `${way}: ${key.links[thing.state].label}`
  }

  draw(time_s) {
    const {feed, scene, shared, layers, playhead} = this, index = feed.windowIndex(time_s)
    const tables = feed.peek(`window:${index}`)
    if (tables) scene.moveTo(time_s, tables)
    else scene.forget()
    if (tables && playhead.playing && index + 1 in feed.run.starts_s) feed.peek(`window:${index + 1}`)
    if (layers.isStale("tip", time_s)) this.tip.hidden = true
    this.status.hidden = Boolean(tables) && !feed.problem
    this.status.textContent = feed.problem || "Loading…"
    if (!scene.units.length) return
    this.camera.apply(() => (this.bounds ??= this.unitBounds()))
    const named = shared.selection.map((name) => scene.units.find((unit) => unit.name === name))
    const chosen = named.includes(undefined) ? [] : named.sort((a, b) => a.unit - b.unit)
    const wantsSight = chosen.length === 1 && !shared.off.has("sight")
    const sight = wantsSight ? feed.peek(`sight:${antennaOf(chosen[0])}`) : null
    layers.draw(scene, chosen, shared.off, this.camera, sight)
    if (this.model.has_panels) this.drawPanels(chosen, sight)
    if (tables) this.el.dataset.time = time_s
  }

  // A side is shown as far as its sensors confirm, since its contacts may turn up anywhere there.
  unitBounds() {
    const {units, tables, run} = this.scene
    const now = {x_km: units.map(({x_km}) => x_km), y_km: units.map(({y_km}) => y_km)}
    const sensors = units.filter(({type}) => type === "sensor" && run.is_side)
    const room_km = Math.max(0, ...sensors.map(({inner_km}) => inner_km))
    return [0, 1].map((share) => boundsOf(tables?.units ?? now, run.size_km, room_km, share))
  }

  drawPanels([a, b], sight) {
    const {scene, layers, playhead, select, toggle, model: {key, run}, shared: {off}} = this
    if (layers.isStale("legend", run)) {
      this.legend.replaceChildren(...legend(key, run, off, toggle))
    }
    if (layers.isStale("switches", off)) {
      for (const box of this.legend.querySelectorAll("input")) box.checked = !off.has(box.name)
    }
    const profile = b && this.feed.peek(profileKey(a, b)), context = {key, off, toggle, select}
    // Only what the panel tells may rebuild it, or a click would land on a button that has gone.
    const links = scene.links.filter(({sender}) => sender === a?.unit || sender === b?.unit)
    const told = JSON.stringify([a?.name, b?.name, links.map(({receiver, state}) => [receiver, state])])
    if (layers.isStale("inspector", told, off, profile, sight === null)) {
      this.heading.textContent = b ? `${a.name} and ${b.name}` : (a?.name ?? "Moments")
      this.picker.value = ""
      this.picker.hidden = this.moments.el.hidden = Boolean(a)
      this.close.hidden = this.details.hidden = !a
      const parts = b ? linkPanel(a, b, scene, context, profile) : a ? unitPanel(a, scene, context, sight) : []
      this.details.replaceChildren(...parts.filter(Boolean))
      layers.inputs.facts = null
    }
    const now = a && !b && [unitFacts(a, scene, key), a.inner_km, a.outer_km]
    if (now && layers.isStale("facts", JSON.stringify(now))) {
      this.details.querySelector("dl").replaceWith(facts(now[0]))
      this.details.querySelector(".rings").replaceChildren(...rings(a))
    }
    if (!a) this.moments.draw(playhead)
  }
}
