// The bar above the map: tools, history, the course, and Run.

const EDIT_ICONS = {
  select: "M6 3l13 9-6 1.5 3.5 6-2.3 1.3-3.4-6.1L6 19z",
  transceiver: "M12 5a7 7 0 100 14 7 7 0 000-14z",
  jammer: "M12 4l9 15H3z",
  sensor: "M12 3l7 9-7 9-7-9z",
  flow: "M3 11h12V6l7 6-7 6v-5H3z",
  undo: "M9 4v4h5a6 6 0 010 12H9v-2h5a4 4 0 000-8H9v4L3 9z",
  redo: "M15 4v4h-5a6 6 0 000 12h5v-2h-5a4 4 0 010-8h5v4l6-5z",
  download: "M11 3h2v8h4l-5 6-5-6h4zM4 19h16v2H4z",
  run: "M7 4l13 8-13 8z",
}
const TOOL_KEYS = {select: "V", transceiver: "T", jammer: "J", sensor: "S", flow: "F"}

const icon = (name) => h("svg", {viewBox: "0 0 24 24"}, h("path", {d: EDIT_ICONS[name]}))

class Toolbar {
  constructor(board) {
    this.board = board
    const tool = (name) => {
      const title = `${{select: "Select and drag", flow: "Draw a flow of messages"}[name] ?? `Add a ${name}`} (${TOOL_KEYS[name]})`
      return [name, h("button", {title, onclick: () => board.choose(name)}, icon(name), capital(name), h("b"))]
    }
    this.tools = new Map(Object.keys(TOOL_KEYS).map(tool))
    this.undo = iconButton("Undo", EDIT_ICONS.undo, () => board.ask({do: "undo"}))
    this.redo = iconButton("Redo", EDIT_ICONS.redo, () => board.ask({do: "redo"}))
    this.advice = h("span.advice.muted")
    this.replay = h("button", {onclick: () => location.assign(board.site.replay)}, "Last replay")
    this.runWords = h("span", {}, "Run")
    this.course = h("select", {"aria-label": "Course", onchange: ({target}) => location.assign(target.value)})
    const download = h("button", {title: "The scenario as YAML", onclick: () => this.download()}, icon("download"), "Download")
    const run = h("button.primary.run", {title: "Ctrl+Enter", onclick: () => board.run()}, icon("run"), this.runWords)
    const tools = h("div.kit", {role: "group", "aria-label": "Tools"}, ...this.tools.values())
    this.el = h("div.toolbar.card", {}, tools, this.undo, this.redo, this.advice, this.course, download, this.replay, run)
  }

  async download() {
    const {file} = await this.board.ask({do: "download"})
    saveFile(file)
  }

  // `share` is null once the run is over.
  showProgress(share) {
    this.isRunning = share !== null
    this.runWords.textContent = share ? `Stop at ${Math.floor(100 * share)}%` : this.isRunning ? "Running…" : "Run"
  }

  draw() {
    const {board} = this, {about, tool, gestures: {flowStart}, debriefing} = board, {mission} = about
    if (!board.layers.isStale("toolbar", about, tool, flowStart)) return
    for (const [name, button] of this.tools) {
      const stock = mission?.stock[name]
      button.setAttribute("aria-pressed", name === tool)
      button.hidden = Boolean(mission) && name !== "select" && !stock
      button.disabled = stock?.left === 0
      button.lastChild.textContent = stock ? `${stock.left} left` : ""
    }
    for (const [act, keys] of [["undo", "Ctrl+Z"], ["redo", "Ctrl+Shift+Z"]]) {
      this[act].disabled = !about[act]
      this[act].title = `${capital(act)} ${about[act] ?? ""} (${keys})`
    }
    this.replay.hidden = !about.has_run
    const flow = flowStart ? `Now click the transceiver that ${flowStart} sends to.` : "Click the sender, then the receiver."
    const isFixed = mission && !Object.values(mission.limits).some(({position}) => position)
    const select = `${isFixed ? "Click a unit to tune it" : "Drag a unit"}. Click a link to see why.`
    this.advice.textContent = {select, flow}[tool] ?? `Click the map to put a ${tool} there.`
    const isWon = debriefing?.results.every(({met}) => met)
    if (board.layers.isStale("course", isWon)) this.listCourse(isWon)
  }

  listCourse(isWon) {
    const {course} = this.board.site
    const option = ({title, href, is_open, is_won}) => {
      return h("option", {value: href, selected: is_open ? "" : null}, `${title}${is_won || (is_open && isWon) ? " ✓" : ""}`)
    }
    const isListed = course.some(({is_open}) => is_open)
    this.course.replaceChildren(...(isListed ? [] : [h("option", {value: ""}, "Lessons and missions…")]), ...course.map(option))
    this.course.title = "Lessons and missions"
  }
}
