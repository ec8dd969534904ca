// The inspector's controls. Each has `show(value)`, which leaves alone one that is in use.

const SLIDER_STEPS = 1000

function row(label, ...content) {
  return h("div.field", {}, h("span.muted", {}, label), ...content)
}

// The server reads the text, so `2.4 GHz` and `1:30` work as they do in a file.
function textBox(label, commit, attributes = {}) {
  const onchange = () => ((box.isDirty = false), commit(box.value.trim()))
  const onkeydown = ({key}) => {
    if (key === "Escape") box.value = box.shown
    if (["Enter", "Escape"].includes(key)) box.blur()
  }
  const box = h("input", {type: "text", "aria-label": label, spellcheck: false, onchange, onkeydown, ...attributes})
  box.addEventListener("input", () => (box.isDirty = true))
  box.addEventListener("blur", () => (box.isDirty = false))
  box.show = (text) => {
    box.shown = text ?? ""
    if (!box.isDirty && box.value !== box.shown) box.value = box.shown
  }
  return box
}

// A slider beside a box. `span` is null where a mission locks it.
function dial(label, unit, span, {preview, commit, isLog = false}) {
  const [low, high] = span ?? [0, 0], isFixed = low === high, scale = isLog ? Math.log : Number
  const valueOf = () => {
    const at = scale(low) + ((scale(high) - scale(low)) * slider.value) / SLIDER_STEPS
    return clamp(isLog ? Number(Math.exp(at).toPrecision(Math.exp(at) < 100 ? 2 : 3)) : Number(at.toFixed(1)), low, high)
  }
  const oninput = () => ((slider.isHeld = true), box.show(String(valueOf())), preview(valueOf()))
  const onchange = () => ((slider.isHeld = false), commit(valueOf()))
  const step = isLog ? 5 : Math.max(1, Math.round(SLIDER_STEPS / (10 * (high - low))))
  const range = {type: "range", min: 0, max: SLIDER_STEPS, step: isFixed ? 1 : step, title: `${low} to ${high} ${unit}`}
  const slider = h("input", {...range, "aria-label": `${label} slider`, oninput, onchange})
  // A slider that is let go where it began reports no change, yet its preview must end.
  slider.addEventListener("pointerup", () => setTimeout(() => slider.isHeld && onchange()))
  const box = textBox(label, commit, {disabled: isFixed ? "" : null})
  const el = row(label, isFixed ? h("span.locked.muted", {}, "Fixed") : slider, box, h("span.unit.muted", {}, unit))
  el.show = (value) => {
    if (slider.isHeld) return
    box.show(figure(value, 3))
    if (!isFixed) slider.value = (SLIDER_STEPS * (scale(value) - scale(low))) / (scale(high) - scale(low))
  }
  return el
}

// `choices` are [value, words]; only the `allowed` values can be pressed.
function choice(label, choices, commit, allowed = choices.map(([value]) => value)) {
  const button = ([value, words]) => h("button", {onclick: () => commit(value)}, words)
  const buttons = choices.map(button), el = row(label, h("div.kit", {role: "group", "aria-label": label}, buttons))
  el.show = (now) => choices.forEach(([value], index) => {
    buttons[index].setAttribute("aria-pressed", value === now)
    buttons[index].disabled = value !== now && !allowed.includes(value)
  })
  return el
}

// Controls, each with the function that reads its value from the thing on show.
class Form {
  parts = []

  add(control, read) {
    this.parts.push([control, read])
    return control
  }

  show(thing) {
    for (const [control, read] of this.parts) control.show(read(thing))
  }
}
