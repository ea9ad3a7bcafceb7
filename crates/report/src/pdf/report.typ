// What the report says. Strings from the data are placed as they are, and never evaluated.

#import "theme.typ": *

#let data = json("data.json")
#let is-selection = data.filters.len() > 0
#let count-of(shares, name) = shares.find(share => share.name == name).count
#let total(shares) = shares.map(share => share.count).sum()
#let page-of(target) = context link(target, str(locate(target).page()))

#let named = total(data.attribution) - count-of(data.attribution, "none")
#let verified = count-of(data.attribution, "verified")
#let judged = total(data.authorisation) - count-of(data.authorisation, "unknown")
#let damaged = count-of(data.exceptions, "damaged")
#let scope = if is-selection [this selection] else [this period]

#show: paper.with(
  title: "Article 12 record-keeping report: " + data.title + if is-selection { " (a selection)" },
  head: (
    [#text(fill: accent, weight: 600)[Whosent] #h(6pt) Article 12 record-keeping report],
    {
      if is-selection { text(fill: ink, weight: 600)[A selection] + [ · ] }
      let letters = data.system.clusters()
      if letters.len() > 40 { letters.slice(0, 40).join() + "…" } else { data.system }
    },
  ),
  foot: [Issued #data.issued · checkpoint of #counted(data.size, "record"), root #mono(data.root.slice(0, 16))…],
)

#block(below: 8pt, text(size: 21pt, weight: 600, logged(data.title)))
#block(below: 14pt, text(size: 10.5pt, fill: muted)[Record-keeping report for Article 12 of the EU AI Act])

#pairs(
  [System],
  mono(logged(data.system)),
  [Period],
  {
    if data.from == none [From the start of the log] else [From #strong(data.from)]
    if data.to == none [ up to the time of issue] else [ up to, but not including, #strong(data.to)]
  },
  [Time zone],
  [#data.zone. A record belongs to the period by the time at which it occurred.],
  [Issued],
  [#data.issued, #if data.issued_to == none [at the operator's command line] else [to #logged(data.issued_to)]],
)
#v(3pt)

#if is-selection {
  notice(caution)[This report is a selection, not the whole period.][
    Every figure counts only the records that match:
    #list(..data.filters.map(filter => mono(logged(filter))))
  ]
}
#if damaged > 0 {
  notice(danger)[#counted(damaged, "record") #if damaged == 1 [is] else [are] damaged.][
    The store no longer holds what was signed. See page #page-of(<damaged>).
  ]
}
#if data.to != none and not data.ended {
  notice(accent)[The period had not ended when this report was issued.][More records may follow.]
}

#let shares(grades) = {
  let unreadable = data.actions - total(grades)
  if unreadable > 0 {
    grades.push((name: "unreadable", count: unreadable, meaning: "The record’s grade could not be read."))
  }
  bar(grades, data.actions)
  rows((78pt, 1fr, 48pt, 42pt), (left, left, right, right), ([Grade], [Meaning], [Actions], [Share]), grades.map(
    grade => (
      swatch(grade-colours.at(grade.name)) + capitalised(grade.name),
      quiet(grade.meaning),
      number(grade.count),
      percent(grade.count, data.actions),
    ),
  ))
}

= What was recorded

#if data.records == 0 {
  notice(muted)[#if is-selection [No record in this period matches.] else [The log holds no records for this period.]][
    There are no actions, persons or exceptions to report. This does not show that the system was idle: the log holds
    only what its sources sent.
  ]
} else {
  tiles(
    ([Records], number(data.records), [of every kind]),
    ([Actions], number(data.actions), [calls and agent messages]),
    (
      [Actions that name a person],
      percent(named, data.actions),
      if data.actions == 0 [no actions] else [#percent(verified, data.actions) of actions verified],
    ),
    ([Persons], number(data.persons.count), [named in those actions]),
  )

  if data.actions == 0 [
    None of these records is an action by an agent, so there is nothing to grade.
  ] else [
    The first action occurred at #data.span.first() and the last at #data.span.last().
    #if data.imported == 0 [
      None is marked as imported from a transcript.
    ] else [
      #notice(grade-colours.imported)[
        Imported history: #number(data.imported) of #counted(data.actions, "action")
        (#percent(data.imported, data.actions)).
      ][
        Read from transcripts afterwards, not recorded as they happened. Nothing shows that a transcript was unchanged
        before its import. All figures include them.
      ]
    ]

    #block(breakable: false, above: 14pt)[
      == Attribution: how well each action is tied to a person
      #shares(data.attribution)
    ]

    #block(breakable: false, above: 14pt)[
      == Authorisation: whether each action lay within a directive
      #shares(data.authorisation)
    ]
  ]

  block(breakable: false, above: 14pt)[
    == Records by kind
    #set text(size: 8pt)
    #grid(
      columns: (1fr,) * 4,
      column-gutter: 16pt,
      ..data.kinds.map(kind => block(width: 100%, inset: (y: 4.6pt), stroke: (bottom: hairline), grid(
        columns: (1fr, auto),
        mono(logged(kind.name)),
        number(kind.count),
      ))),
    )
  ]
}

