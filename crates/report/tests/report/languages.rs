//! The language files, against each other and against the code.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
};

use strum::VariantArray;
use whosent_analysis::{
    findings,
    law::{ANNEX_POINTS, Duty, Exemption, Ground, Limit, Provision, Severity},
};
use whosent_evidence::{Attribution, Authorisation, Circumstance, Gap, Operator};
use whosent_report::Language;

/// Each message's id, with the arguments that it prints.
fn messages(code: &str) -> BTreeMap<String, BTreeSet<String>> {
    let text = fs::read_to_string(format!("{}/locales/{code}.ftl", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let joined = text.replace("\n ", " ");
    let message = |line: &str| {
        let (id, value) = line.split_once(" =").filter(|_| !line.starts_with('#'))?;
        let names =
            value.split("{ $").skip(1).map(|rest| rest.split(' ').next().unwrap().trim_end_matches("-n").to_owned());
        let chosen_only = |name: &String| !value.contains(&format!("{{ ${name} }}"));
        Some((id.to_owned(), names.filter(|name| !chosen_only(name)).collect()))
    };
    joined.lines().filter_map(message).collect()
}

fn source(folder: &Path) -> String {
    let read = |path: &Path| if path.is_dir() { source(path) } else { fs::read_to_string(path).unwrap() };
    fs::read_dir(folder).unwrap().map(|entry| read(&entry.unwrap().path())).collect()
}

#[test]
fn every_file_loads_and_has_the_english_messages_with_their_arguments() {
    let files = fs::read_dir(format!("{}/locales", env!("CARGO_MANIFEST_DIR"))).unwrap().count();
    assert_eq!(Language::all().len(), files);
    for language in Language::all() {
        let own = messages(&language.to_string());
        let english = messages("en");
        let differing: Vec<_> =
            own.keys().chain(english.keys()).filter(|id| own.get(*id) != english.get(*id)).collect();
        assert!(differing.is_empty(), "{language}: {differing:?}");
    }
}

#[test]
fn each_message_that_the_code_asks_for_exists() {
    fn each<T: VariantArray + ToString>(pattern: &str) -> Vec<String> {
        T::VARIANTS.iter().map(|one| pattern.replace('*', &one.to_string())).collect()
    }
    let code: String = source(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src/compose")).split_whitespace().collect();
    let literal = |call: &str| Some(call.split_once(',')?.1.strip_prefix('"')?.split('"').next()?.to_owned());
    let annexes = ANNEX_POINTS.map(|point| format!("annex-{}", point.replace([' ', '(', ')'], "")));
    let asked = [
        code.split("say!(").skip(1).filter_map(literal).collect(),
        annexes.into(),
        each::<Provision>("number-*"),
        each::<Provision>("requires-*"),
        each::<Ground>("because-*"),
        each::<Operator>("role-*"),
        each::<Circumstance>("circumstance-*"),
        each::<Severity>("severity-*"),
        each::<Duty>("duty-*"),
        each::<Duty>("meaning-*")[1..].into(),
        each::<Limit>("limit-*"),
        each::<Exemption>("exempt-*"),
        each::<Gap>("gap-*"),
        each::<findings::Rule>("tracked-rule-*"),
        each::<findings::Severity>("tracked-severity-*"),
        each::<findings::Status>("tracked-status-*"),
        each::<Attribution>("grade-*-meaning"),
        each::<Authorisation>("grade-*-meaning"),
    ];
    let known = messages("en");
    let asked = asked.concat();
    assert!(asked.len() > 250);
    assert_eq!(Vec::from_iter(asked.iter().filter(|id| !known.contains_key(*id))), Vec::<&String>::new());
}
