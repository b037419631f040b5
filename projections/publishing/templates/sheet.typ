// All of the sheet's text arrives in `sys.inputs` as strings, which Typst never evaluates.
#let sheet = json(bytes(sys.inputs.sheet))
#let small-page = sys.inputs.paper in ("a5", "us-trade")
#let grey = luma(85)
#let faint = 0.4pt + luma(170)

#set document(title: sheet.name, date: none)
#set page(paper: sys.inputs.paper, margin: if small-page { 12mm } else { 18mm })
#set text(font: "Libertinus Serif", size: if small-page { 9.5pt } else { 12pt })
#set par(leading: 0.55em, spacing: 0.55em)
#set block(spacing: 0.7em)
#show regex("[\"']"): mark => smartquote(double: mark.text == "\"")
// A word longer than a column may break anywhere.
#show regex("[^\s\u{200b}]{18,}"): word => word.text.clusters().join("\u{200b}")

#let styled(runs) = for (words, styles) in runs {
  let body = words
  if "italic" in styles { body = emph(body) }
  if "bold" in styles { body = strong(body) }
  if "struck" in styles { body = strike(body) }
  body
}
#let spaced(body) = text(tracking: 0.07em, smallcaps(all: true, body))
#let aside(body) = text(size: 0.85em, fill: grey, body)
#let title(body) = block(width: 100%, above: 1.5em, inset: (bottom: 0.35em), stroke: (bottom: 0.7pt), spaced(body))
#let ruled(body) = block(width: 100%, spacing: 0pt, inset: (y: 0.5em), stroke: (bottom: faint), body)
#let blank = ruled(hide[x])
#let rest(list, most) = if list.count > most { block(aside(emph[and #(list.count - most) more])) }
#let first(list, most) = list.entries.slice(0, calc.min(most, list.entries.len()))

// Each number has room beside it for the next, and the last row is filled with empty boxes.
#let boxes(list, most, spare) = {
  let cell((name, value)) = grid.cell(stroke: faint, inset: 0.5em, {
    block(aside(name))
    text(size: if value.len() > 11 { 0.95em } else { 1.4em }, value + hide[0])
  })
  let shown = first(list, most)
  let empty = calc.rem(4 - calc.rem(shown.len(), 4), 4)
  if empty == 0 and spare > 1 { empty = 4 }
  grid(columns: (1fr,) * 4, gutter: 0.5em, ..shown.map(cell), ..(cell((hide[x], "")),) * if spare > 0 { empty } else { 0 })
  rest(list, most)
}

#let track(it) = (
  spaced(it.label),
  range(it.most).map(n => box(circle(radius: 0.5em, stroke: 0.7pt, fill: if n < it.value { luma(60) }))).join(h(0.45em)),
  if it.lost [#strike(it.note) #aside[lost]] else if it.note != "" [#box(square(size: 0.7em, stroke: 0.6pt)) #h(0.2em) #it.note],
)

#let part(it, most) = {
  if it.title != "" { title(it.title) } else { v(0.8em) }
  for (label, runs) in it.words { ruled(grid(columns: (6.5em, 1fr), spaced(label), styled(runs))) }
  if it.tracks != () {
    block(above: 1.2em, grid(columns: (6.5em, 13em, auto), row-gutter: 0.8em, align: horizon, ..it.tracks.map(track).flatten()))
  }
  if it.numbers.count > 0 { boxes(it.numbers, most, 0) }
}

#let item((name, note)) = ruled[#name #aside(note)]
#let tie((others, views)) = ruled({
  others
  for (by, runs) in views { block(above: 0.5em, aside[#by: #styled(runs)]) }
})
#let lines(name, list, row, most, spare, columns: 1) = {
  title(name)
  v(-0.7em)
  grid(columns: (1fr,) * columns, column-gutter: 2em, align: bottom, ..first(list, most).map(row), ..(blank,) * spare)
  rest(list, most)
}

#let body(most, spare) = {
  let name = {
    block(text(size: if sheet.name.len() > 40 { 1.5em } else { 2.6em }, sheet.name), below: 1.1em)
    if sheet.about != "" { block(emph(sheet.about)) }
    block(aside(sheet.source))
  }
  if sheet.portrait == none { name } else {
    grid(columns: (1fr, auto), gutter: 1em, align: horizon, name, box(width: 11em, align(right, image(sheet.portrait, height: 9em, fit: "contain"))))
  }
  for game in sheet.parts { part(game, most) }
  title[Counters]
  boxes(sheet.counters, most, if sheet.counters.count == 0 { 2 } else { calc.min(spare, 1) })
  let beside(..halves) = block(above: 1.5em, grid(columns: (1fr, 1fr), gutter: 2em, ..halves))
  let bonds = lines([Bonds], sheet.bonds, tie, calc.div-euclid(most, 4), spare)
  let rivalries = lines([Rivalries], sheet.rivalries, tie, calc.div-euclid(most, 4), spare)
  if sheet.items.count > 10 {
    lines([Items], sheet.items, item, 3 * most, 3 * spare, columns: 3)
    beside(bonds, rivalries)
  } else {
    beside(lines([Items], sheet.items, item, 3 * most, 2 * spare + 1), bonds + rivalries)
  }
  title[Notes]
}

#set page(footer: text(size: 0.65em, fill: grey, {
  sheet.credits
  if sys.inputs.missing != "" [ A code such as \[U+1F980\] stands for a character that no font at hand could print.]
}))

// To stay on one page, give up blank lines, then the size of the type, then the ends of lists.
#let ways = (
  (1, 60, 3), (1, 60, 2), (1, 60, 1), (0.85, 60, 1), (0.72, 60, 1),
  ..(48, 40, 32, 24, 16, 12, 8, 4).map(most => (0.72, most, 1)),
  (0.5, 4, 0),
)
#layout(room => {
  let set-as((scale, most, spare)) = block(width: room.width, text(size: scale * 1em, body(most, spare)))
  let line = measure(blank).height
  let fits(way) = measure(set-as(way)).height + 2 * line <= room.height
  let way = ways.find(fits)
  let chosen = set-as(if way == none { ways.last() } else { way })
  let left = calc.max(0, calc.floor((room.height - measure(chosen).height) / line))
  block(height: room.height, breakable: false, stack(chosen, ..(blank,) * left))
})