#let exception-count(exception) = {
  if exception.count > 0 {
    let is-grave = exception.name in ("damaged", "unauthorised", "contradicted")
    text(weight: 600, fill: if is-grave { danger } else { ink }, number(exception.count))
  } else if exception.name == "unauthorised" and judged == 0 and data.actions > 0 {
    [not judged]
  } else {
    quiet[none found]
  }
}

#let exception-row(record, undirected: false) = {
  let or-none(value, shown) = if value != none { shown(logged(value)) }
  // This sign is mirrored between right-to-left names, where an arrow would point back up the chain.
  let agents = if record.agents.len() > 0 { small(record.agents.map(logged).join(" › ")) }
  let person = if record.person != none {
    logged(record.person) + if record.grade != none { " " + small("(" + record.grade + ")") }
  } else {
    quiet(if record.grade == "none" [No person] else [Not shown])
  }
  let (date, ..clock) = record.occurred.split(" ")
  (
    mono(str(record.index)),
    lines(date, small(clock.join(" "))),
    lines(person, if undirected and record.person != none { text(fill: danger)[did not direct this] }, agents),
    lines(
      text(weight: 500, logged(record.what)) + or-none(record.finding, it => quiet[ · ] + text(fill: danger, it)),
      or-none(record.target, mono),
      or-none(record.summary, small),
    ),
  )
}

#if data.records > 0 [
  #block(breakable: false, above: 20pt)[
    = Exceptions

    #rows((108pt, 1fr, 56pt, 30pt), (left, left, right, right), ([Exception], [Meaning], [Records], [Page]),
      data.exceptions.map(exception => (
        exception.title,
        quiet(exception.meaning),
        exception-count(exception),
        if exception.count > 0 { page-of(label(exception.name)) } else { quiet[–] },
      )),
    )

    #let unknown = count-of(data.authorisation, "unknown")
    #if unknown > 0 [
      With no directive on record, an action cannot be judged authorised or not. That is so for
      #number(unknown) of #counted(data.actions, "action") here.
    ]
    A record can be several exceptions.
    "None found" speaks only for the records in #scope.
  ]

  #for exception in data.exceptions.filter(exception => exception.count > 0) [
    #let is-cut = exception.listed.len() < exception.count
    #heading(level: 2)[
      #exception.title #h(4pt)
      #text(weight: 400, fill: muted)[#if is-cut [the first #exception.listed.len() of] #number(exception.count)]
    ] #label(exception.name)
    #rows(
      (44pt, 70pt, 1fr, 1.8fr),
      left,
      ([Record], [Occurred], [Person and agents], exception.title),
      exception.listed.map(exception-row.with(undirected: exception.name == "unauthorised")),
    )
  ]
]

