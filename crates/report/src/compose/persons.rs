//! The natural persons, and the chains of agents that acted for them.

use std::cmp::Reverse;

use whosent_document::{Block, Cell, Tone};
use whosent_evidence::{
    Attribution,
    figures::{CHAIN_SEPARATOR, PersonFigures, Topic},
};

use super::{
    Report,
    words::{chain_in_words, counted, cut_note, figure, name, table},
};

const MAX_IDENTITIES: usize = 5;
const MAX_DIAGRAMS: usize = 6;

pub fn blocks(report: &Report) -> Vec<Block> {
    let figures = &report.figures;
    if figures.counts.actions.count == 0 {
        return Vec::new();
    }
    let mut blocks = vec![Block::Heading("Persons and their agents".into())];
    if figures.persons.is_empty() {
        blocks.push(Tone::Plain.paragraph("No action here names a person."));
    } else {
        // By name, so that the order says nothing about anyone's work.
        let mut persons: Vec<&PersonFigures> = figures.persons.iter().collect();
        persons.sort_by_cached_key(|person| sort_key(person.label()));
        let columns = [
            ("Person", 28),
            ("Chains of agents", 39),
            ("#Actions", 8),
            ("#Verified", 8),
            ("#Asserted", 9),
            ("#Imported", 9),
        ];
        blocks.push(Tone::Quiet.paragraph(
            "In alphabetical order. A count says how many actions agents took in a person's name, whether directed or not. It is no measure of anyone's work. \
             Someone known under two identities appears twice, unless the operator linked those as aliases.",
        ));
        blocks.extend([table(&columns, persons.into_iter().map(row))].into_iter().chain(cut_note(
            figures.persons.len(),
            figures.person_count,
            "persons",
        )));
    }
    blocks.extend(diagrams(report));
    blocks
}

fn row(person: &PersonFigures) -> Vec<Cell> {
    let first = person.identities.first().map(|(subject, _)| subject.as_str()).unwrap_or_default();
    let mut who = vec![Tone::Plain.line(name(person.label())).to_records(&[("kind", "action"), ("person", first)])];
    for (subject, issuer) in person.identities.iter().take(MAX_IDENTITIES) {
        let known_as = [Some(subject).filter(|subject| *subject != person.label()), issuer.as_ref()];
        who.extend(known_as.into_iter().flatten().map(|text| Tone::Quiet.line(name(text))));
    }
    let mut chains: Cell = person
        .chains
        .iter()
        .filter(|agents| !agents.is_empty())
        .map(|agents| Tone::Quiet.line(chain_in_words(agents)))
        .collect();
    chains.extend(person.has_more_chains.then(|| Tone::Quiet.line("and more, in the CSV")));
    let grades = [Attribution::Verified, Attribution::Asserted, Attribution::Imported];
    let grades =
        grades.map(|grade| person.by_attribution.get(&grade).map_or(Tone::Quiet.cell("–"), |&count| figure(count)));
    [who, chains, figure(person.actions)].into_iter().chain(grades).collect()
}

fn diagrams(report: &Report) -> Vec<Block> {
    let node = |agent: &str| Tone::Plain.line(name(agent));
    let mut used: Vec<_> = report.figures.counts.chains.iter().filter(|(agents, _)| !agents.is_empty()).collect();
    used.sort_by_key(|(_, usage)| Reverse(usage.actions));
    let usual = used.iter().take(MAX_DIAGRAMS).map(|(agents, usage)| {
        let remark = format!("{}, the first in record {}", counted(usage.actions, "action"), usage.first_record);
        (agents.split(CHAIN_SEPARATOR).map(node).collect(), Tone::Quiet.line(remark).to_record(usage.first_record))
    });
    let outside = report.figures.listed(Topic::Unauthorised).iter().take(MAX_DIAGRAMS).map(|cited| {
        let person = Tone::Strong.line(cited.person.as_deref().map_or("Not shown".into(), name));
        let nodes = [person]
            .into_iter()
            .chain(cited.agents.iter().map(|agent| node(agent)))
            .chain(cited.tool.as_deref().map(|tool| Tone::Bad.line(name(tool))));
        (nodes.collect(), Tone::Quiet.line(format!("Record {}", cited.index)).to_record(cited.index))
    });
    let groups: [(String, Vec<_>); 2] = [
        ("The most used chains of delegation".into(), usual.collect()),
        ("How the first unauthorised actions came about".into(), outside.collect()),
    ];
    groups
        .into_iter()
        .filter(|(_, chains)| !chains.is_empty())
        .flat_map(|(title, chains)| [Block::Subheading(title), Block::Chains(chains)])
        .collect()
}

/// Files the accented letters of Europe's Latin alphabets under their plain ones, so that Émile is not after Zoe.
fn sort_key(label: &str) -> String {
    const LETTERS: &str = "aàáâãäåāăąæ cçćĉċč dďđð eèéêëēĕėęě gĝğġģ hĥħ iìíîïĩīĭįı kķ lĺļľł nñńņň oòóôõöøōŏőœ rŕŗř sśŝşšșß \
        tţťțþ uùúûüũūŭůűų yýÿ zźżž";
    let plain = |letter: char| LETTERS.split(' ').find(|forms| forms.contains(letter))?.chars().next();
    label.to_lowercase().chars().map(|c| if c.is_ascii() { c } else { plain(c).unwrap_or(c) }).collect()
}
