// The frame of the application: title, tabs, viewpoint switch and theme, around a page.

const THEME_ICON = "M12 2a10 10 0 100 20 10 10 0 000-20zM12 4v16a8 8 0 010-16z"
const MOST_BUTTONS = 4
const PLOT_COLOURS = {
  card: ["background-fill", "border-fill"],
  line: ["outline-line", "grid-line", "axis-line", "major-tick-line", "minor-tick-line"],
  muted: ["major-label-text", "axis-label-text"],
  ink: ["text", "title-text", "label-text", "bar-line"],
}
const PANEL_COLOURS = {
  card: ["background"],
  well: ["surface"],
  line: ["secondary"],
  ink: ["background-text", "surface-text", "secondary-text"],
  accent: ["primary"],
  "on-accent": ["primary-text"],
}

function applyTheme(name, themes) {
  const {style, dataset} = document.documentElement
  dataset.theme = style.colorScheme = name
  for (const [role, colour] of Object.entries(themes[name])) {
    style.setProperty(`--${role}`, colour)
    for (const part of PLOT_COLOURS[role] ?? []) style.setProperty(`--bk-${part}-color`, colour)
    for (const part of PANEL_COLOURS[role] ?? []) style.setProperty(`--design-${part}-color`, colour)
  }
  style.setProperty("--font", "system-ui, 'Segoe UI', Roboto, Helvetica, Arial, sans-serif")
  Object.assign(document.body.style, {margin: 0, background: "var(--page)", color: "var(--ink)"})
}

function themeButton(model, view) {
  // The choice outlasts a move to another address, such as from the sandbox to its replay.
  const memory = location.protocol.startsWith("http") ? sessionStorage : {}
  let isDark = memory.theme ? memory.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches
  applyTheme(isDark ? "dark" : "light", model.themes)
  return iconButton("Light or dark", THEME_ICON, () => {
    isDark = !isDark
    memory.theme = isDark ? "dark" : "light"
    applyTheme(isDark ? "dark" : "light", model.themes)
    // A canvas keeps its colours until it is painted again.
    for (const part of view.model.document.all_models) {
      if (["Figure", "Plot", "Legend", "Title"].includes(part.type)) part.change.emit()
    }
    for (const plot of Bokeh.index.query((found) => found.request_repaint)) plot.request_repaint()
    playheadOf(view).show(playheadOf(view).time_s)
  })
}

function viewpointSwitch(model) {
  const {viewpoints} = model
  if (viewpoints.length > MOST_BUTTONS) {
    const options = viewpoints.map(({key, label}) => h("option", {value: key}, label))
    const onchange = ({target}) => (model.viewpoint = target.value)
    const select = h("select", {"aria-label": "Viewpoint", onchange}, options)
    return Object.assign(select, {value: model.viewpoint})
  }
  const button = ({key, label, colour}) => {
    const attributes = {"aria-pressed": key === model.viewpoint, onclick: () => (model.viewpoint = key)}
    return h("button", attributes, colour && h("i", {style: `background: ${colour}`}), label)
  }
  return h("div.segments", {role: "group", "aria-label": "Viewpoint"}, viewpoints.map(button))
}

export function render({model, view}) {
  const nav = h("nav", {role: "tablist"}), seat = h("div.seat"), about = h("span.muted")
  const heading = h("h1"), main = h("main"), footer = h("footer", {}, model.get_child("transport"))
  const title = h("div.title", {}, heading, about)
  const header = h("header", {}, title, nav, seat, themeButton(model, view))
  const slots = model.get_child("slots").map((el) => ({el, frame: h("section", {hidden: ""})}))
  main.append(...slots.map(({frame}) => frame))
  model.slots.forEach((slot, index) => {
    const mark = () => slots[index].frame.classList.toggle("is-awaited", slot.type.endsWith("Column") && !slot.children.length)
    slot.change.connect(mark)
    mark()
  })

  const show = () => {
    const viewpoint = model.viewpoints.find(({key}) => key === model.viewpoint)
    const current = viewpoint.tabs.find(({name}) => name === model.page) ?? viewpoint.tabs[0]
    const tab = ({name}) => {
      const onclick = () => (model.page = name)
      return h("button", {role: "tab", "aria-selected": name === current.name, onclick}, name)
    }
    const link = ({name, href}) => h("button", {role: "link", onclick: () => location.assign(href)}, name)
    nav.replaceChildren(...model.links.map(link), ...viewpoint.tabs.map(tab))
    seat.replaceChildren(h("span.muted", {}, "View as"), viewpointSwitch(model))
    heading.textContent = model.title
    about.textContent = about.title = viewpoint.about
    header.style.borderColor = viewpoint.colour ?? ""
    footer.hidden = !current.plays
    view.model.data.transport.data.viewpoint = viewpoint.key
    slots.forEach(({frame}, index) => (frame.hidden = index !== current.slot))
    // A page is drawn when it is first turned to.
    const {el, frame} = slots[current.slot]
    if (!el.parentNode) frame.append(el)
    if (main.isConnected) view.render_children()
  }
  model.on(["viewpoint", "page", "links", "title", "viewpoints"], show)
  show()
  const aside = model.aside && h("aside", {}, model.get_child("aside"))
  return h("div.frame", {}, header, h("div.middle", {}, main, aside), footer)
}