#let person-row(person) = {
  let grade(name) = if name in person.grades { number(person.grades.at(name)) } else { quiet[–] }
  let identity = (if person.subject != person.label { person.subject }, person.issuer).filter(part => part != none)
  let more = if person.more_agents > 0 { " and " + number(person.more_agents) + " more" }
  let (date, ..clock) = person.last.split(" ")
  (
    lines(
      logged(person.label),
      ..identity.map(part => small(logged(part))),
      ..person.aliases.map(alias => small[also #logged(alias)]),
    ),
    small(person.agents.map(logged).join(", ") + more),
    number(person.actions),
    grade("verified"),
    grade("asserted"),
    grade("imported"),
    lines(date, small(clock.join(" "))),
  )
}

#if data.actions > 0 [
  = Persons

  #if data.persons.count == 0 [
    No action in #scope names a person.
  ] else [
    #block(sticky: true)[
      In alphabetical order. A count says how many actions agents took in a person's name, whether directed or not. It
      is no measure of anyone's work. Someone who is known under two identities appears twice, unless those are
      linked as aliases.
      #if data.persons.listed.len() < data.persons.count {
        strong[
          The first #number(data.persons.listed.len()) of #number(data.persons.count) persons are listed; the CSV
          export names them all.
        ]
      }
    ]
    #rows(
      (1.7fr, 1fr, 46pt, 46pt, 46pt, 46pt, 70pt),
      (left, left, right, right, right, right, right),
      ([Person], [First agents], [Actions], [Verified], [Asserted], [Imported], [Last action]),
      data.persons.listed.map(person-row),
    )
  ]
]

#block(breakable: false, above: 20pt)[
  = Checkpoint and key

  The figures were made from the log as it stood at this checkpoint. Keep it where the operator cannot change it: it
  lets you detect a later rewrite of any record that it covers. Its exact text is attached to this PDF as
  #mono[checkpoint.txt].
  #pdf.attach("checkpoint.txt", mime-type: "text/plain", description: "The signed checkpoint")

  #pairs(
    [Log],
    mono(logged(data.origin)),
    [Size],
    [#counted(data.size, "record"), in this period and outside it],
    [Root hash],
    mono(data.root),
  )

  #block(below: 5pt, above: 12pt, caption[Signed checkpoint])
  #listing(text(size: 6.6pt, lines(..data.note.map(logged))))
  #block(below: 5pt, caption[Verifier key])
  #listing(text(size: 6.6pt, logged(data.key)))
]

#block(breakable: false, above: 20pt)[
  #let command(pieces) = listing(pieces.map(logged).join(" \\" + linebreak() + h(2em)))
  = How to verify

  The evidence is the bundle: the signed records, with the hashes that tie them to a checkpoint.

  + Have the bundle for this period exported.#if is-selection [ It holds the whole period, not only this selection.]
    #command(data.export)
  + Check it on a machine of your own, with a copy of Whosent that the operator did not supply. For #mono[KEY], give
    the verifier key, once you have compared it with a copy that reached you by another route.
    #command(data.verify)
  + See that the verdict names the period of this report. A start or end that the command does not give is not checked.

  A pass shows that the records were signed with that key, are unchanged since, and are all that the signed log
  recorded in that period. Records written after the period's end, such as later imports, are checked but not proven
  complete. The command does not recompute the figures in this report. It proves a verified person only if you also give
  it their provider's keys, with `--issuers`.
]

#block(breakable: false, above: 20pt)[
  = What the evidence does not show

  - *That everything was recorded, or is true.* The log holds only what its sources sent. An agent that bypassed them
    left no record, and a source can be wrong about a person, a time or an outcome.
  - *That the log was never rewritten.* Whoever holds the signing key could rewrite the log and sign it afresh, unless
    a checkpoint was kept elsewhere to compare it with.
  - *That this document is genuine.* The PDF itself is not signed, and no record's signature was checked to make it.

  #small[Long text from the log is cut with "…". A character that is invisible, or in no font, is written as [U+XXXX].]
]

#block(breakable: false, above: 20pt)[
  = How this bears on Article 12

  Article 12 of Regulation (EU) 2024/1689 requires that a high-risk AI system can record events automatically over its
  lifetime, so that its working can be traced as far as its purpose calls for. It binds only high-risk systems: those
  of Annex III from 2 December 2027, and those of Annex I from 2 August 2028. Being an agent does not make a system
  high-risk, and this report does not say whether this one is.

  The Article does not require naming the person behind an action, and prescribes no signatures or format. Only for
  remote biometric identification does it ask who verified a result, which this report does not cover. Attribution is
  given here as evidence for traceability under Article 12(2) and for monitoring under Article 26(5). How long logs are
  kept is a matter for Articles 19 and 26(6), and is not assessed here.

  This report describes a log. It is not a conformity assessment or legal advice, and no log can show by itself that a
  system meets the Regulation. The law is stated as of December 2026.
]
