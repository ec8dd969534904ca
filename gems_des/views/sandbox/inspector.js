// The panel beside the sandbox's map: the selected unit, link or flow, and what can be done to it.

const MOST_LISTED = 12
const ROUTES = {fastest: "Fastest", fewest_hops: "Fewest hops", quietest: "Quietest", flood: "Flood"}

class Inspector {
  constructor(board) {
    this.board = board
    board.picker.hidden = true
  }

  // It is built anew only for another thing, so that a control keeps the pointer and the focus.
  draw([a, b]) {
    const {board} = this, {layers, shared: {selection}, about} = board, flow = !a && board.flow(selection[0])
    const limits = a && JSON.stringify(board.limitsOf(a.name))
    if (layers.isStale("inspector", JSON.stringify([selection, flow?.via, flow?.to]), a?.type, Boolean(a?.scan_mhz), limits, Boolean(about.mission))) {
      this.form = new Form()
      board.heading.textContent = b ? `${a.name} and ${b.name}` : (a?.name ?? flow?.name ?? "Scenario")
      board.close.hidden = !selection.length
      const parts = b ? this.pair(a, b) : a ? this.unit(a) : flow ? this.flow(flow) : overview(board, this.form)
      board.details.replaceChildren(...parts.filter(Boolean))
    }
    this.form.show(a ?? flow ?? about)
  }

  // A part that is filled again whenever what `key` returns is different.
  live(key, fill) {
    return livePart(this.form, key, fill)
  }

  nameBox(name) {
    const {board} = this, box = textBox("Name", (to) => board.ask({do: "rename", name, to}))
    return !board.about.mission && row("Name", this.form.add(box, () => name))
  }

  deleteButton(name) {
    const {board} = this
    return board.mayDelete(name) && h("button.danger", {title: "Delete", onclick: () => board.ask({do: "delete", name})}, "Delete")
  }

  unit(unit) {
    const {board, form} = this, {name, type} = unit, limits = board.limitsOf(name), {key} = board.model
    const isFree = !board.about.mission, setter = (field) => (value) => board.set(name, {[field]: value})
    const slide = (field, column, label, units, isLog) => {
      const acts = {preview: (value) => board.preview(name, {[field]: value}), commit: setter(field), isLog}
      return form.add(dial(label, units, limits[field], acts), (now) => now[column])
    }
    const pick = (field, label, choices, read, allowed) => form.add(choice(label, choices, setter(field), allowed), read)
    const what = ({side, ground_m}) => `A ${type} of ${side}, at ${figure(ground_m, 0)} m`
    const coordinate = (label, index) => {
      const place = ({x_km, y_km}) => [x_km, y_km], disabled = limits.position ? null : ""
      const commit = (text) => board.set(name, {position: place(board.unit(name)).with(index, text)})
      return form.add(textBox(label, commit, {disabled, title: label}), (now) => figure(place(now)[index], 3))
    }
    const tuneAll = () => board.ask({do: "tune", name})
    const layer = (layer, title) => {
      return this.live(() => board.shared.off.has(layer), () => [switchFor(layer, board.shared.off, board.toggle, h("h3", {}, title))])
    }
    return [
      this.live(what, (now) => [h("p.muted", {}, what(now))]),
      this.nameBox(name),
      isFree && row("Side", form.add(textBox("Side", setter("side")), ({side}) => side)),
      row("East, north", coordinate("East", 0), coordinate("North", 1), h("span.unit.muted", {}, "km")),
      pick("active", "State", [[true, "On"], [false, "Off"]], ({active}) => active, limits.active ? undefined : []),
      type === "sensor" ? slide("sensitivity", "sensitivity", "Sensitivity", "") : slide("power", "power", "Power", ""),
      slide("mast", "mast_m", "Mast", "m"),
      ...(type === "sensor" ? this.scanning(unit, limits) : []),
      !unit.scan_mhz && slide("frequency", "frequency_mhz", "Frequency", "MHz", true),
      pick("bandwidth", "Bandwidth", key.bandwidths.map((word) => [word, capital(word)]), (now) => key.bandwidths[now.bandwidth], limits.bandwidth),
      isFree && type === "transceiver" && pick("emission", "Emits", [["transmitting", "To send"], ["continuous", "Always"]], (now) => now.emission),
      this.live((now) => String(now.facts), (now) => [facts(now.facts.filter(([label]) => label !== "Scans"))]),
      h("div.actions", {},
        type === "transceiver" && limits.frequency && h("button", {title: "Give every transceiver of this side its frequency and bandwidth", onclick: tuneAll}, "Tune the net to it"),
        this.deleteButton(name)),
      this.live(() => JSON.stringify(this.partners(name)), () => this.partnerList(name)),
      layer("rings", "Range rings"),
      this.live((now) => [now.inner_km, now.outer_km].join(), (now) => rings(now)),
      layer("sight", "Line of sight to a 5 m mast"),
      ramp(key.sight, "Blocked", "All the signal survives"),
    ]
  }

