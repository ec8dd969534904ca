// The page of a study: what to look at, two charts, the variants and their runs.

const MOST_LABEL = 40

const rounded = (value) => (value == null ? "–" : `${Number(value.toPrecision(5))}`)

function labelled(label, ...rest) {
  return h("label", {}, h("span.muted", {}, label), picker(label, ...rest))
}

function pickers({chief, others, levels}, choice, choose) {
  const paths = levels.map(([path]) => path)
  const {metric, across, lines, held} = choice
  const reslice = (change) => choose({variant: null, ...change})
  const pickAcross = (path) => reslice({across: path, lines: path === lines ? across : lines})
  const lineOptions = [[null, "none"], ...asOptions(paths.filter((path) => path !== across))]
  const holding = ([path, values], place) =>
    ![across, lines].includes(path) &&
    labelled(path, asOptions(values), held[place], (value) => reslice({held: held.with(place, value)}))
  return [
    labelled("Metric", asOptions([...chief, ...others]), metric, (metric) => choose({metric})),
    paths.length > 1 && labelled("Across", asOptions(paths), across, pickAcross),
    paths.length > 1 && labelled("Lines", lineOptions, lines, (lines) => reslice({lines})),
    ...levels.map(holding),
  ].filter(Boolean)
}

function totals({variants, reps, ended, failed}) {
  const counts = [[variants, "variants"], [reps, "seeds"], [ended - failed, "runs done"]]
  const lacking = [[failed, "failed"], [variants * reps - ended, "to go"]].filter(([n]) => n)
  const total = ([count, word]) => h("span", {}, h("b", {}, whole(count)), ` ${word}`)
  return h("div.totals", {}, [...counts, ...lacking].map(total))
}

function studyChart(name, figure, child, hint) {
  const card = chartCard(name, figure, child, (run) => window.open(`?run=${run}`))
  card.header.append(h("span.hint", {}, hint))
  let last
  const fill = (chart, title) => {
    // Paging through the runs must not undo a zoom.
    if (last === (last = JSON.stringify(chart))) return
    if (chart.ticks) {
      const [below] = figure.below, [left] = figure.left
      const short = (text) => (text.length > MOST_LABEL ? `${text.slice(0, MOST_LABEL)}…` : text)
      below.ticker.ticks = chart.ticks.map(([place]) => place)
      below.major_label_overrides = new Map(chart.ticks.map(([at, text]) => [at, short(text)]))
      ;[below.axis_label, left.axis_label] = chart.labels
    }
    card.fill(chart, title)
  }
  return {el: card.el, fill}
}

function table(headers, rows) {
  const head = headers.map((header) => (header instanceof Node ? header : h("th", {}, header)))
  return h("table", {}, h("thead", {}, h("tr", {}, head)), h("tbody", {}, rows))
}

function variantTable({levels}, {choice, variants, unlisted}, choose) {
  const row = ({variant, values, colour, n, mean, difference, is_clear}) => {
    const isPicked = variant === choice.variant, isBase = variant === choice.baseline
    const radio = h("input", {
      type: "radio",
      name: "baseline",
      "aria-label": `Baseline ${variant}`,
      checked: isBase ? "" : null,
      onclick: (event) => (event.stopPropagation(), choose({baseline: variant})),
    })
    return h(
      "tr",
      {"aria-selected": isPicked, onclick: () => choose({variant: isPicked ? null : variant})},
      h("td", {}, h("button.link", {}, h("i", {style: `background: ${colour}`}), `${variant}`)),
      values.map((value) => h("td", {title: value}, value)),
      h("td", {}, whole(n)),
      h("td", {}, mean || "–"),
      h(is_clear ? "td.clear" : "td.muted", {}, isBase ? "baseline" : difference || "–"),
      h("td", {}, radio),
    )
  }
  const free = levels.map(([path]) => path).filter((p) => [choice.across, choice.lines].includes(p))
  const headers = ["#", ...free, "n", "Mean", "Difference", "Baseline"]
  const more = unlisted > 0 && h("p.muted", {}, `… and ${whole(unlisted)} more.`)
  return [table(headers, variants.map(row)), more].filter(Boolean)
}

