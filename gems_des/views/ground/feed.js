// Gets the pieces that Python works out, from the page itself or from the server.

const MOST_KEPT = {window: 8, sight: 200, profile: 200}
let lastTicket = 0

class Feed {
  // `arrived` is called whenever a piece that `peek` lacked has come.
  constructor(model, arrived) {
    Object.assign(this, {model, arrived, run: model.run, problem: ""})
    this.kept = {window: new Map(), sight: new Map(), profile: new Map()}
    this.busy = new Set()
    this.waiting = new Map()
  }

  answer({ticket, piece, problem}) {
    if (problem) this.problem = problem
    this.waiting.get(ticket)?.(piece ?? null)
    this.waiting.delete(ticket)
  }

  // Resolves to null if the piece cannot be had.
  async get(key) {
    const [kind] = key.split(":"), kept = this.kept[kind]
    if (kept.has(key)) return kept.get(key)
    let piece = this.run.pieces[key] ?? null
    if (!piece && this.run.is_served) {
      const ticket = ++lastTicket
      const reply = new Promise((resolve) => this.waiting.set(ticket, resolve))
      this.model.send_msg({key, ticket})
      piece = await reply
    }
    if (piece && kind === "window") piece = await unpack(piece)
    kept.set(key, piece)
    if (kept.size > MOST_KEPT[kind]) kept.delete(kept.keys().next().value)
    return piece
  }

  // Undefined until the piece is here. One of a kind is asked for at a time, so that scrubbing
  // builds up no backlog.
  peek(key) {
    const [kind] = key.split(":"), kept = this.kept[kind], piece = kept.get(key)
    if (kept.delete(key)) kept.set(key, piece)
    else if (!this.busy.has(kind)) {
      this.busy.add(kind)
      this.get(key).then(() => (this.busy.delete(kind), this.arrived()))
    }
    return piece
  }

  windowIndex(time_s) {
    return this.run.starts_s.findLastIndex((start_s) => start_s <= time_s)
  }

  // The time of the next (1) or previous (-1) start or end of a hop, link, queue or sighting.
  async step(time_s, direction) {
    const {starts_s} = this.run
    for (let index = this.windowIndex(time_s); index in starts_s; index += direction) {
      const tables = await this.get(`window:${index}`)
      if (!tables) return
      const {hops, links, queues, sightings} = tables
      const edges = [hops, links, queues, sightings].flatMap(({start_s, end_s}) => [start_s, end_s])
      const found = nearest(edges.map((edge) => nearest(edge, time_s, direction)), time_s, direction)
      if (found >= starts_s[index] && found <= (starts_s[index + 1] ?? Number.MAX_VALUE)) return found
    }
  }
}

async function unpack({tables, bytes}) {
  const binary = atob(bytes), packed = new Uint8Array(binary.length)
  for (let i = 0; i < binary.length; i++) packed[i] = binary.charCodeAt(i)
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"))
  const numbers = new Float64Array(await new Response(stream).arrayBuffer())
  let at = 0
  const table = (rows, columns) => columns.map((name) => [name, numbers.subarray(at, (at += rows))])
  return Object.fromEntries(
    tables.map(([name, rows, columns]) => [name, Object.fromEntries(table(rows, columns))]),
  )
}

// The indices of a table's rows that hold at a time, or did up to `grace_s` before it.
function holding({start_s, end_s}, time_s, grace_s = 0) {
  const rows = [], now_s = time_s + INSTANT_S, since_s = now_s - grace_s
  for (let i = 0; i < start_s.length; i++) if (start_s[i] <= now_s && end_s[i] > since_s) rows.push(i)
  return rows
}

function rowOf(table, index) {
  const row = {}
  for (const name in table) row[name] = table[name][index]
  return row
}