  scanning({name, scan_mhz}, {scan}) {
    const {board, form} = this, setScan = (scan) => board.set(name, {scan})
    const modes = choice("Listens", [[false, "Tuned"], [true, "Scanning"]], (scans) => setScan(scans ? scan : null), scan ? undefined : [])
    const end = (index, label) => {
      const box = textBox(label, (text) => setScan(board.unit(name).scan_mhz.with(index, text)), {disabled: scan ? null : ""})
      return form.add(box, (now) => figure(now.scan_mhz[index], 3))
    }
    const span = scan_mhz && row("Scans", end(0, "Scan from"), "to", end(1, "Scan to"), h("span.unit.muted", {}, "MHz"))
    return [form.add(modes, () => Boolean(scan_mhz)), span]
  }

  // Whom a unit talks to, and who hears whom: [name, state's index or tier].
  partners(name) {
    const {scene: {units, links}, heard} = this.board, own = this.board.unit(name)
    const apart = (other) => Math.hypot(other.x_km - own.x_km, other.y_km - own.y_km)
    const nearest = (pairs) => pairs.sort(([a], [b]) => apart(a) - apart(b)).slice(0, MOST_LISTED)
    const named = (pairs) => nearest(pairs).map(([other, state]) => [other.name, state]).sort()
    const tier = (other) => {
      const found = heard.find(({sensor, emitter}) => sensor + emitter === own.unit + other.unit && [sensor, emitter].includes(own.unit))
      return found ? (found.is_confirmed ? "confirmed" : "faint") : "unheard"
    }
    const listeners = units.filter((other) => other.side !== own.side && (other.type === "sensor") !== (own.type === "sensor"))
    return {
      links: named(links.filter(({sender}) => sender === own.unit).map(({receiver, state}) => [units[receiver], state])),
      hearing: named(listeners.map((other) => [other, tier(other)])),
    }
  }

  partnerList(name) {
    const {board} = this, {key} = board.model, {links, hearing} = this.partners(name)
    const item = (other, symbol, words) => {
      const onclick = () => board.select([name, other])
      return h("button.item", {onclick, title: "See why"}, symbol, h("span", {}, other), h("span.muted", {}, words), h("span.why", {}, "Why?"))
    }
    const symbols = {
      confirmed: () => swatch("ring", {stroke: key.tiers.confirmed, "stroke-width": 2.5}),
      faint: () => swatch("cone", {fill: `${key.tiers.faint}aa`}),
      unheard: () => h("i.swatch"),
    }
    return [
      links.length > 0 && h("h3", {}, "Links from here"),
      ...links.map(([other, state]) => item(other, linkSwatch(key.links[state]), key.links[state].label)),
      hearing.length > 0 && h("h3", {}, board.unit(name).type === "sensor" ? "What it hears" : "Who hears it"),
      ...hearing.map(([other, tier]) => item(other, symbols[tier](), capital(tier))),
    ]
  }

