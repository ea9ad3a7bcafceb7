//! Who and what the demo is about. All of it is invented.

use whosent_analysis::event::AffectedPerson;

use super::{script::Script, stories};

pub const NAME: &str = "Nowhere Mutual";
pub const DOMAIN: &str = "nowhere.example";

pub struct System {
    pub name: &'static str,
    pub title: &'static str,
    pub source: &'static str,
    pub people: &'static [&'static str],
    /// What its people ask for on a working day, each with its weight.
    pub requests: &'static [(Story, u32)],
    /// What it does at night, for nobody.
    pub nightly: Story,
}

pub fn subject_of(name: &str) -> String {
    format!("{}@{DOMAIN}", name.to_lowercase().replace(' ', "."))
}

const GIVEN_NAMES: [&str; 12] =
    ["Erika", "Max", "Amélie", "Tomasz", "Leyla", "Pieter", "Sofia", "Noor", "Mateo", "Aino", "Kwame", "Mei"];
const FAMILY_NAMES: [&str; 10] = [
    "Musterfall",
    "Specimen",
    "Fingido",
    "Imaginaire",
    "Verzonnen",
    "Nobody",
    "Inventato",
    "Keksitty",
    "Zmyslony",
    "Standin",
];
pub const APPLICANTS: u32 = (GIVEN_NAMES.len() * FAMILY_NAMES.len()) as u32;

/// One of the people who apply for loans. `number` is below [`APPLICANTS`].
pub fn applicant(number: u32) -> AffectedPerson {
    let at = number as usize;
    let name = format!(
        "{} {}",
        GIVEN_NAMES[at % GIVEN_NAMES.len()],
        FAMILY_NAMES[at / GIVEN_NAMES.len() % FAMILY_NAMES.len()]
    );
    AffectedPerson {
        subject: format!("applicant-{}", 1000 + number),
        issuer: None,
        email: Some(format!("applicant{}@elsewhere.example", 1000 + number)),
        name: Some(name),
    }
}

pub type Story = fn(&mut Script);

pub const LENDING: System = System {
    name: "lending",
    title: "Loan assessment",
    source: "loan-platform",
    people: &["Ada Example", "Bruno Sample", "Chiara Fictiva", "Dmitri Placeholder", "Eun-ji Madeup"],
    requests: &[(stories::assess_application, 12), (stories::explain_decision, 5), (stories::overreach, 1)],
    nightly: stories::rescore_portfolio,
};

pub const ENGINEERING: System = System {
    name: "engineering",
    title: "Coding agents",
    source: "agent-hooks",
    people: &["Farid Imaginary", "Greta Notreal", "Hugo Pretend", "Ines Invented"],
    requests: &[(stories::mend_test, 6), (stories::review_change, 4), (stories::sealed_delegation, 1)],
    nightly: stories::update_dependencies,
};
