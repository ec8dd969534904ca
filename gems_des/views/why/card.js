// A card of markup from Python, which tells Python what was chosen on it.

const LEAST_PAUSE_MS = 300

// Sends the playhead's time, but never while Python is still busy with the last.
function reportPlayhead(model, view) {
  let sent_s, isBusy = false
  const report = () => {
    if (isBusy || playhead.time_s === sent_s) return
    isBusy = true
    sent_s = playhead.time_s
    model.send_msg({name: "time", value: String(sent_s)})
  }
  const playhead = follow(view, report)
  model.on("msg:custom", ({done}) => {
    if (done !== "time") return
    setTimeout(() => {
      isBusy = false
      if (view.el.checkVisibility()) report()
    }, LEAST_PAUSE_MS)
  })
}

export function render({model, view}) {
  const root = h("div.card")
  const tell = ({name, value}) => {
    root.setAttribute("aria-busy", true)
    model.send_msg({name, value})
  }
  root.addEventListener("change", ({target}) => tell(target))
  root.addEventListener("click", ({target}) => {
    const button = target.closest("button") ?? target.closest("tr")?.querySelector("button.row")
    if (button) tell(button)
  })
  const fill = () => {
    const focused = root.getRootNode().activeElement
    root.innerHTML = model.markup
    const isSame = ({name, value}) => name === focused?.name && value === focused.value
    Array.from(root.querySelectorAll("[name]")).find(isSame)?.focus()
  }
  model.on("markup", fill)
  model.on("msg:custom", ({file, done}) => {
    if (file) saveFile(file)
    if (done && done !== "time") root.removeAttribute("aria-busy")
  })
  // A card takes its room after the plots beside it were measured, and Bokeh does not notice.
  new ResizeObserver(() => {
    for (const plot of Bokeh.index.query((found) => found.request_repaint)) {
      if (plot.el.checkVisibility()) plot.compute_layout()
    }
  }).observe(root)
  if (model.follows) reportPlayhead(model, view)
  fill()
  return root
}
