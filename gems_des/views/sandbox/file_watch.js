// Asks after the scenario's file: reloads the page when it changes, or shows what is wrong in it.

const POLL_MS = 500

export function render({model}) {
  const problems = h("pre.problems.floating", {role: "alert", hidden: ""})
  const timer = setInterval(() => model.send_msg({}), POLL_MS)
  model.on("msg:custom", (told) => {
    if (told.reload) {
      clearInterval(timer)
      location.reload()
    }
    problems.hidden = !told.problems.length
    problems.textContent = told.problems.join("\n")
  })
  return problems
}
