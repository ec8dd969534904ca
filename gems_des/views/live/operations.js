// Mission Operations: lists of things with their switches, a form for the chosen one, and a log.

const GROUND_KINDS = ["transceiver", "jammer", "sensor", "group"]

// Rows are kept and updated, since a click must not land on a row that has just been replaced.
class Roster {
  rows = new Map()

  // With `blank`, no thing need be chosen, and that form shows instead.
  constructor(kinds, forms, order, {onchoose, blank} = {}) {
    Object.assign(this, {kinds, forms, order, onchoose, blank})
    this.list = h("div.list")
    this.desk = h("div.desk")
    this.el = h("div.roster", {}, this.list, this.desk)
  }

  row({name, kind, marker, switch: field}) {
    const icon = h(`i.${marker}`), summary = h("span.muted")
    const onclick = () => {
      this.choose(this.blank && name === this.chosen ? undefined : name)
      this.onchoose?.(kind === "group" ? [] : [name])
    }
    const pick = h("button.pick", {onclick, "aria-label": name}, icon, h("b", {title: name}, name), summary)
    const label = `${name} ${field === "emdar" ? "EMDAR" : "on"}`
    const flip = h("input", {type: "checkbox", role: "switch", "aria-label": label, title: label})
    // It moves when the exercise says so, and so never shows a change that was refused.
    flip.onclick = (event) => {
      event.preventDefault()
      this.order({change: name, values: {[field]: flip.checked}})
    }
    const el = h("div.row", {}, pick, field === "emdar" && h("small.muted", {}, "EMDAR"), flip)
    return {el, icon, summary, flip}
  }

  show(all) {
    const things = (this.things = all.filter(({kind}) => this.kinds.includes(kind)))
    if (this.names !== (this.names = JSON.stringify(things.map(({name}) => name)))) {
      this.rows = new Map(things.map((thing) => [thing.name, this.row(thing)]))
      this.list.replaceChildren(...[...this.rows.values()].map(({el}) => el))
      if (!things.length) this.list.append(h("p.muted", {}, "None yet. To a student, one looks like any other blip."))
      const fallback = this.blank ? undefined : things[0]?.name
      this.choose(this.rows.has(this.chosen) ? this.chosen : fallback)
    }
    for (const thing of things) {
      const {icon, summary, flip} = this.rows.get(thing.name), isOn = thing.values[thing.switch]
      icon.style.background = thing.colour ?? "var(--muted)"
      summary.textContent = thing.summary
      Object.assign(flip, {checked: isOn === true, indeterminate: isOn === null})
      if (thing.name === this.chosen) this.editor.show(thing)
    }
  }

  choose(name) {
    const thing = this.things.find((thing) => thing.name === name)
    for (const [key, {el}] of this.rows) el.classList.toggle("chosen", key === name)
    if (name !== this.chosen || !this.desk.firstChild) {
      this.editor = thing && editor(thing, this.forms, this.order)
      this.editor?.show(thing)
      const back = h("button.back", {onclick: () => this.choose()}, "New detection…")
      this.desk.replaceChildren(...(thing ? [this.editor.el, this.blank && back] : [this.blank]).filter(Boolean))
    }
    this.chosen = name
    this.rows.get(name)?.el.scrollIntoView({block: "nearest"})
  }
}

// Returns `order(action)`, which resolves to whether it was carried out.
function ordering(model, alert) {
  const ask = asker(model)
  return async (action) => {
    const {problem} = await ask(action)
    alert.hidden = !problem
    alert.textContent = problem && `Not done: ${problem}`
    return !problem
  }
}

function noteBox(order) {
  const input = h("input", {type: "text", maxlength: 500, "aria-label": "Note", placeholder: "A note for the debrief"})
  const onsubmit = async (event) => {
    event.preventDefault()
    if (input.value.trim() && (await order({note: input.value}))) (input.value = ""), input.blur()
  }
  return h("form.note", {onsubmit}, input, h("button", {type: "submit"}, "Note"))
}

function tabbed(panes, onturn) {
  const turn = (chosen) => {
    panes.forEach(([name, el], index) => {
      el.hidden = name !== chosen
      buttons[index].ariaPressed = String(name === chosen)
    })
    onturn()
  }
  const buttons = panes.map(([name]) => h("button", {onclick: () => turn(name)}, name))
  turn(panes[0]?.[0])
  return {turn, el: h("div.work", {}, h("div.segments", {}, buttons), panes.map(([, el]) => el))}
}

function endingOf({saved, problem}) {
  const kept = saved
    ? [h("p", {}, "Its replay is saved as ", h("b", {}, saved)), h("p.muted", {}, "Press Debrief to go through it with the class.")]
    : [h("p", {}, "Nothing was saved.")]
  return [h("h2", {}, "The exercise has ended"), ...(problem ? [h("p.alert", {}, problem)] : []), ...kept]
}

export function render({model, view}) {
  const {things, forms} = model, has = (...kinds) => things.some(({kind}) => kinds.includes(kind))
  const alert = h("p.alert", {role: "alert", hidden: ""}), order = ordering(model, alert)
  let selected
  // A unit is chosen on the map or in the list, and then shows in both.
  const playhead = follow(view, () => {
    const selection = playhead.memory.map?.selection
    if (selection === selected || (selected = selection)?.length !== 1) return
    tabs.turn("Units")
    units.choose(selection[0])
  })
  const onchoose = (names) => {
    if (playhead.memory.map) playhead.memory.map.selection = selected = names
    playhead.show(playhead.time_s)
  }
  const units = new Roster(GROUND_KINDS, forms, order, {onchoose})
  const vessels = new Roster(["vessel"], forms, order)
  const detections = new Roster(["injection"], forms, order, {blank: detectionForm(things, forms, order)})
  const panes = [
    has(...GROUND_KINDS) && ["Units", units.el],
    has("transceiver") && ["Message", h("div.desk", {}, messageForm(things, forms, order))],
    has("vessel") && ["Vessels", vessels.el],
    has("vessel") && ["Detections", detections.el],
  ]
  const tabs = tabbed(panes.filter(Boolean), () => (alert.hidden = true))
  const log = h("div.log", {role: "log"}), ending = h("div.ending"), note = noteBox(order)
  const showThings = () => [units, vessels, detections].forEach((roster) => roster.show(model.things))
  const showLog = () => {
    const entry = ([time_s, words]) => h("div", {}, h("time.muted", {}, clock(time_s)), h("span", {}, words))
    const hint = h("p.muted", {}, "What you do is listed here, and kept in the replay. Space starts and pauses.")
    log.replaceChildren(...(model.log.length ? model.log.map(entry) : [hint]))
  }
  const showEnding = () => {
    ending.hidden = !model.ending
    tabs.el.hidden = note.hidden = !ending.hidden
    if (model.ending) (alert.hidden = true), ending.replaceChildren(...endingOf(model.ending))
  }
  for (const [name, show] of Object.entries({things: showThings, log: showLog, ending: showEnding})) {
    model.on(name, show)
    show()
  }
  const parts = [h("h2", {}, "Mission Operations"), tabs.el, ending, alert, log, note]
  return h("div.station.card", {role: "region", "aria-label": "Mission Operations"}, parts)
}
