//! For a director: what needs attention, when the system was recorded, and which duties it has.

use whosent_analysis::figures::Share;
use whosent_document::{Block, Cell, Tone};
use whosent_evidence::Timestamp;

use super::{
    Form, Report, coverage,
    findings::Finding,
    provisions::{Assessed, Evidence},
    silences::Silences,
    words::{joined, name, shortened},
};
use crate::language::say;

/// More would push the calendar off the page.
pub const MAX_FINDINGS: usize = 7;
const MAX_VERSIONS: usize = 8;

pub fn blocks(report: &Report, silences: &Silences, assessed: &[Assessed], findings: &[Finding]) -> Vec<Block> {
    let mut blocks = [notices(report), vec![Block::Pairs(particulars(report))], attention(report, findings)].concat();
    blocks.push(Block::Heading(say!(report, "logged-heading")));
    blocks.extend(coverage::calendar(report, silences).filter(|_| !report.is_selection()));
    blocks.push(match report.figures.counts.records {
        0 => {
            let title = say!(report, if report.is_selection() { "empty-selection" } else { "empty-period" });
            Block::Notice(Tone::Plain, title, say!(report, "empty-meaning"))
        }
        _ => tiles(report, silences),
    });
    blocks.extend(standing(report, assessed));
    blocks.push(Tone::Quiet.paragraph(say!(report, "disclaimer")));
    blocks
}

fn notices(report: &Report) -> Vec<Block> {
    let Report { figures, filters, occasion, surroundings, hand_in, .. } = report;
    let notice = |tone, id: &str, text: String| Block::Notice(tone, say!(report, id), text);
    let is_remade = hand_in.as_ref().is_some_and(|hand_in| report.digest().ok() != Some(hand_in.digest));
    let is_draft = !report.is_issued() && (occasion.form != Form::Page || hand_in.is_some());
    let notices = [
        is_draft.then(|| notice(Tone::Warn, "draft", say!(report, "draft-meaning"))),
        is_remade.then(|| notice(Tone::Warn, "remade", say!(report, "remade-meaning"))),
        report.is_selection().then(|| {
            notice(
                Tone::Warn,
                "selection",
                say!(report, "selection-meaning", filters = shortened(&filters.join("; "), 400)),
            )
        }),
        (!surroundings.losses.is_empty()).then(|| notice(Tone::Bad, "losses", surroundings.losses.join(" "))),
        figures
            .period
            .to
            .filter(|&to| to > occasion.issued)
            .map(|_| notice(Tone::Plain, "running", say!(report, "running-meaning"))),
    ];
    notices.into_iter().flatten().collect()
}

fn particulars(report: &Report) -> Vec<(String, Cell)> {
    let Report { occasion, figures, .. } = report;
    let language = report.language();
    let bound = |time: Timestamp| format!("{} {}", occasion.date(time), occasion.formatted(time, "%H:%M:%S%.f %Z"));
    let from =
        figures.period.from.map_or(say!(report, "from-start"), |from| say!(report, "from-time", time = bound(from)));
    let to = figures.period.to.map_or(say!(report, "to-issue"), |to| say!(report, "to-time", time = bound(to)));
    let zone = say!(report, "period-zone", zone = occasion.zone.name());
    let versions =
        joined(figures.governance.versions.iter().rev().take(MAX_VERSIONS).rev().map(|(version, _)| name(version)));
    let system = match figures.governance.versions.len() {
        0 => name(&occasion.system),
        count => say!(report, "system-versions", system = name(&occasion.system), count = count, versions = versions),
    };
    let mut pairs = vec![
        (say!(report, "label-system"), Tone::Plain.cell(system)),
        (say!(report, "label-period"), vec![Tone::Strong.line(format!("{from} {to}")), Tone::Quiet.line(zone)]),
    ];
    if let Some(declared) = &figures.governance.declared {
        let entity = declared.description.entity.as_deref().map(|entity| shortened(entity, 160));
        let role = language.role(&declared.declaration);
        pairs.extend([
            (
                say!(report, "label-entity"),
                Tone::Plain.cell(format!("{} ({role})", entity.unwrap_or(say!(report, "not-declared")))),
            ),
            (
                say!(report, "label-class"),
                vec![Tone::Plain.line(language.risk_class(&declared.declaration)).to_record(declared.index)],
            ),
        ]);
    }
    pairs.extend(
        (!report.is_selection()).then(|| language.headline(report.declaration(), occasion.issued.utc().date_naive())),
    );
    pairs.extend(report.recipient.as_ref().map(|to| {
        let text =
            say!(report, "recipient", authority = &*to.authority, case = &*to.case, article = to.article.to_string());
        (say!(report, "label-recipient"), Tone::Strong.cell(text))
    }));
    pairs.extend(match &report.hand_in {
        Some(hand_in) => {
            hand_in.issued.map(|time| (say!(report, "label-issued"), Tone::Plain.cell(occasion.time(time))))
        }
        None => (occasion.form != Form::Page).then(|| occasion.exported()),
    });
    pairs
}

fn attention(report: &Report, findings: &[Finding]) -> Vec<Block> {
    let list = match findings {
        [] => Tone::Plain.paragraph(say!(report, "no-findings")),
        _ => Block::Bullets(findings.iter().take(MAX_FINDINGS).map(|finding| finding.line.clone()).collect()),
    };
    let more = findings.len().saturating_sub(MAX_FINDINGS);
    let more = (more > 0).then(|| Tone::Quiet.paragraph(say!(report, "more-findings", count = more)));
    [Block::Heading(say!(report, "attention-heading")), list].into_iter().chain(more).collect()
}

fn tiles(report: &Report, silences: &Silences) -> Block {
    let language = report.language();
    let figures = &report.figures;
    let counts = &report.figures.counts;
    let figure = |count: u64| Tone::Plain.line(language.number(count));
    let share = |one: &Share| language.share(one.kept, one.calls);
    let actions = say!(
        report,
        if counts.imported.count == 0 { "tile-actions-all" } else { "tile-actions-imported" },
        count = counts.imported.count
    );
    let mut tiles = vec![
        (say!(report, "column-records"), figure(counts.records).to_records(&[]), say!(report, "tile-records")),
        (say!(report, "column-actions"), figure(counts.actions.count).to_records(&[("kind", "action")]), actions),
    ];
    let watched = say!(report, "tile-silent", all = silences.watched.days());
    let results = say!(report, "tile-results", share = share(&figures.contents.results));
    let of_system = [
        (say!(report, "column-silent"), figure(silences.system.silent_days()), watched),
        (say!(report, "tile-arguments"), Tone::Plain.line(share(&figures.contents.arguments)), results),
    ];
    tiles.extend(of_system.into_iter().filter(|_| !report.is_selection()));
    Block::Tiles(tiles)
}

fn standing(report: &Report, assessed: &[Assessed]) -> Option<Block> {
    let row = |state: Evidence| {
        let numbers: Vec<String> =
            assessed.iter().filter(|one| one.evidence == state).map(|one| one.text().0).collect();
        let text = say!(report, "articles", count = numbers.len(), numbers = numbers.join("; "));
        let tone = if state == Evidence::Gap { Tone::Warn } else { Tone::Plain };
        (!numbers.is_empty()).then(|| (say!(report, format!("evidence-{state}")), tone.cell(text)))
    };
    let rows = [Evidence::Gap, Evidence::Present, Evidence::Declared].into_iter().filter_map(row);
    (!assessed.is_empty()).then(|| Block::Pairs(rows.collect()))
}
