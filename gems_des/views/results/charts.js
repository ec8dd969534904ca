// A card that holds a Bokeh figure, and refills it with a chart worked out in Python.

const HATCH_ANGLES = {"/": [135], "\\": [45], x: [45, 135], "+": [0, 90], "-": [0], "|": [90]}
const MARKER_SIGNS = {circle: "●", x: "✕", diamond: "◆", square: "■", triangle: "▲"}

function swatch({kind, colour, pattern, size, alpha}) {
  const el = h(`span.swatch.${kind}`, {}, kind === "dots" ? MARKER_SIGNS[pattern] : null)
  el.style.color = colour
  if (kind === "boxes") {
    const stripes = (HATCH_ANGLES[pattern] ?? []).map(
      (angle) => `repeating-linear-gradient(${angle}deg, #fff9 0 1px, #0000 1px 5px)`,
    )
    if (pattern === ".") stripes.push("radial-gradient(#fffb 1px, #0000 1.5px) 0 0 / 5px 5px")
    el.style.background = [...stripes, colour].join(",")
    el.style.opacity = Math.max(alpha, 0.5)
  } else if (kind !== "dots") {
    el.style.borderTop = `${Math.ceil(size)}px ${pattern || "solid"}`
  }
  return el
}

// Python's messages put `code` in backticks.
function withCode(text) {
  return text.split("`").map((part, place) => (place % 2 ? h("code", {}, part) : part))
}

// `figure` and `child` are absent if the run has nothing for this kind of chart.
function chartCard(name, figure, child, openMessage) {
  const title = h("h2", {}, name)
  const legend = h("div.legend")
  const empty = h("p.empty", {role: "status"})
  const plot = h("div.plot", {}, child)
  const reset = h("button", {hidden: "", onclick: () => fit()}, "Reset zoom")
  const header = h("header", {}, title, reset)
  const el = h("section.card.chart", {"data-chart": name}, header, legend, plot, empty)
  let [marks, spans] = [[], []]

  function fit() {
    for (const [range, [start, end]] of spans) range.setv({start, end})
    reset.hidden = true
  }

  function fill(chart, fallbackTitle) {
    title.textContent = title.title = chart.title ?? fallbackTitle
    empty.replaceChildren(...withCode(chart.empty ?? ""))
    el.classList.toggle("is-empty", "empty" in chart)
    marks = chart.marks ?? []
    reset.hidden = true
    const keys = marks.filter((mark) => mark.label)
    legend.replaceChildren(...keys.map((mark) => h("span", {}, swatch(mark), mark.label)))
    if (!chart.marks) return
    spans = [[figure.x_range, chart.x], [figure.y_range, chart.y]]
    fit()
    if (chart.rows.length) {
      const [axis] = figure.left
      axis.ticker.ticks = chart.rows.map((_, place) => 0 - place)
      axis.major_label_overrides = new Map(chart.rows.map((row, place) => [0 - place, row]))
    }
    for (const [place, {data_source}] of figure.renderers.entries()) {
      const columns = Object.entries(marks[place].frame)
      data_source.data = Object.fromEntries(columns.map(([k, v]) => [k, v.map((x) => x ?? NaN)]))
    }
  }

  // The message whose dot is under the pointer.
  function messageAt(event) {
    const view = figure && Bokeh.index.find_one(figure)
    if (!view) return undefined
    const {left, top} = view.el.getBoundingClientRect()
    const {x_scale, y_scale} = view.frame
    let [found, nearestPx] = [undefined, 9]
    for (const {frame} of marks) {
      for (const [row, message] of (frame.message ?? []).entries()) {
        const gapPx = Math.hypot(
          left + x_scale.compute(frame.x[row]) - event.clientX,
          top + y_scale.compute(frame.y[row]) - event.clientY,
        )
        if (gapPx < nearestPx) [found, nearestPx] = [message, gapPx]
      }
    }
    return found
  }

  plot.addEventListener("click", (event) => {
    const message = messageAt(event)
    if (message !== undefined) openMessage(message)
  })
  if (figure) {
    for (const range of [figure.x_range, figure.y_range]) {
      range.change.connect(() => (reset.hidden = false))
    }
    // Bokeh does not notice that a figure has come out of hiding.
    new ResizeObserver(() => Bokeh.index.find_one(figure)?.compute_layout()).observe(plot)
  }
  return {el, header, fill}
}
