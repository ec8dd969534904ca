// The scenario as a whole, shown while nothing is selected, and a mission's briefing.

const MOST_ROWS = 60

function overview(board, form) {
  const {key} = board.model, isFree = !board.about.mission
  const setting = (label, path, read) => {
    return isFree && row(label, form.add(textBox(label, (value) => board.ask({do: "setting", path, value})), read))
  }
  const item = (name, symbol, words) => h("button.item", {onclick: () => board.select([name])}, symbol, h("span", {}, name), h("span.muted", {}, words))
  const unit = ({name, type, colour, active, frequency_mhz, scan_mhz}) => {
    const symbol = swatch(key.markers[type], {fill: active ? colour : "#fff8", stroke: active ? "white" : colour})
    return item(name, symbol, !active ? "Off" : `${scan_mhz?.join(" to ") ?? figure(frequency_mhz)} MHz`)
  }
  const flow = ({name, from, to}) => item(name, null, `${from} → ${to ?? "all"}`)
  const listed = (things, show) => [...things.slice(0, MOST_ROWS).map(show), things.length > MOST_ROWS && h("p.muted", {}, `And ${things.length - MOST_ROWS} more.`)]
  const lists = ({flows, script, is_edited, has_run, mission}) => [
    h("h3", {}, "Units"),
    ...listed(board.scene.units, unit),
    (isFree || flows.length > 0) && h("h3", {}, "Flows"),
    ...listed(flows, flow),
    isFree && !flows.length && h("p.muted", {}, "None yet, so a run would send nothing. Take the Flow tool and join two transceivers."),
    script > 0 && h("p.muted", {}, "The map shows the start. The timeline and triggers act in the run."),
    h("div.actions", {},
      has_run && board.site.saves && !mission?.is_secret && h("button", {onclick: () => board.ask({do: "save"})}, "Save the last replay"),
      is_edited && h("button", {onclick: () => board.ask({do: "reset"})}, "Start again")),
  ]
  const warnings = h("div.part")
  warnings.show = async (about) => {
    if (about === warnings.about) return
    warnings.about = about
    const {warnings: found = []} = await board.ask({do: "warnings"})
    warnings.replaceChildren(...(found.length ? [h("h3", {}, "Warnings")] : []), ...found.map((text) => h("p.warning", {}, text)))
  }
  return [
    setting("Title", "name", ({name}) => name),
    setting("Duration", "duration", ({duration}) => duration),
    board.about.terrain_seed !== null && setting("Terrain seed", "terrain.generate.seed", ({terrain_seed}) => terrain_seed),
    livePart(form, (about) => about, lists),
    isFree && form.add(warnings, (about) => about),
  ]
}

class Briefing {
  constructor(board) {
    this.board = board
    // It takes its room from the start, since Bokeh misses a resize while it first draws.
    this.el = h("section.briefing", {"aria-label": "Mission", hidden: board.site.is_mission ? null : ""})
  }

  draw() {
    const {board, el} = this, {about, debriefing, site} = board, {mission} = about
    if (!board.layers.isStale("briefing", about, debriefing)) return
    el.hidden = !mission
    if (!mission) return
    const results = debriefing?.results ?? mission.objectives.map((sentence) => ({sentence}))
    const objective = ({sentence, met, why}) => {
      const [state, sign] = met === undefined ? ["open", ""] : met ? ["met", "✓"] : ["missed", "✕"]
      const words = h("div", {}, h("b", {}, sentence), why && h("div.muted", {}, why))
      return h(`li.${state}`, {}, h("i", {role: "img", "aria-label": state}, sign), words)
    }
    const count = results.filter(({met}) => met).length, isWon = debriefing && count === results.length
    const link = (words, href, kind = "") => h(`button${kind}`, {onclick: () => location.assign(href)}, words)
    const outcome = debriefing && h(
      `div.outcome.${isWon ? "won" : "lost"}`, {role: "status"},
      h("b", {}, isWon ? "Mission accomplished" : `${count} of ${results.length} met`),
      !about.is_run_current && h("span.muted", {}, "before your last changes"),
      isWon && site.next && link("Next", site.next, ".primary"),
    )
    const hint = h("button", {onclick: () => board.ask({do: "hint"})}, mission.hints.length ? "Another hint" : "A hint")
    const parts = [
      h("h3", {}, "Briefing"),
      ...mission.briefing.split(/\n\s*\n/).map((paragraph) => h("p", {}, paragraph)),
      h("h3", {}, "Objectives"),
      outcome,
      h("ul", {}, results.map(objective)),
      !debriefing && h("p.muted", {}, "Press Run to try them."),
      ...mission.hints.map((text) => h("p.hint", {}, text)),
      mission.hints_left > 0 && !isWon && h("div.actions", {}, hint),
    ]
    el.replaceChildren(...parts.filter(Boolean))
    if (board.layers.isStale("debriefing", debriefing) && debriefing) el.querySelector("ul").scrollIntoView({block: "nearest"})
  }
}
