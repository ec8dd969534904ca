// Two panes on one playhead, and beside them what differs.

const LETTERS = ["A", "B"]

const badge = (place) => h(`b.badge.${LETTERS[place].toLowerCase()}`, {}, LETTERS[place])

function figure(value) {
  if (value == null) return "–"
  if (Math.abs(value) >= 1000) return whole(value)
  if (value && Math.abs(value) < 0.001) return value.toExponential(1)
  return `${Number(value.toPrecision(Math.abs(value) < 0.1 ? 2 : 3))}`
}

function partingOf(title, {time_s, events}, playhead) {
  const go = h("button", {onclick: () => playhead.pauseAt(time_s), title: "Go there"}, clock(time_s, 2))
  const lines = events.flatMap((own, place) => own.map((text) => h("li", {}, badge(place), text)))
  return [h("header", {}, h("h3", {}, title), go), h("ul", {}, lines)]
}

function story({parting, effect, shared_s}, playhead) {
  if (!parting) {
    const same = `Every event is the same, up to ${clock(shared_s)}.`
    return h("section.story", {}, h("h3", {}, "The runs never part"), h("p", {}, same))
  }
  const idle = "Nothing comes of it: links, messages and detections stay the same."
  return h(
    "section.story",
    {},
    partingOf("The runs part at", parting, playhead),
    !effect && h("p.muted", {}, idle),
    effect?.time_s > parting.time_s && partingOf("The first effect is at", effect, playhead),
  )
}

function listing(title, rows, count, extra) {
  const head = [h("h3", {}, title), badge(0), badge(1), ...extra].map((cell) => h("th", {}, cell))
  const more = count && h("p.muted", {}, `… and ${count} more, which gems compare lists.`)
  const table = h("table", {}, h("thead", {}, h("tr", {}, head)), h("tbody", {}, rows))
  return h("section", {}, table, more || null)
}

// Under a heading for each flow or sensor, so that the names fit.
function metricTable(title, metrics, count) {
  const groups = Map.groupBy(metrics, ([name]) => name.slice(0, name.lastIndexOf(".")))
  const row = ([name, a, b, change]) =>
    h(
      "tr",
      {"data-metric": name},
      h("td", {title: name}, name.slice(name.lastIndexOf(".") + 1)),
      [a, b].map((value) => h("td", {title: value}, figure(value))),
      h("td.change", {title: change}, (change > 0 ? "+" : "") + figure(change)),
    )
  const rows = [...groups].flatMap(([subject, own]) => [
    h("tr.subject", {}, h("td", {colspan: 4}, subject)),
    ...own.map(row),
  ])
  return listing(title, rows, count - metrics.length, ["B − A"])
}

function findingsOf(findings, playhead) {
  const {settings, changed, equal, counts} = findings
  const setting = (cells) => h("tr.setting", {}, cells.map((text) => h("td", {title: text}, text ?? "–")))
  const same = h("summary", {}, `${counts[2]} metrics are the same in both`)
  return [
    story(findings, playhead),
    counts[0] && listing("Settings", settings.map(setting), counts[0] - settings.length, []),
    counts[1] && metricTable("At the end", changed, counts[1]),
    counts[2] && h("details", {}, same, metricTable("The same", equal, counts[2])),
  ].filter(Boolean)
}

export function render({model, view}) {
  const [headers, states] = [[h("header"), h("header")], [h("span.muted"), h("span.muted")]]
  const [found, tabs] = [h("div.found"), h("nav", {"aria-label": "Page"})]
  const showStates = (time_s) => {
    const {parting} = model.findings
    const isAlike = parting !== undefined && time_s < (parting?.time_s ?? Infinity) - INSTANT_S
    model.headings.forEach(({end_s}, place) => {
      const alike = place && isAlike && !model.findings.counts[0] ? "The same as A so far" : ""
      states[place].textContent = time_s > end_s + INSTANT_S ? `Ended at ${clock(end_s)}` : alike
    })
  }
  const playhead = follow(view, showStates)
  const toggleLegend = () => {
    const isOn = (legend.ariaPressed = String(legend.ariaPressed !== "true")) === "true"
    headers[0].parentNode.style.setProperty("--legend", isOn ? "flex" : "none")
  }
  const legend = h("button", {"aria-pressed": "false", onclick: toggleLegend}, "Legend")
  const show = () => {
    headers.forEach((header, place) => {
      const name = model.headings[place]?.name ?? ""
      header.replaceChildren(badge(place), h("h2", {title: name}, name), states[place])
    })
    headers[1].parentNode.classList.toggle("is-waiting", model.headings.length < 2)
    if (model.page === "Map") headers[0].append(legend)
    const tab = (name) =>
      h("button", {"aria-pressed": name === model.page, onclick: () => (model.page = name)}, name)
    tabs.replaceChildren(...model.pages.map(tab))
    tabs.hidden = model.pages.length < 2
    found.replaceChildren(...(model.findings.counts ? findingsOf(model.findings, playhead) : []))
    showStates(playhead.time_s)
  }
  const pane = (child, place) => {
    const attributes = {"aria-label": `Run ${LETTERS[place]}`}
    return h("section.pane", attributes, headers[place], h("div.inside", {}, child))
  }
  const aside = h("aside.card", {}, tabs, model.form && model.get_child("form"), found)
  const el = h("div.pair", {}, model.get_child("panes").map(pane), aside)
  model.on(["headings", "findings", "pages", "page"], show)
  show()
  return el
}
