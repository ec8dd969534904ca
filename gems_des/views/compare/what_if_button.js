// The button in the transport bar that stops the playhead and turns to the what-if page.

export function render({model, view}) {
  const onclick = () => {
    playhead.pauseAt(playhead.time_s)
    model.send_msg({})
  }
  const title = "Run it again, with a change from this moment on"
  const button = h("button", {onclick, title, style: "white-space: nowrap"}, "What if…")
  const playhead = follow(view, () => (button.hidden = playhead.hidesFuture))
  return button
}
