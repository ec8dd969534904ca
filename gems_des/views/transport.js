// The transport bar. It owns the playhead's clock, its keys and its link to Python.

const SPEEDS = [0.02, 0.1, 0.25, 0.5, 1, 2, 5, 10, 30, 100, 1000]
const ICONS = {
  play: "M7 4l13 8-13 8z",
  pause: "M6 4h4v16H6zM14 4h4v16h-4z",
  lastMoment: "M5 5h2.5v14H5zM19 5v14L9 12z",
  nextMoment: "M16.5 5H19v14h-2.5zM5 5v14l10-7z",
  lastEvent: "M15 5l2 2-5 5 5 5-2 2-7-7z",
  nextEvent: "M9 5l7 7-7 7-2-2 5-5-5-5z",
  loop: "M7 7h10v3l4-4-4-4v3H5v6h2zM17 17H7v-3l-4 4 4 4v-3h12v-6h-2z",
}
const SHORTEST_FRAME_MS = 25 // Bokeh paints at most 30 frames a second.
const SLACK_S = 0.6 // A led playhead this near its cue plays on, since a jump would show.
const LONGEST_FRAME_S = 0.5 // A tab that was in the background does not leap ahead.

function runClock(playhead) {
  let frame, last_ms
  const tick = (now_ms) => {
    frame = requestAnimationFrame(tick)
    if (now_ms - last_ms < SHORTEST_FRAME_MS) return
    const passed_s = Math.min((now_ms - (last_ms ?? now_ms)) / 1000, LONGEST_FRAME_S)
    const [start_s, end_s] = playhead.loop ?? [0, playhead.end_s]
    const time_s = playhead.time_s + passed_s * playhead.speed
    last_ms = now_ms
    if (playhead.loop) playhead.show(time_s > end_s || time_s < start_s ? start_s : time_s)
    else if (time_s >= end_s && !playhead.isLed) playhead.pauseAt(end_s)
    else playhead.show(time_s)
  }
  return () => {
    cancelAnimationFrame(frame)
    if (playhead.playing) frame = requestAnimationFrame(tick)
    else last_ms = undefined
  }
}

function actions(playhead) {
  const moment = (direction) => {
    return nearest(playhead.moments.map(({time_s}) => time_s), playhead.time_s, direction)
  }
  const go = (time_s, direction) => playhead.pauseAt(time_s ?? (direction > 0 ? playhead.end_s : 0))
  let stepping = Promise.resolve() // Steps wait their turn, since one may have to load a window.
  return {
    toggle() {
      if (playhead.isLed) return playhead.conduct?.({playing: !playhead.playing})
      playhead.playing = !playhead.playing
      const isOver = playhead.playing && playhead.time_s >= playhead.end_s
      playhead.seek(isOver ? 0 : playhead.time_s)
    },
    moment: (direction) => go(moment(direction), direction),
    event(direction) {
      const step = async () => {
        const {time_s} = playhead
        const found = await Promise.all(playhead.shown().map(({step}) => step?.(time_s, direction)))
        go(nearest([...found, moment(direction)], time_s, direction), direction)
      }
      stepping = stepping.then(step, step)
    },
    speed(speed) {
      if (playhead.isLed) return playhead.conduct?.({speed})
      playhead.speed = speed ?? playhead.speed
      playhead.seek(playhead.time_s)
    },
    loop() {
      const span_s = playhead.end_s / 10
      const start_s = Math.min(playhead.time_s, playhead.end_s - span_s)
      playhead.loop ? playhead.setLoop(0, 0) : playhead.setLoop(start_s, start_s + span_s)
    },
  }
}

function bindKeys(view, playhead, act, addNote) {
  const faster = (by) => act.speed(SPEEDS[SPEEDS.indexOf(playhead.speed) + by])
  const keys = {
    " ": act.toggle,
    ArrowLeft: ({shiftKey}) => (shiftKey ? act.moment : act.event)(-1),
    ArrowRight: ({shiftKey}) => (shiftKey ? act.moment : act.event)(1),
    PageUp: () => act.moment(-1),
    PageDown: () => act.moment(1),
    Home: () => playhead.pauseAt(0),
    End: () => playhead.pauseAt(playhead.end_s),
    "+": () => faster(1),
    "=": () => faster(1),
    "-": () => faster(-1),
    "[": () => playhead.setLoop(playhead.time_s, playhead.loop?.[1] ?? playhead.end_s),
    "]": () => playhead.setLoop(playhead.loop?.[0] ?? 0, playhead.time_s),
    l: act.loop,
    n: addNote,
  }
  const onKey = (event) => {
    const [target] = event.composedPath()
    const isTyping = target.matches("textarea, input:not([type=checkbox]), [contenteditable]")
    // Keys work a control that the keyboard went to, but not one that was merely clicked.
    const isPressing = isTabbing && target.matches(event.key === " " ? "select, button, input, summary" : "select")
    const press = keys[event.key] ?? keys[event.key.toLowerCase()]
    const isShortcut = event.metaKey || event.ctrlKey !== event.altKey // AltGr is both at once.
    isTabbing ||= event.key === "Tab"
    if (isTyping || isPressing || isShortcut || !press || !view.el.checkVisibility()) return
    event.preventDefault()
    press(event)
  }
  let isTabbing = false
  const stop = new AbortController()
  document.addEventListener("keydown", onKey, {signal: stop.signal})
  document.addEventListener("pointerdown", () => (isTabbing = false), {signal: stop.signal})
  view.model_proxy.on("remove", () => stop.abort())
}

