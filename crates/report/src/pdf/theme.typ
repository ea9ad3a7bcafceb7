// The colours, type and plain shapes of a document.

#let ink = rgb("#17202b")
#let muted = rgb("#5b6675")
#let rule = rgb("#dfe3e8")
#let wash = rgb("#f5f7f9")
#let accent = rgb("#2456c8")
#let danger = rgb("#c0362c")
#let caution = rgb("#d18a1f")
#let grade-colours = (
  verified: rgb("#1d7f56"),
  asserted: rgb("#3b6fd4"),
  imported: rgb("#8d7ac4"),
  "none": caution,
)
#let day-colours = (
  recorded: rgb("#7fa3e8"),
  partly: rgb("#e8b04f"),
  silent: danger,
  paused: rgb("#6b7280"),
  quiet: rule,
  outside: none,
)
#let tones = (good: rgb("#17704b"), warn: rgb("#8a5700"), bad: danger)

#let hairline = 0.5pt + rule
#let quiet(body) = text(fill: muted, body)
#let small(body) = text(size: 7.5pt, fill: muted, body)
#let caption(body) = text(size: 7pt, weight: 600, fill: muted, body)
#let mono(body) = text(font: "JetBrains Mono", size: 0.92em, top-edge: 0.79em, body)

// Lines do not break within a word, nor at the spaces in a run of punctuation.
#let unbreakable = regex("[^ ]{12,}|\\W{12,}")

// Any text may be from the log. It may also break at the empty boxes, which add nothing to what a reader copies.
#let logged(value) = {
  let end = 0
  for word in value.matches(unbreakable) {
    let letters = word.text.clusters()
    let pieces = letters.chunks(5).map(piece => piece.join()).join(box())
    value.slice(end, word.start)
    // A word that a line can probably hold moves to the next one whole.
    if letters.len() <= 30 { box(pieces) } else { pieces }
    end = word.end
  }
  value.slice(end)
}

#let toned(line) = {
  let body = logged(line.text)
  if line.tone == "strong" { text(weight: 600, body) }
  else if line.tone == "quiet" { small(body) }
  else if line.tone == "code" { mono(body) }
  else { text(fill: tones.at(line.tone, default: ink), body) }
}

#let lines(cell) = [#cell.map(toned).join(linebreak())]

#let swatch(colour) = box(width: 6pt, height: 6pt, radius: 1.5pt, fill: colour) + h(5pt)

#let notice(colour, title, body) = block(
  width: 100%,
  inset: (x: 10pt, y: 8pt),
  fill: colour.lighten(92%),
  stroke: (left: 2pt + colour),
  breakable: false,
  [#strong(title) #body],
)

#let listing(body) = block(width: 100%, inset: 8pt, radius: 3pt, fill: wash, breakable: false, {
  set text(size: 7.4pt)
  mono(body)
})

#let pairs(..cells) = grid(
  columns: (88pt, 1fr),
  column-gutter: 6pt,
  row-gutter: 6.5pt,
  ..cells.pos().chunks(2).map(((name, value)) => (quiet(name), value)).flatten(),
)

#let tiles(..items) = grid(
  columns: items.pos().map(_ => 1fr),
  inset: (x: 10pt, y: 9pt),
  stroke: hairline,
  ..items.pos().map(((name, value, remark)) => stack(
    spacing: 6pt,
    caption(name),
    text(size: 17pt, weight: 600, value),
    small(remark),
  )),
)

#let rows(columns, cells, is-tall: false) = {
  set text(size: 8pt)
  set par(leading: 0.55em)
  let gap(x) = if columns.at(x - 1).is_number and not columns.at(x).is_number { 22pt } else { 8pt }
  set table.cell(breakable: false)
  // A short table moves to the next page whole.
  block(breakable: cells.len() > 10 or is-tall, table(
    columns: columns.map(column => column.width * 1fr),
    align: columns.map(column => if column.is_number { right } else { left }),
    inset: (x, _) => (left: if x == 0 { 0pt } else { gap(x) }, right: 0pt, y: 4.6pt),
    stroke: (_, y) => (bottom: if y == 0 { 0.6pt + muted } else { hairline }),
    table.header(..columns.map(column => caption(column.title))),
    ..cells.flatten(),
  ))
}

#let paper(title: "", head: (), foot: none, language: "en", page-label: "", body) = {
  set document(title: title)
  // The fonts' contextual forms would turn a logged "->" into an arrow.
  set text(font: "Inter", size: 8.8pt, fill: ink, lang: language, hyphenate: false, features: (calt: 0))
  set par(leading: 0.62em, spacing: 1.05em)
  set strong(delta: 200)
  set list(marker: quiet[•], spacing: 0.9em)
  let margin-line(left-side, right-side) = {
    set text(size: 7pt, fill: muted)
    grid(columns: (1fr, auto), column-gutter: 16pt, left-side, right-side)
  }
  set page(
    paper: "a4",
    margin: (x: 19mm, top: 23mm, bottom: 21mm),
    header: margin-line(..head),
    footer: margin-line(foot, context page-label.replace("PAGE", str(here().page())).replace("COUNT", str(counter(page).final().first()))),
  )
  show heading.where(level: 1): it => block(above: 17pt, below: 9pt, sticky: true, {
    set text(size: 12pt, weight: 600)
    text(fill: accent, counter(heading).display("1")) + h(8pt) + it.body
  })
  show heading.where(level: 2): it => block(above: 14pt, below: 7pt, sticky: true, text(9.3pt, weight: 600, it.body))
  set heading(numbering: (..levels) => if levels.pos().len() == 1 { str(levels.pos().first()) })
  body
}
