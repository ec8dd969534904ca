// The analysis page: its sections, and the questions that they put to Python.

const TITLES = {
  latency: "Latency distribution",
  "latency-time": "Latency through time",
  "time-spent": "Where the time went",
  sequence: "Sequence chart",
  availability: "Link availability",
  load: "Radio load",
  exposure: "Exposure to other sides",
  "emdar-error": "EMDAR error against range",
  "emdar-contacts": "Contacts seen and missed",
}
const FLOW_CHARTS = ["latency", "latency-time", "time-spent"]

const seconds = (time_s) => (time_s == null ? "–" : `${Number(time_s.toPrecision(3))} s`)

// Returns ask(...question), a promise of the answer; undefined if an exported file lacks it.
function analyst(model) {
  const known = new Map(Object.entries(model.answers))
  const waiting = new Map()
  model.on("msg:custom", ({question, answer}) => {
    waiting.get(question)?.resolve(answer)
    waiting.delete(question)
  })
  return async (...parts) => {
    const question = JSON.stringify(parts)
    if (known.has(question) || !model.is_served) return known.get(question)
    if (!waiting.has(question)) {
      waiting.set(question, Promise.withResolvers())
      model.send_msg(question)
    }
    const answer = await waiting.get(question).promise
    if (parts[0] === "flow" || (parts[0] === "table" && !parts[2].length && !parts[3])) {
      known.set(question, answer)
    }
    return answer
  }
}

function totalsOf(totals) {
  const counts = ["sent", "delivered", "expired", "dropped", "pending"]
    .filter((word, place) => place < 2 || totals[word])
    .map((word) => [whole(totals[word]), word])
  const times = Object.entries({p50_s: "median", p95_s: "p95", max_s: "slowest"})
  return [...counts, ...times.map(([key, word]) => [seconds(totals[key]), word])].map(
    ([value, word]) => h("span", {"data-total": word}, h("b", {}, value), ` ${word}`),
  )
}

function messageList(listed, openMessage) {
  const slowest_s = listed[0]?.latency_s || 1
  const button = ({message, flow, outcome, latency_s}) => {
    const el = h(
      "button",
      {onclick: () => openMessage(message), "data-message": message},
      h("span.muted", {}, `#${message}`),
      h("span.flow", {}, flow),
      h("b", {}, latency_s == null ? outcome : seconds(latency_s)),
    )
    el.style.setProperty("--share", `${(100 * (latency_s ?? 0)) / slowest_s}%`)
    return el
  }
  const groups = Object.groupBy(listed, (m) => (m.latency_s == null ? "Never arrived" : "Slowest"))
  return Object.entries(groups).flatMap(([name, some]) => [h("h3", {}, name), ...some.map(button)])
}

function flowSection(model, ask, cards) {
  const {flows} = model.outline
  const options = flows.map((flow) => h("option", {}, flow))
  const picker = h("select", {"aria-label": "Flow"}, h("option", {}, "All flows"), options)
  const number = h("input", {type: "text", inputmode: "numeric", size: 7, "aria-label": "Message"})
  const [totals, list] = [h("div.totals"), h("nav.card.messages", {"aria-label": "Messages"})]
  const lacking = (what) => ({empty: `This file does not hold that ${what}. \`gems view\` has all.`})
  let [flowTurn, messageTurn] = [0, 0]

  async function openMessage(message) {
    const mine = ++messageTurn
    number.value = message
    for (const el of list.querySelectorAll("button")) {
      el.setAttribute("aria-pressed", el.dataset.message === `${message}`)
    }
    const chart = Number.isSafeInteger(message)
      ? await ask("message", message)
      : {empty: "Type a message's number, or pick one from the list."}
    if (mine === messageTurn) cards.sequence.fill(chart ?? lacking("message"), TITLES.sequence)
  }

  async function openFlow() {
    const mine = ++flowTurn
    const flow = await ask("flow", flows[picker.selectedIndex - 1] ?? null)
    if (mine !== flowTurn) return
    for (const name of FLOW_CHARTS) cards[name].fill(flow?.[name] ?? lacking("flow"), TITLES[name])
    totals.replaceChildren(...(flow ? totalsOf(flow.totals) : []))
    list.replaceChildren(...messageList(flow?.listed ?? [], openMessage))
    if (flow?.listed.length) await openMessage(flow.listed[0].message)
  }

  picker.addEventListener("change", openFlow)
  number.addEventListener("change", () => {
    const typed = number.value.trim().replace(/^#/, "")
    openMessage(/^\d+$/.test(typed) ? Number(typed) : typed)
  })
  cards.sequence.header.append(h("label", {}, "Message ", number))
  const charts = FLOW_CHARTS.map((name) => cards[name].el)
  const el = h("div.flows", {}, charts, h("div.passage", {}, list, cards.sequence.el))
  return {el, tools: [picker, totals], ready: openFlow(), openMessage}
}

function wholeSection(style, names, ask, cards) {
  ask("whole").then((charts) => {
    for (const name of names) cards[name].fill(charts[name], TITLES[name])
  })
  return {el: h(`div.${style}`, {}, names.map((name) => cards[name].el))}
}

function silentSection(ask) {
  const el = h("p.empty", {role: "status"})
  ask("flow", null).then(({latency}) => el.append(...withCode(latency.empty)))
  return {el}
}

export function render({model}) {
  const {figures, flows, tables, has_ground, has_space} = model.outline
  const [ask, children, sections] = [analyst(model), model.get_child("figures"), new Map()]
  const openMessage = (message) => {
    open("Flows")
    sections.get("Flows").openMessage(message)
  }
  const card = (name) => {
    const place = figures.indexOf(name)
    return [name, chartCard(name, model.figures[place], children[place], openMessage)]
  }
  const cards = Object.fromEntries(Object.keys(TITLES).map(card))
  if (has_ground) {
    sections.set("Flows", flows.length ? flowSection(model, ask, cards) : silentSection(ask))
    sections.set("Network", wholeSection("network", ["availability", "load", "exposure"], ask, cards))
  }
  if (has_space) {
    sections.set("Accuracy", wholeSection("emdar", ["emdar-error", "emdar-contacts"], ask, cards))
  }
  if (tables.length) sections.set("Tables", tableSection(model, ask, openMessage))

  const tabs = [...sections.keys()].map((name) => h("button", {onclick: () => open(name)}, name))
  const tools = h("div.tools")
  function open(chosen) {
    for (const [name, section] of sections) section.el.hidden = name !== chosen
    for (const tab of tabs) tab.setAttribute("aria-pressed", tab.textContent === chosen)
    tools.replaceChildren(...(sections.get(chosen).tools ?? []))
    sections.get(chosen).open?.()
  }
  open(has_space && !flows.length ? "Accuracy" : "Flows")
  const bar = h("div.bar", {}, h("nav.segments", {"aria-label": "Sections"}, tabs), tools)
  return h("div.analysis", {}, bar, [...sections.values()].map(({el}) => el))
}
