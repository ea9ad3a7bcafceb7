// Draws a Document. Its strings are placed as they are, and never evaluated.

#import "theme.typ": *

#let data = json("data.json")
#let labels = data.labels

#let provision(it) = block(width: 100%, breakable: false, stroke: hairline, radius: 3pt, clip: true, above: 8pt, {
  set text(size: 8pt)
  let verdict(cell) = stack(spacing: 5.5pt, text(size: 9pt, weight: 600, toned(cell.first())), ..cell.slice(1).map(toned))
  let remedies = it.to_close.map(remedy => [#strong(labels.to-close) #logged(remedy)])
  let records = if it.records.len() > 0 { (small[#labels.records #it.records.map(str).join(", ")],) } else { () }
  grid(
    columns: (1fr, 2.3fr),
    inset: (x: 9pt, y: 7pt),
    grid.cell(colspan: 2, fill: wash, [#text(size: 9pt, weight: 600)[#labels.article #it.number] #h(6pt) #logged(it.requirement)]),
    grid.cell(stroke: (right: hairline), stack(spacing: 5pt, caption(labels.binds), verdict(it.binding))),
    stack(spacing: 5.5pt, caption(labels.evidence), verdict(it.evidence), ..remedies, ..records),
  )
})

#let chart(it) = block(breakable: false, above: 12pt, {
  let height = 60pt
  let column((_, counts)) = stack(dir: btt, ..counts.zip(it.grades).filter(((count, _)) => count > 0).map(((count, grade)) => {
    // A share too small to see still gets a sliver.
    rect(width: 100%, height: calc.max(count / it.top * height, 0.5pt), fill: grade-colours.at(grade.first()))
  }))
  let legend = it.grades.map(((grade, name)) => swatch(grade-colours.at(grade)) + small(name)).join(h(10pt))
  grid(columns: (1fr, auto), caption(it.caption), legend)
  v(-2pt)
  grid(
    columns: (auto, 1fr),
    column-gutter: 5pt,
    row-gutter: 4pt,
    grid(rows: (height / 2,) * 2, align(top + right, small(it.top_label)), align(bottom + right, small[0])),
    block(stroke: (y: hairline), grid(
      columns: (1fr,) * it.columns.len(), rows: height, column-gutter: 2pt, align: bottom, ..it.columns.map(column),
    )),
    none,
    small(it.columns.first().first()) + h(1fr) + if it.columns.len() > 1 { small(it.columns.last().first()) },
  )
})

#let calendar(it) = block(breakable: false, above: 8pt, {
  let legend = it.legend.map(((state, name)) => box(swatch(day-colours.at(state)) + small(name))).join(h(10pt))
  let day(state) = rect(width: 100%, height: 7pt, radius: 1pt, stroke: none, fill: day-colours.at(state))
  let month((name, days)) = (small(name), ..days.map(day), ..(none,) * (31 - days.len()))
  let scale = range(1, 32).map(day => if day == 1 or calc.rem(day, 5) == 0 { align(center, small(str(day))) })
  caption(it.caption)
  v(-3pt)
  grid(columns: (68pt,) + (1fr,) * 31, gutter: 1.6pt, align: horizon, none, ..scale, ..it.months.map(month).flatten())
  v(-3pt)
  pad(left: 69.6pt, legend)
})

#let chain((nodes, remark)) = block(breakable: false, spacing: 6pt, {
  set text(size: 8pt)
  let node(line) = box(inset: (x: 6pt, y: 4.5pt), radius: 3pt, stroke: 0.6pt + tones.at(line.tone, default: muted), toned(line))
  grid(columns: (1fr, auto), column-gutter: 8pt, align: horizon, nodes.map(node).join(box(inset: (x: 4pt, y: 4.5pt), quiet[→])), toned(remark))
})

#let drawers = (
  heading: it => heading(level: 1, it),
  subheading: it => heading(level: 2, it),
  paragraph: it => par(toned(it)),
  notice: ((tone, title, body)) => notice(tones.at(tone, default: accent), logged(title), logged(body)),
  bullets: it => list(..it.map(toned)),
  pairs: it => pairs(..it.map(((name, cell)) => (name, lines(cell))).flatten()),
  tiles: it => block(breakable: false, tiles(..it.map(((name, figure, remark)) => (name, figure.text, remark)))),
  table: ((columns, cells)) => rows(
    columns,
    cells.map(row => row.map(lines)),
    is-tall: cells.flatten().map(line => line.text.len()).sum(default: 0) > 900,
  ),
  chart: chart,
  calendar: calendar,
  chains: it => it.map(chain).join(),
  provision: provision,
  listing: it => listing(it.map(logged).join(linebreak())),
)

#set document(keywords: data.keywords)
#show: paper.with(
  title: data.kind + ": " + data.title,
  head: ([#text(fill: accent, weight: 600)[Whosent] #h(6pt) #data.kind], data.head),
  foot: data.foot,
  language: data.language,
  page-label: labels.page,
)
#if data.has_checkpoint {
  pdf.attach("checkpoint.txt", relationship: "source", mime-type: "text/plain", description: "The signed checkpoint")
}

#block(below: 8pt, text(size: 21pt, weight: 600, logged(data.title)))
#block(below: 14pt, text(size: 10.5pt, fill: muted, data.kind))

#if data.no_glyphs != none { notice(caution, data.no_glyphs, labels.no-glyphs-meaning) }

#for item in data.blocks {
  let (kind, content) = item.pairs().first()
  drawers.at(kind)(content)
}
