// The drill's card: the briefing and the marks, and after they are handed in, the score.

const OUTCOMES = {
  found: ["good", "✓ Vessel found"],
  missed: ["bad", "✗ Vessel missed"],
  false: ["bad", "✗ False report"],
  ignored: ["good", "✓ Decoy ignored"],
}

function briefing({briefing, hints}) {
  const paragraphs = briefing.split(/\n\s*\n/).map((text) => h("p", {}, text))
  const left = [...hints]
  const onclick = () => {
    button.before(h("p.hint", {}, left.shift()))
    button.hidden = !left.length
  }
  const button = h("button", {onclick, hidden: left.length ? null : ""}, "Show a hint")
  return h("div.briefing", {}, h("h3", {}, "Briefing"), paragraphs, button)
}

function markRow(model, playhead, {time_s, array, range, band}, place) {
  const text = `${clock(time_s, 0)} ${array}, ${whole(range)}, ${model.task.bands[band]}`
  const remove = () => model.send_msg({marks: model.marks.toSpliced(place, 1)})
  return h("li", {}, [
    h("button.seek", {title: "Go to this blip", onclick: () => playhead.pauseAt(time_s)}, text),
    h("button.remove", {"aria-label": `Unmark ${text}`, onclick: remove}, "×"),
  ])
}

function marking(model, playhead) {
  const {marks, problem} = model
  const rows = marks.map((mark, place) => markRow(model, playhead, mark, place))
  const none = h("p.muted", {}, "None yet. Play, pause, and click a blip of each vessel.")
  const handIn = () => model.send_msg({hand_in: model.marks})
  return [
    h("h3", {}, `Your marks (${marks.length})`),
    marks.length ? h("ul", {}, rows) : none,
    h("p.problem", {role: "alert", hidden: problem ? null : ""}, problem),
    h("button.primary", {onclick: handIn}, "Hand in and reveal"),
  ]
}

function scored({result: {points, passed, verdicts}, task}, playhead) {
  const row = ({outcome, name, why, time_s}) => {
    const [style, label] = OUTCOMES[outcome]
    const parts = [h(`span.${style}`, {}, label), h("b", {}, name), h("span.muted", {}, why)]
    return h("button.verdict", {title: "Go to it", onclick: () => playhead.pauseAt(time_s)}, parts)
  }
  const outcome = `${passed ? "Passed" : "Not passed"}: the pass mark is ${task.pass_mark}`
  return [
    h("div.score", {role: "status"}, h("b", {}, `${points} / 100`), h(passed ? "span.good" : "span.bad", {}, outcome)),
    h("div.verdicts", {}, verdicts.map(row)),
    h("button", {onclick: () => location.reload()}, "Start again"),
  ]
}

// Marks outlast a reload, until they are handed in.
function keepMarks(model) {
  const key = `marks ${model.task.briefing}`, kept = JSON.parse(sessionStorage.getItem(key))
  if (kept) setTimeout(() => model.send_msg({marks: kept}))
  model.on(["marks", "result"], () => sessionStorage.setItem(key, JSON.stringify(model.result ? null : model.marks)))
}

export function render({model, view}) {
  keepMarks(model)
  const [playhead, top, rest] = [playheadOf(view), briefing(model.task), h("div.rest")]
  const fill = () => {
    top.hidden = Boolean(model.result)
    rest.replaceChildren(...(model.result ? scored(model, playhead) : marking(model, playhead)))
  }
  model.on(["marks", "result", "problem"], fill)
  fill()
  return h("aside.card", {}, top, rest)
}
