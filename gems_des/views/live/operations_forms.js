// The forms of Mission Operations. What the instructor is typing is never overwritten by news.

class Field {
  isEdited = false

  constructor(key, {label, options, slider, hint}, onedit = () => {}) {
    const [min, max, step] = slider ?? []
    const attributes = {"aria-label": label, oninput: () => (this.edit(true), onedit())}
    const typed = slider ? {type: "range", min, max, step} : {type: "text", placeholder: hint}
    this.key = key
    this.input = options ? h("select", attributes) : h("input", {...attributes, ...typed})
    this.readout = slider && h("b")
    this.el = h("label.field", {}, h("span", {}, h("span", {title: label}, label), this.readout), this.input)
    if (options) this.offer(options)
  }

  // `options` are [value, words]. The choice stays if it is still among them.
  offer(options) {
    if (this.offered === (this.offered = JSON.stringify(options))) return
    const value = this.input.selectedOptions[0]?.value
    this.input.replaceChildren(...options.map(([value, words]) => h("option", {value}, words)))
    if (options.some(([offered]) => offered === value)) this.input.value = value
  }

  edit(isEdited) {
    this.el.classList.toggle("edited", (this.isEdited = isEdited))
    if (this.readout) this.readout.textContent = this.input.value
  }

  // Null stands for a group whose members differ.
  show(value) {
    if (this.isEdited || (this.input.matches(":focus") && this.input.type === "text")) return
    if (this.input.value !== String(value ?? "")) this.input.value = value ?? ""
    if (this.readout) this.readout.textContent = value ?? "mixed"
    else if (value === null) this.input.placeholder = "mixed"
  }
}

const valuesOf = (fields) => Object.fromEntries(fields.map(({key, input}) => [key, input.value.trim()]))
const named = (things) => things.map(({name}) => [name, name])

function form(label, title, fields, buttons, submit) {
  const onsubmit = (event) => {
    event.preventDefault()
    el.getRootNode().activeElement?.blur() // So that Space pauses again.
    submit()
  }
  const grid = h("div.fields", {}, fields.map(({el}) => el), h("div.buttons", {}, buttons))
  const el = h("form", {onsubmit, "aria-label": label}, title && h("h3", {}, title), grid)
  return el
}

// Sends only the fields that were edited, all as one change.
function editor(thing, forms, order) {
  const apply = h("button.primary", {type: "submit", disabled: ""}, "Apply")
  const field = (key) => {
    const system = key.match(/^systems\.(.*)\.output$/s)?.[1]
    const look = system ? {...forms.output, label: `${system} ${forms.output.label}`} : forms[key]
    return new Field(key, look, () => (apply.disabled = false))
  }
  const fields = Object.keys(thing.values).filter((key) => key !== thing.switch).map(field)
  const submit = async () => {
    const edited = fields.filter(({isEdited}) => isEdited)
    if (!edited.length || !(await order({change: thing.name, values: valuesOf(edited)}))) return
    for (const field of edited) field.edit(false)
    apply.disabled = true
  }
  const onclick = () => order({remove: thing.name})
  const remove = thing.kind === "injection" && h("button", {type: "button", onclick}, "Remove")
  const about = thing.kind === "injection" ? "detection" : [thing.side, thing.kind].filter(Boolean).join(" ")
  const title = [h("b", {}, thing.name), about]
  const el = form("Settings", title, fields, [remove, apply], submit)
  return {el, show: ({values}) => fields.forEach((field) => field.show(values[field.key]))}
}

function messageForm(things, forms, order) {
  const radios = things.filter(({kind}) => kind === "transceiver")
  const offerOthers = () => {
    const {name, side} = radios.find(({name}) => name === from.input.value)
    const others = radios.filter((radio) => radio.side === side && radio.name !== name)
    to.offer([...named(others), ["", "Everyone, by flood"]])
  }
  const from = new Field("from", {label: "From", options: named(radios)}, offerOthers)
  const to = new Field("to", {label: "To", options: []})
  const fields = [from, to, ...["route", "priority", "ttl"].map((key) => new Field(key, forms[key]))]
  fields[3].show(0)
  offerOthers()
  const send = h("button.primary", {type: "submit"}, "Send")
  return form("Message", null, fields, [send], () => order({send: valuesOf(fields)}))
}

function detectionForm(things, forms, order) {
  const vessels = things.filter(({kind}) => kind === "vessel")
  const observersFirst = vessels.toSorted((a, b) => b.values.emdar - a.values.emdar)
  const start = {array: "forward", band: "ir", range: 2500, level: 3}
  const fields = Object.keys(start).map((key) => new Field(key, forms[key]))
  for (const field of fields) field.show(start[field.key])
  fields.unshift(new Field("vessel", {label: "Shown to", options: named(observersFirst)}))
  const add = h("button.primary", {type: "submit"}, "Add")
  const title = [h("b", {}, "New detection")]
  return form("New detection", title, fields, [add], () => order({inject: valuesOf(fields)}))
}
