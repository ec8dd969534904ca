// Says how the class stands, and when the server has gone.

const STATES = {
  following: "Following the instructor",
  ready: "Not started",
  live: "Live",
  paused: "Paused",
  ended: "Ended",
  debrief: "Opening the debrief…",
  lost: "Not connected",
}

export function render({model, view}) {
  const badge = h("span", {role: "status"})
  const show = (state) => {
    badge.className = `pill ${state}`
    badge.textContent = STATES[state]
    if (state === "debrief") location.reload()
  }
  const lose = () => {
    const again = h("button", {onclick: () => location.reload()}, "Reload")
    show("lost")
    badge.append(again)
    playheadOf(view).playing = false
  }
  model.on("state", () => show(model.state))
  view.model.document.on_event("connection_lost", lose)
  show(model.state)
  return badge
}
