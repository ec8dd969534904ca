// The timeline strip: lanes of moments over a time axis, with the playhead and the loop.

const LANES = [
  ["Notes", ["note", "annotation"]],
  ["Changes", ["change", "jamming"]],
  ["Links", ["restored", "lost"]],
  ["Contacts", ["contact"]],
  ["Messages", ["failed"]],
]
const TICKS_S = [0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21600]

class Strip {
  constructor(playhead) {
    this.playhead = playhead
    this.marks = []
    this.names = h("div.names")
    this.lanes = h("div.lanes")
    this.axis = h("div.axis")
    this.played = h("div.played")
    this.needle = h("div.needle")
    this.band = h("div.band", {}, this.handle(0), this.handle(1))
    this.tip = h("div.tip", {hidden: ""})
    const slider = {role: "slider", tabindex: 0, "aria-label": "Playhead", "aria-valuemin": 0}
    this.track = h("div.track", slider, this.played, this.band, this.axis, this.needle)
    this.body = h("div.body", {}, this.track, this.lanes, this.tip)
    this.el = h("div.strip", {}, this.names, this.body)
    this.track.addEventListener("pointerdown", (down) => {
      const from_s = this.timeAt(down)
      const scrub = (time_s) => playhead.seek(time_s)
      this.drag(down, down.shiftKey ? (time_s) => playhead.setLoop(from_s, time_s) : scrub)
    })
  }

  timeAt({clientX}) {
    const {left, width} = this.track.getBoundingClientRect()
    return Math.min(Math.max((clientX - left) / width, 0), 1) * this.playhead.end_s
  }

  percent(time_s) {
    return `${(100 * time_s) / (this.playhead.end_s || 1)}%`
  }

  drag(down, move) {
    const target = down.currentTarget
    down.stopPropagation()
    target.setPointerCapture(down.pointerId)
    target.onpointermove = (event) => move(this.timeAt(event))
    target.onlostpointercapture = () => (target.onpointermove = null)
    move(this.timeAt(down))
  }

  handle(end) {
    const onpointerdown = (down) => {
      const other_s = this.playhead.loop[1 - end]
      this.drag(down, (time_s) => this.playhead.setLoop(other_s, time_s))
    }
    return h("div.handle", {onpointerdown, title: `Drag the loop's ${end ? "end" : "start"}`})
  }

  // An empty lane is left out, unless that would tell a side what is to come.
  build() {
    const {moments, hidesFuture, end_s} = this.playhead
    const has = (kinds) => moments.some(({kind}) => kinds.includes(kind))
    const possible = this.playhead.isOperator ? LANES.slice(1, 2) : LANES.slice(1)
    const lanes = hidesFuture ? possible : LANES.filter(([, kinds]) => has(kinds))
    this.marks = moments.map((moment) => ({moment, el: this.mark(moment)}))
    this.names.replaceChildren(...lanes.map(([name]) => h("span", {}, name)))
    const within = (kinds) => this.marks.filter(({moment}) => kinds.includes(moment.kind))
    this.lanes.replaceChildren(
      ...lanes.map(([, kinds]) => h("div.lane", {}, within(kinds).map(({el}) => el))),
    )
    const step_s = TICKS_S.find((step) => end_s / step <= 12) ?? Math.ceil(end_s / 36000) * 3600
    const tick = (_, index) => {
      const style = `left: ${this.percent(index * step_s)}`
      return h("span", {style}, clock(index * step_s, step_s < 1 ? 1 : 0))
    }
    this.axis.replaceChildren(...Array.from({length: Math.floor(end_s / step_s) + 1}, tick))
    this.track.setAttribute("aria-valuemax", end_s)
    this.passed = undefined
  }

  mark({time_s, kind, text}) {
    const words = `${clock(time_s)}  ${text}`
    const onpointerenter = () => {
      const isLate = time_s > this.playhead.end_s / 2
      this.tip.style.left = isLate ? "" : this.percent(time_s)
      this.tip.style.right = isLate ? this.percent(this.playhead.end_s - time_s) : ""
      this.tip.textContent = words
      this.tip.hidden = false
    }
    return h(`button.mark.${kind}`, {
      style: `left: ${this.percent(time_s)}`,
      "aria-label": words,
      tabindex: -1,
      onclick: () => this.playhead.pauseAt(time_s),
      onpointerenter,
      onpointerleave: () => (this.tip.hidden = true),
    })
  }

  draw(time_s) {
    const {loop, hidesFuture} = this.playhead
    const share = time_s / (this.playhead.end_s || 1)
    this.needle.style.translate = `${100 * share}cqw`
    this.played.style.scale = `${share} 1`
    this.track.setAttribute("aria-valuenow", time_s)
    this.band.hidden = !loop
    if (loop) this.band.style.left = this.percent(loop[0])
    if (loop) this.band.style.width = this.percent(loop[1] - loop[0])
    const passed = this.playhead.passed()
    if (passed === this.passed) return
    this.passed = passed
    if (!hidesFuture) return
    this.tip.hidden = true
    this.marks.forEach(({el}, index) => (el.hidden = index >= passed))
  }
}
