export function render({model, view}) {
  return new MapPage(model, view).el
}
