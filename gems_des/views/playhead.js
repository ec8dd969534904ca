// What every page's script starts with: the document's one playhead, and small DOM helpers.

const INSTANT_S = 1e-9

class Playhead extends EventTarget {
  time_s = 0
  end_s = 0
  playing = false
  speed = 1
  loop = null // [start_s, end_s]
  moments = [] // {time_s, kind, text}, in order of time.
  hidesFuture = false // True in a side's or an operator's view.
  isOperator = false
  isLed = false // True where only Python's cue moves it: in a class, or a live exercise.
  until_s = Infinity // How far a led playhead may play on.
  conduct = null // A function, where play, pause and speed are orders to a live exercise.
  removeNote = null // A function, where notes can be deleted.
  followers = new Set()
  memory = {} // What pages keep across a change of viewpoint, such as the map's zoom.

  // Move, as a user's act. The transport tells Python.
  seek(time_s) {
    if (this.isLed) return
    this.show(time_s)
    this.announce("cue")
  }

  pauseAt(time_s) {
    if (this.isLed) return
    this.playing = false
    this.seek(time_s)
  }

  // A range of no length ends the loop.
  setLoop(a_s, b_s) {
    if (this.isLed) return
    this.loop = a_s === b_s ? null : [Math.min(a_s, b_s), Math.max(a_s, b_s)]
    this.seek(this.time_s)
  }

  // How many of the moments have happened.
  passed() {
    return this.moments.findLastIndex(({time_s}) => time_s <= this.time_s + INSTANT_S) + 1
  }

  show(time_s) {
    this.time_s = Math.min(Math.max(time_s, 0), this.end_s, this.until_s)
    for (const follower of this.shown()) follower.draw(this.time_s)
  }

  shown() {
    return [...this.followers].filter(({el}) => el.checkVisibility())
  }

  announce(name) {
    this.dispatchEvent(new Event(name))
  }
}

function playheadOf(view) {
  return (view.model.document.gemsPlayhead ??= new Playhead())
}

// Calls `draw(time_s)` whenever the playhead moves, the theme changes or the page comes into
// sight, while it is in sight. `step(time_s, direction)`, if given, returns the time of the page's
// next (1) or previous (-1) event or undefined, or a promise of that. Returns the playhead.
function follow(view, draw, step) {
  const playhead = playheadOf(view)
  const follower = {el: view.el, draw, step}
  const redraw = () => view.el.checkVisibility() && draw(playhead.time_s)
  const observer = new ResizeObserver(redraw)
  playhead.followers.add(follower)
  observer.observe(view.el)
  view.model_proxy.on("remove", () => {
    playhead.followers.delete(follower)
    observer.disconnect()
  })
  return playhead
}

// The nearest of some times, in any order, that lies after (1) or before (-1) `time_s`.
function nearest(times_s, time_s, direction) {
  let best
  for (const t of times_s) {
    const isBeyond = t != null && (t - time_s) * direction > INSTANT_S
    if (isBeyond && (best === undefined || (t - best) * direction < 0)) best = t
  }
  return best
}

// 1:05.3, or 1:02:05.3 past an hour.
function clock(time_s, decimals = 1) {
  const scale = 10 ** decimals
  const ticks = Math.floor((time_s + INSTANT_S) * scale)
  const minutes = Math.floor(ticks / scale / 60)
  const seconds = (ticks / scale - minutes * 60).toFixed(decimals)
  const padded = seconds.padStart(decimals ? decimals + 3 : 2, "0")
  if (minutes < 60) return `${minutes}:${padded}`
  return `${Math.floor(minutes / 60)}:${String(minutes % 60).padStart(2, "0")}:${padded}`
}

// h("button.icon", {onclick, "aria-label": ..}, child, "text"). Strings stay text, never markup.
function h(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".")
  const isSvg = ["svg", "path", "text"].includes(tag)
  const el = document.createElementNS(`http://www.w3.org/${isSvg ? "2000/svg" : "1999/xhtml"}`, tag)
  el.classList.add(...classes)
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) el.addEventListener(key.slice(2), value)
    else if (value != null) el.setAttribute(key, value)
  }
  el.append(...children.flat().filter((child) => child != null && child !== false))
  return el
}

const whole = (value) => Math.round(value).toLocaleString("en")

// `options` are [value, text] pairs.
function picker(label, options, chosen, choose) {
  const onchange = () => choose(options[select.selectedIndex][0])
  const select = h("select", {"aria-label": label, onchange}, options.map(([, text]) => h("option", {}, text)))
  select.selectedIndex = options.findIndex(([value]) => value === chosen)
  return select
}

const asOptions = (values, text = String) => values.map((value) => [value, text(value)])

// Returns ask(question), a promise of the answer that Python sends with the same `id`.
function asker(model) {
  const waiting = new Map()
  let lastId = 0
  model.on("msg:custom", (answer) => {
    waiting.get(answer.id)?.(answer)
    waiting.delete(answer.id)
  })
  return (question) => new Promise((resolve) => {
    waiting.set(++lastId, resolve)
    model.send_msg({...question, id: lastId})
  })
}

function saveFile({name, text}, type = "text/yaml") {
  const href = URL.createObjectURL(new Blob([text], {type}))
  h("a", {href, download: name}).click()
  setTimeout(() => URL.revokeObjectURL(href), 60_000)
}

// `path` is drawn in a box of 24 by 24.
function iconButton(label, path, onclick) {
  const icon = h("svg", {viewBox: "0 0 24 24"}, h("path", {d: path, "fill-rule": "evenodd"}))
  return h("button.icon", {title: label, "aria-label": label, onclick}, icon)
}