function runTable({reps, has_expect}, {choice, runs}, choose) {
  const link = (text, href, title) => h("a", {href, title, target: "_blank"}, text)
  const verdict = (met) => h(met ? "td.met" : "td.missed", {}, met ? "✓ met" : "✕ missed")
  const row = ({run, variant, label, seed, value, met, error}) => {
    const pair = `?run=${run}&beside=${choice.baseline * reps + (run % reps)}`
    const failure = h("td.missed", {colspan: 1 + has_expect, title: error}, `Failed: ${error}`)
    return h(
      "tr",
      {},
      h("td", {}, `${run}`),
      h("td", {title: label}, `#${variant}`),
      h("td", {}, seed),
      error ? failure : [h("td", {}, rounded(value)), has_expect && verdict(met)],
      h(
        "td.actions",
        {},
        link("Replay", `?run=${run}`, "Open this run in a new tab"),
        variant !== choice.baseline && link("Compare", pair, "Beside the baseline, same seed"),
      ),
    )
  }
  const next = {descending: "ascending", ascending: null, null: "descending"}[choice.order]
  const sorter = h("button", {onclick: () => choose({order: next}), title: "Sort"}, choice.metric)
  const sorting = h("th.sorts", {"aria-sort": choice.order}, sorter)
  const headers = ["Run", "Variant", "Seed", sorting, ...(has_expect ? ["Expect"] : []), ""]
  return table(headers, runs.map(row))
}

function pager({page_rows}, {choice: {page}, run_count}, choose) {
  const [first, end] = [page * page_rows, Math.min((page + 1) * page_rows, run_count)]
  const turn = (text, label, by, isOpen) => {
    const onclick = () => choose({page: page + by})
    return h("button", {onclick, "aria-label": label, disabled: isOpen ? null : ""}, text)
  }
  if (run_count <= page_rows) return [h("span.hint", {}, `${whole(run_count)} in all`)]
  return [
    h("span.hint", {}, `${whole(first + 1)} to ${whole(end)} of ${whole(run_count)}`),
    turn("‹", "Earlier runs", -1, page > 0),
    turn("›", "Later runs", 1, end < run_count),
  ]
}

export function render({model}) {
  const {outline} = model
  const children = model.get_child("figures")
  const choose = (change) => (model.choice = {...model.choice, page: 0, ...change})
  const hints =
    outline.reps > 1
      ? ["Mean and 95% interval. Click a faint dot for its run", "Seed by seed"]
      : ["One run of each; --reps gives intervals", ""]
  const [means, differences] = ["means", "differences"].map((name, place) =>
    studyChart(name, model.figures[place], children[place], hints[place]),
  )
  const [tools, variants, runs] = [h("div.tools"), h("div.scroller"), h("div.scroller")]
  const runHeader = h("header")
  let picked
  const show = () => {
    const {shown} = model
    const {metric, across, lines, held, variant} = shown.choice
    if (picked !== (picked = JSON.stringify([across, lines, held]))) {
      tools.replaceChildren(...pickers(outline, shown.choice, choose))
    }
    means.fill(shown.means, metric)
    differences.fill(shown.differences, "Differences")
    variants.replaceChildren(...variantTable(outline, shown, choose))
    runs.replaceChildren(runTable(outline, shown, choose))
    runs.scrollTop = 0
    const title = h("h2", {}, variant == null ? "Runs" : `Runs of variant ${variant}`)
    runHeader.replaceChildren(title, ...pager(outline, shown, choose))
  }
  model.on("shown", show)
  show()
  const hint = h("span.hint", {}, "Bold: the interval leaves out zero. Pick a row for its runs")
  return h(
    "div.analysis",
    {},
    h("div.bar", {}, tools, totals(outline)),
    h(
      "div.study",
      {},
      means.el,
      differences.el,
      h("section.card.sheet.variants", {}, h("header", {}, h("h2", {}, "Variants"), hint), variants),
      h("section.card.sheet.runs", {}, runHeader, runs),
    ),
  )
}