function noteForm(model, playhead) {
  const input = h("input", {type: "text", maxlength: 500, "aria-label": "Note"})
  const status = h("span.status", {role: "status"})
  const close = () => (form.hidden = true)
  const onsubmit = (event) => {
    event.preventDefault()
    if (input.value.trim()) model.send_msg({add: {time_s: playhead.time_s, text: input.value}})
  }
  const form = h(
    "form.card",
    {hidden: "", onsubmit, onkeydown: ({key}) => key === "Escape" && close()},
    input,
    h("button.primary", {type: "submit"}, "Save note"),
    h("button", {type: "button", onclick: close}, "Cancel"),
    status,
  )
  const open = () => {
    if (!playhead.removeNote) return
    playhead.pauseAt(playhead.time_s)
    input.placeholder = `A note at ${clock(playhead.time_s)}`
    status.textContent = model.notes_kept
    form.hidden = false
    input.focus()
  }
  // A note that could not be saved stays in the box.
  model.on("msg:custom", ({problem}) => {
    form.hidden = !problem
    status.textContent = problem
    if (!problem) input.value = ""
  })
  return {form, open}
}

export function render({model, view}) {
  const strip = new Strip(playheadOf(view))
  const now = h("span.now"), total = h("span.muted"), caption = h("div.caption")
  const playhead = follow(view, (time_s) => {
    const passed = playhead.passed()
    now.textContent = clock(time_s)
    if (passed !== strip.passed) {
      const {kind, text} = playhead.moments[passed - 1] ?? {}
      const at = text && h("span.muted", {}, clock(playhead.moments[passed - 1].time_s))
      caption.replaceChildren(...(text ? [h(`i.mark.${kind}`), at, h("span", {title: text}, text)] : []))
    }
    strip.draw(time_s)
  })
  const act = actions(playhead), restartClock = runClock(playhead), note = noteForm(model, playhead)
  const play = iconButton("Play (Space)", ICONS.play, act.toggle)
  const loop = iconButton("Loop (L). Shift-drag on the strip for a range", ICONS.loop, act.loop)
  const onchange = () => (act.speed(Number(speed.value)), speed.blur())
  const options = SPEEDS.map((value) => h("option", {value}, `${value}×`))
  const speed = h("select", {"aria-label": "Speed", title: "Speed (+ and -)", onchange}, options)
  const addNote = h("button", {onclick: note.open, title: "Add a note here (N)"}, "Add note")
  play.classList.add("primary")

  let shownSpeed
  const showState = () => {
    play.title = play.ariaLabel = playhead.playing ? "Pause (Space)" : "Play (Space)"
    play.querySelector("path").setAttribute("d", playhead.playing ? ICONS.pause : ICONS.play)
    loop.ariaPressed = String(Boolean(playhead.loop))
    if (shownSpeed !== playhead.speed) speed.value = shownSpeed = playhead.speed // It may be open.
    restartClock()
  }
  let sent
  playhead.addEventListener("cue", () => {
    const {time_s, playing, speed, loop} = playhead
    showState()
    model.cue = sent = {time_s, playing, speed, loop}
  })
  const takeCue = () => {
    if (model.cue === sent) return
    const {time_s, playing, speed, loop = null, until_s = Infinity} = model.cue
    const isInStep = playhead.isLed && playing && Math.abs(playhead.time_s - time_s) < SLACK_S * speed
    Object.assign(playhead, {playing, speed, loop, until_s}).show(isInStep ? playhead.time_s : time_s)
    showState()
  }
  const takeRun = () => {
    playhead.end_s = model.end_s
    playhead.isLed = model.role !== "free"
    view.el.dataset.role = model.role
    playhead.moments = model.moments[model.viewpoint] ?? []
    playhead.hidesFuture = model.viewpoint !== "truth"
    playhead.isOperator = model.viewpoint.startsWith("vessel:")
    addNote.hidden = !model.notes_kept || playhead.hidesFuture
    playhead.removeNote = addNote.hidden ? null : (remove) => model.send_msg({remove})
    if (addNote.hidden) note.form.hidden = true
    total.textContent = ` / ${clock(model.end_s, model.end_s < 10 ? 1 : 0)}`
    strip.build()
    playhead.show(playhead.time_s)
  }
  model.on("cue", takeCue)
  model.on(["end_s", "role", "moments", "viewpoint", "notes_kept"], takeRun)
  takeRun()
  takeCue()
  bindKeys(view, playhead, act, note.open)

  const controls = h(
    "div.controls",
    {},
    iconButton("Previous moment (Page Up)", ICONS.lastMoment, () => act.moment(-1)),
    iconButton("Previous event (←)", ICONS.lastEvent, () => act.event(-1)),
    play,
    iconButton("Next event (→)", ICONS.nextEvent, () => act.event(1)),
    iconButton("Next moment (Page Down)", ICONS.nextMoment, () => act.moment(1)),
    h("div.clock", {role: "timer"}, now, total),
    ...[speed, loop, caption, addNote, model.get_child("tools")],
  )
  return h("div.bar.card", {}, controls, strip.el, note.form)
}
