// The map of a run that is still going: it draws from the latest stretch that Python has sent.

class LiveFeed extends Feed {
  peek(key) {
    return key.startsWith("window:") ? this.tables : super.peek(key)
  }

  async take(latest) {
    const tables = await unpack((this.latest = latest).piece)
    if (latest !== this.latest) return
    // Whatever was still heard when the stretch was cut is drawn at that instant too.
    for (const ends_s of [tables.sightings.end_s, tables.fixes.heard_until_s]) {
      ends_s.forEach((end_s, row) => end_s >= latest.end_s - INSTANT_S && (ends_s[row] = Infinity))
    }
    this.tables = tables
    this.run.contacts = latest.contacts
    this.arrived()
  }
}

export function render({model, view}) {
  const page = new MapPage(model, view)
  page.feed = new LiveFeed(model, page.redraw)
  page.scene = new Scene(page.feed.run)
  const take = () => model.latest && page.feed.take(model.latest)
  model.on("latest", take)
  take()
  return page.el
}
