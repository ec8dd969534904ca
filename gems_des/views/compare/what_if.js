// The form that says what to change at the playhead.

const WORDS = {
  bandwidth: ["narrow", "medium", "wide"],
  emission: ["transmitting", "continuous"],
  route: ["fastest", "fewest_hops", "quietest", "flood"],
  delay: ["inverse", "linear"],
}

function changeRow(things, fieldsOf, onremove) {
  const option = (value) => h("option", {value}, value)
  const groups = things.map(([label, names]) => h("optgroup", {label}, names.map(option)))
  const thing = h("select", {"aria-label": "What", onchange: () => refresh(true)}, groups)
  const field = h("select", {"aria-label": "Setting", onchange: () => offer()})
  const [was, slot] = [h("span.muted.was"), h("span.slot")]
  let [values, isChosen] = [new Map(), false]

  const showOld = () => (was.textContent = was.title = values.get(field.value) ?? "none")
  function offer() {
    const old = values.get(field.value)
    const words = WORDS[field.value] ?? (["true", "false"].includes(old) && ["true", "false"])
    const attributes = {"aria-label": "New value", oninput: () => (isChosen = true)}
    const input = words
      ? h("select", attributes, words.map(option))
      : h("input", {...attributes, type: "text", required: "", placeholder: "new value"})
    if (words) input.value = words.find((word) => word !== old)
    isChosen = false
    slot.replaceChildren(input)
    showOld()
  }

  async function refresh(isNewThing) {
    const name = thing.value
    const {fields = []} = await fieldsOf(name)
    if (name !== thing.value) return
    const old = values.get(field.value)
    values = new Map(fields)
    if (isNewThing) field.replaceChildren(...[...values.keys()].map(option))
    // What the user has typed stays, wherever the playhead goes.
    isNewThing || (!isChosen && old !== values.get(field.value)) ? offer() : showOld()
  }

  const remove = h("button.icon", {type: "button", "aria-label": "Remove", onclick: onremove}, "✕")
  const el = h("div.change", {}, thing, field, h("div.value", {}, was, "→", slot, remove))
  refresh(true)
  return {el, refresh, read: () => [`${thing.value}.${field.value}`, slot.firstChild?.value ?? ""]}
}

export function render({model, view}) {
  const [ask, rows] = [asker(model), new Set()]
  const [when, list, status] = [h("b"), h("div.changes"), h("p", {role: "status"})]
  const playhead = follow(view, (time_s) => (when.textContent = clock(time_s, 2)))
  const say = (text, isProblem) => Object.assign(status, {textContent: text, className: isProblem ? "problem" : "muted"})
  const fieldsOf = (thing) => ask({thing, time_s: playhead.time_s})
  const add = () => {
    const row = changeRow(model.things, fieldsOf, () => (rows.delete(row), row.el.remove()))
    rows.add(row)
    list.append(row.el)
  }
  const refresh = () => view.el.checkVisibility() && rows.forEach((row) => row.refresh())
  playhead.addEventListener("cue", refresh)
  new IntersectionObserver(refresh).observe(view.el)

  async function onsubmit(event) {
    event.preventDefault()
    playhead.pauseAt(playhead.time_s)
    go.disabled = true
    say("Running the fork…")
    const {time_s} = playhead
    const {problem} = await ask({time_s, changes: [...rows].map((row) => row.read())})
    go.disabled = false
    save.hidden &&= Boolean(problem)
    say(problem ?? `Forked at ${clock(time_s, 2)}. Press play to watch both.`, problem)
  }
  async function onsave() {
    const {problem, saved} = await ask({save: true})
    say(problem ?? `Saved as ${saved}`, problem)
  }

  const go = h("button.primary", {type: "submit"}, "Fork")
  const save = h("button", {type: "button", hidden: "", onclick: onsave, title: "Keep the fork as a replay file"}, "Save")
  const more = h("button", {type: "button", onclick: add}, "Add a change")
  // Until some change has gone to Python, Bokeh sends a late model back whole, and warns of it.
  model.is_drawn = true
  setTimeout(add)
  const title = h("h2", {}, "What if, from ", when, " on")
  return h("form", {onsubmit}, title, list, h("div.buttons", {}, go, more, save), status)
}
