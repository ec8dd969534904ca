// A table that filters, sorts and downloads. Cells are text nodes, never markup.

const SHOWN_ROWS = 200

function cellText(value, kind) {
  if (value == null) return ""
  if (kind !== "other" || typeof value !== "number") return String(value)
  return String(Number(Math.abs(value) < 1 ? value.toPrecision(3) : value.toFixed(3)))
}

// The places of a sheet's rows that match, in order. Python does the same for a long table.
function selectRows({rows, kinds, columns}, words, by, descending) {
  const has = (value, kind, word) =>
    value != null &&
    (kind === "text" ? value.toLowerCase().includes(word) : kind === "whole" && `${value}` === word)
  const matches = (row) => words.every((word) => row.some((v, c) => has(v, kinds[c], word)))
  const places = [...rows.keys()].filter((place) => matches(rows[place]))
  const column = columns.indexOf(by)
  if (column < 0) return places
  return places.sort((first, second) => {
    const [a, b] = [rows[first][column], rows[second][column]]
    if (a == null || b == null) return (a == null) - (b == null)
    return ((a > b) - (a < b)) * (descending ? -1 : 1)
  })
}

function tableHead(sheet, state, sortBy) {
  const heading = (column, place) => {
    const order = state.descending ? "descending" : "ascending"
    const attributes = {class: sheet.kinds[place], "aria-sort": column === state.by ? order : null}
    return h("th", attributes, h("button", {onclick: () => sortBy(column)}, column))
  }
  return h("thead", {}, h("tr", {}, sheet.columns.map(heading)))
}

function tableRow({columns, kinds}, row, openMessage) {
  const cell = (value, place) => {
    const text = cellText(value, kinds[place])
    const link = {onclick: () => openMessage(value), title: "Show its sequence chart"}
    const content = columns[place] === "message" ? h("button.link", link, text) : text
    return h("td", {class: kinds[place]}, content)
  }
  return h("tr", {}, row.map(cell))
}

function tableSection(model, ask, openMessage) {
  const tables = new Map(model.outline.tables)
  const state = {name: [...tables.keys()][0], by: "", descending: false, shown: SHOWN_ROWS}
  const filter = h("input", {type: "text", placeholder: "Filter by words", "aria-label": "Filter"})
  const [about, count, table] = [h("span.muted.about"), h("span.muted.count"), h("table")]
  const save = h("button.primary", {}, "Download CSV")
  const more = h("button.more", {onclick: () => update({shown: state.shown * 2})}, "Show more rows")
  const choose = (name) => {
    filter.value = ""
    update({name, by: "", shown: SHOWN_ROWS})
  }
  const names = [...tables.keys()].map((name) => h("button", {onclick: () => choose(name)}, name))
  const sortBy = (by) => update({by, descending: by === state.by && !state.descending})
  let turn = 0

  async function update(changes = {}) {
    const [{name, by, descending, shown}, mine] = [Object.assign(state, changes), ++turn]
    const words = filter.value.toLowerCase().split(/\s+/).filter(Boolean)
    let sheet = await ask("table", name, [], "", false)
    const asksPython = model.is_served && sheet.total > sheet.rows.length
    if (asksPython && mine === turn) sheet = await ask("table", name, words, by, descending)
    if (mine !== turn) return
    const places = asksPython ? [...sheet.rows.keys()] : selectRows(sheet, words, by, descending)
    const rows = places.slice(0, shown).map((place) => sheet.rows[place])
    const body = h("tbody", {}, rows.map((row) => tableRow(sheet, row, openMessage)))
    const [total, isCut] = [asksPython ? sheet.total : places.length, sheet.total > sheet.rows.length]
    const isPart = isCut && !asksPython
    table.replaceChildren(tableHead(sheet, state, sortBy), body)
    for (const button of names) button.setAttribute("aria-pressed", button.textContent === name)
    about.textContent = tables.get(name)
    count.textContent =
      (rows.length < total ? `${whole(rows.length)} of ` : "") +
      `${whole(total)} ${total === 1 ? "row" : "rows"}` +
      (isPart ? `. This file holds only the first ${whole(sheet.rows.length)} of ` : "") +
      (isPart ? `${whole(sheet.total)}; gems view has them all.` : "")
    more.hidden = rows.length === places.length
    save.onclick = async () => {
      const held = [sheet.header, ...places.map((place) => sheet.lines[place]), ""].join("\n")
      const csv = asksPython ? (await ask("csv", name, words, by, descending)).csv : held
      const file = isPart ? `${name}-first-${sheet.rows.length}.csv` : `${name}.csv`
      saveFile({name: file, text: `\ufeff${csv}`}, "text/csv") // The mark tells a spreadsheet that this is UTF-8.
    }
  }

  let typing
  filter.addEventListener("input", () => {
    clearTimeout(typing)
    typing = setTimeout(update, 150)
  })
  const el = h(
    "div.tables",
    {},
    h("nav.card.names", {"aria-label": "Tables"}, names),
    h(
      "section.card.sheet",
      {},
      h("header", {}, filter, about, count, save),
      h("div.scroller", {}, table, more),
    ),
  )
  return {el, open: update}
}
