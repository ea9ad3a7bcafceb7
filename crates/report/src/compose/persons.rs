//! The persons in whose names agents acted: in aggregate, and by name only in an annex that was asked for.

use std::cmp::Reverse;

use whosent_analysis::figures::{CHAIN_SEPARATOR, PERSON_BANDS, PersonFigures};
use whosent_document::{Block, Cell, Tone};

use super::{Report, words::name};
use crate::language::say;

const MAX_IDENTITIES: usize = 5;
const MAX_DIAGRAMS: usize = 5;

pub fn blocks(report: &Report) -> Vec<Block> {
    let figures = &report.figures;
    let language = report.language();
    if figures.counts.actions.count == 0 {
        return Vec::new();
    }
    let mut blocks = vec![Block::Heading(say!(report, "persons-heading"))];
    if figures.person_count == 0 {
        blocks.push(Tone::Plain.paragraph(say!(report, "no-persons")));
    } else {
        let least = [0].into_iter().chain(PERSON_BANDS).map(|most| most.saturating_add(1));
        let band = |((least, most), count): ((u64, u64), u64)| {
            let name = say!(report, if most == u64::MAX { "band-last" } else { "band" }, least = least, most = most);
            (name, Tone::Plain.line(language.number(count)), say!(report, "band-persons", count = count))
        };
        blocks.extend([
            Tone::Plain.paragraph(say!(report, "persons", count = figures.person_count)),
            Block::Tiles(least.zip(PERSON_BANDS).zip(figures.persons_by_band).map(band).collect()),
        ]);
    }
    blocks.extend(diagrams(report));
    blocks
}

pub fn annex(report: &Report) -> Vec<Block> {
    let figures = &report.figures;
    let language = report.language();
    if !report.people.with_names {
        return Vec::new();
    }
    // By name, so that the order says nothing about anyone's work.
    let mut persons: Vec<&PersonFigures> = figures.persons.iter().collect();
    persons.sort_by_cached_key(|person| sort_key(person.label()));
    let rows = persons.into_iter().map(|person| row(report, person));
    let mut blocks = vec![
        Block::Heading(say!(report, "names-heading")),
        Tone::Quiet.paragraph(say!(report, "names-meaning")),
        language.table(&[("person", 32), ("known-as", 40), ("pseudonym", 17), ("#actions", 11)], rows),
    ];
    blocks.extend(language.cut_note(figures.persons.len(), figures.person_count));
    let verifiers = figures
        .biometric
        .verifiers
        .iter()
        .map(|(one, &count)| vec![Tone::Plain.cell(name(one)), language.figure(count)]);
    blocks.extend((verifiers.len() > 0).then(|| language.table(&[("verifier", 85), ("#count", 15)], verifiers)));
    let keys = report.people.personal_sources.iter().filter(|(key, _)| figures.coverage.sources.contains_key(*key));
    let keys: Vec<_> =
        keys.map(|(key, pseudonym)| vec![Tone::Code.cell(name(key)), Tone::Code.cell(pseudonym)]).collect();
    blocks.extend((!keys.is_empty()).then(|| language.table(&[("source", 72), ("pseudonym", 28)], keys)));
    blocks
}

fn row(report: &Report, person: &PersonFigures) -> Vec<Cell> {
    let identities = || person.identities.iter().take(MAX_IDENTITIES);
    let known_as = identities().map(|(subject, issuer)| {
        Tone::Quiet
            .line(issuer.as_ref().map_or(name(subject), |issuer| format!("{} ({})", name(subject), name(issuer))))
    });
    let pseudonyms =
        identities().filter_map(|identity| report.people.pseudonyms.get(identity)).map(|one| Tone::Code.line(one));
    vec![
        Tone::Plain.cell(name(person.label())),
        known_as.collect(),
        pseudonyms.collect(),
        report.language().figure(person.actions),
    ]
}

fn diagrams(report: &Report) -> Vec<Block> {
    let mut used: Vec<_> = report.figures.counts.chains.iter().filter(|(agents, _)| !agents.is_empty()).collect();
    used.sort_by_key(|(_, usage)| Reverse(usage.actions));
    let chains = used.iter().take(MAX_DIAGRAMS).map(|(agents, usage)| {
        let remark = say!(report, "chain-use", count = usage.actions, record = usage.first_record.to_string());
        let nodes = agents.split(CHAIN_SEPARATOR).map(|agent| Tone::Plain.line(name(agent)));
        (nodes.collect(), Tone::Quiet.line(remark).to_record(usage.first_record))
    });
    if used.is_empty() {
        Vec::new()
    } else {
        vec![Block::Subheading(say!(report, "chains-heading")), Block::Chains(chains.collect())]
    }
}

/// Files the accented letters of Europe's Latin alphabets under their plain ones, so that Émile is not after Zoe.
fn sort_key(label: &str) -> String {
    const LETTERS: &str = "aàáâãäåāăąæ cçćĉċč dďđð eèéêëēĕėęě gĝğġģ hĥħ iìíîïĩīĭįı kķ lĺļľł nñńņň oòóôõöøōŏőœ rŕŗř sśŝşšșß \
        tţťțþ uùúûüũūŭůűų yýÿ zźżž";
    let plain = |letter: char| LETTERS.split(' ').find(|forms| forms.contains(letter))?.chars().next();
    label.to_lowercase().chars().map(|c| if c.is_ascii() { c } else { plain(c).unwrap_or(c) }).collect()
}