  pair({name: a, type}, {name: b, type: otherType}) {
    const {board} = this, {key} = board.model, isLink = type === otherType
    const ends = () => [a, b].map((name) => board.unit(name)), profile = () => board.feed.peek(profileKey(...ends()))
    const why = (mode) => () => board.ask({do: "why", question: {mode, a, b}})
    const answer = h("div.answer", {}, h("p.muted", {}, "Working it out…"))
    answer.show = async (about) => {
      if (about === answer.about) return
      answer.about = about
      const told = await board.ask({do: "explain", a, b})
      if (!told.problem) answer.replaceChildren(...this.verdict(told).filter(Boolean))
    }
    const states = () => board.scene.links.filter(({sender, receiver}) => ends().every(({unit}) => unit === sender || unit === receiver))
    const panel = () => linkPanel(...ends(), board.scene, {key}, profile()).slice(isLink ? 0 : 3)
    return [
      isLink && h("p.muted", {}, `From ${a} to ${b}:`),
      this.form.add(answer, () => board.about),
      h("div.actions", {},
        h("button", {onclick: why("pair")}, "Every term"),
        isLink && h("button", {onclick: why("plan")}, "Plan relays"),
        isLink && h("button", {onclick: () => board.select([b, a])}, "Reverse")),
      this.live(() => JSON.stringify([states(), profileKey(...ends()), Boolean(profile())]), panel),
    ]
  }

  verdict({verdict, goal, fixes}) {
    const fix = ({change, cost, is_allowed}, index) => {
      const apply = h("button", {onclick: () => this.board.ask({do: "fix", index})}, "Apply")
      return is_allowed && h("div.fix", {}, h("div", {}, capital(change), h("div.muted", {}, cost)), apply)
    }
    const none = fixes.length ? "This mission allows none of the single changes that would." : "No single change is enough."
    return [
      h("p.verdict", {}, verdict),
      this.board.about.mission?.is_secret && h("p.muted", {}, "This leaves out hidden enemies. Only a run shows what they do."),
      goal && h("h3", {}, `To ${goal}`),
      ...fixes.map(fix),
      goal && !fixes.some(({is_allowed}) => is_allowed) && h("p.muted", {}, none),
    ]
  }

  flow({name, from, to, via}) {
    const {board, form} = this, isFree = !board.about.mission, disabled = isFree ? null : ""
    const setter = (field) => (value) => board.set(name, {[field]: value === "" ? null : value})
    const time = (field, label, placeholder) => {
      const box = textBox(label, setter(field), {placeholder, disabled})
      return row(label, form.add(box, (flow) => (flow[field] === null ? "" : `${figure(flow[field], 3)} s`)))
    }
    const pick = (field, label, choices) => form.add(choice(label, choices, setter(field), isFree ? undefined : []), (flow) => flow[field])
    const options = Object.entries(ROUTES).map(([value, words]) => h("option", {value}, words))
    const route = h("select", {"aria-label": "Route", disabled, onchange: () => setter("route")(route.value)}, options)
    route.show = (value) => (route.value = value)
    const plan = () => board.ask({do: "why", question: {mode: "plan", a: from, b: to}})
    return [
      h("p.muted", {}, `Messages from ${from} to ${to ?? "all"}${via?.length ? `, by way of ${via.join(", ")}` : ""}`),
      this.nameBox(name),
      ...[time("every", "Every", "only once"), time("start", "Start", "0 s"), time("ttl", "Lifetime", "never")],
      pick("arrivals", "Gaps", [["fixed", "Even"], ["poisson", "Random"]]),
      pick("reply", "Answered", [[true, "Yes"], [false, "No"]]),
      !via && row("Route", form.add(route, (flow) => flow.route)),
      h("div.actions", {}, to && h("button.primary", {onclick: plan}, "Plan relays"), this.deleteButton(name)),
    ]
  }
}

function livePart(form, key, fill) {
  const el = h("div.part")
  el.show = (thing) => {
    const now = key(thing)
    if (now !== el.key) el.replaceChildren(...fill(thing).filter(Boolean))
    el.key = now
  }
  return form.add(el, (thing) => thing)
}
