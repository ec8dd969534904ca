// The instructor's end of the transport bar: the students' links, and the lead of the class.

const HEARTBEAT_MS = 400
const COUNT_MS = 1000

// The page may be on a projector, so a link stays covered until it is asked for.
function linkRow({name, url, colour}) {
  const count = h("span.muted"), address = h("output", {hidden: ""}, url)
  const show = h("button", {"aria-pressed": false}, "Show")
  show.onclick = () => (show.ariaPressed = String(!(address.hidden = !address.hidden)))
  const copy = h("button", {}, "Copy")
  copy.onclick = () => {
    // navigator.clipboard exists only for https and localhost.
    const oncopy = (event) => (event.clipboardData.setData("text/plain", url), event.preventDefault())
    document.addEventListener("copy", oncopy, {once: true})
    copy.textContent = document.execCommand("copy") ? "Copied" : "Use Show"
    setTimeout(() => (copy.textContent = "Copy"), 1500)
  }
  const dot = h("i", {style: `background: ${colour ?? "var(--muted)"}`})
  const top = h("div", {}, dot, h("b", {}, name), count, show, copy)
  return {count, el: h("div.link", {role: "group", "aria-label": name}, top, address)}
}

function linksCard(model) {
  const hint = h("p.muted", {}, "Give each student the link of their own role, and no other.")
  const list = h("div"), card = h("div.card.links", {popover: ""}, h("h2", {}, "Students' links"), hint, list)
  let rows, timer
  card.ontoggle = ({newState}) => {
    const ask = () => model.send_msg("links")
    clearInterval(timer)
    rows = undefined
    list.replaceChildren()
    if (newState === "open") (timer = setInterval(ask, COUNT_MS)), ask()
  }
  model.on("msg:custom", (roles) => {
    if (!rows) list.replaceChildren(...(rows = roles.map(linkRow)).map(({el}) => el))
    if (!roles.length) hint.textContent = "This run has no side, and no vessel with EMDAR."
    roles.forEach(({count}, index) => (rows[index].count.textContent = `${count} connected`))
  })
  return card
}

// Students run on by themselves between two reports, so these need not be frequent.
function lead(model, view, playhead) {
  const cue = () => {
    const {time_s, playing, speed, loop, end_s} = playhead
    return {time_s, playing, speed, end_s: loop?.[1] ?? end_s}
  }
  let told = JSON.stringify(cue()) // Merely opening a second window moves nobody.
  const tell = () => told !== (told = JSON.stringify(cue())) && model.send_msg(cue())
  const timer = setInterval(tell, HEARTBEAT_MS)
  playhead.addEventListener("cue", tell)
  view.model_proxy.on("remove", () => clearInterval(timer))
}

export function render({model, view}) {
  const playhead = playheadOf(view), card = linksCard(model)
  const links = Object.assign(h("button", {}, "Students' links"), {popoverTargetElement: card})
  const end = () => confirm("End the exercise for everyone, and save its replay?") && model.send_msg("end")
  const stop = h("button", {onclick: end}, "End exercise")
  const title = "Open the replay, with the class following your playhead"
  const debrief = h("button.primary", {onclick: () => model.send_msg("debrief"), title}, "Debrief")
  const show = () => {
    stop.hidden = !["ready", "live", "paused"].includes(model.state)
    debrief.hidden = !model.can_debrief
  }
  model.on(["state", "can_debrief"], show)
  show()
  if (model.state === "leading") setTimeout(() => lead(model, view, playhead))
  else playhead.conduct = (order) => model.send_msg(order)
  return h("div.lead", {}, links, stop, debrief, card)
}
