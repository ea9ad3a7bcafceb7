//! The evidence for 12(3) and 14(5).

use whosent_evidence::{figures::Topic, law::Provision};

use super::{Assessed, Evidence};
use crate::compose::{
    Report,
    words::{counted, name, number},
};

const MAX_NAMED: usize = 6;

pub fn assess(report: &Report, found: &mut Assessed) {
    let figures = &report.figures.biometric;
    if figures.uses + figures.matches == 0 {
        return found.gap(
            "No use and no match is on record.",
            "Send the events of each use, or note that the system was not in use.",
        );
    }
    let listed = |counts: &std::collections::BTreeMap<String, u64>| {
        let first = counts.iter().take(MAX_NAMED).map(|(one, &count)| format!("{} ({})", name(one), number(count)));
        let more = (counts.len() > MAX_NAMED).then(|| format!("and {} more, in the CSV", counts.len() - MAX_NAMED));
        first.chain(more).reduce(|all, next| format!("{all}, {next}")).unwrap_or("none".into())
    };
    found.records.extend(&figures.first_matches);
    match found.provision {
        Provision::PeriodOfUse => {
            found.show(format!("{} began, by the source's clock.", counted(figures.uses, "use")));
            found.gap_in(
                report,
                Topic::UseNotEnded,
                "use",
                "with no end in the period.",
                "Send use_start and use_end in each use's session.",
            );
            found.gap_in(
                report,
                Topic::MatchOutsideUse,
                "match",
                "in no recorded use.",
                "Send use_start and use_end in each use's session.",
            );
        }
        Provision::ReferenceDatabase => {
            found.show(format!("Databases named, and how often: {}.", listed(&figures.databases)));
            let remedy = "Send reference_database in each use, with its name and version as the resource.";
            found.gap_in(report, Topic::MatchWithoutDatabase, "match", "in a use that names no database.", remedy);
            if figures.databases.is_empty() && figures.matches == 0 {
                found.gap("No use names its database.", remedy);
            }
        }
        Provision::MatchedInput => {
            found.evidence = Evidence::Declared;
            let referring = figures.matches - report.figures.count(Topic::MatchWithoutInput);
            found.show(format!(
                "{} of {} say where their input is. A reference is not the data: the operator must be able to produce it.",
                number(referring),
                counted(figures.matches, "match")
            ));
            found.gap_in(
                report,
                Topic::MatchWithoutInput,
                "match",
                "with no input named.",
                "Keep the input, and give its place as the match's resource.",
            );
        }
        Provision::Verifiers => {
            found.show(format!("Verifiers, as the source names them, and how often: {}.", listed(&figures.verifiers)));
            found.gap_in(
                report,
                Topic::MatchWithoutVerifier,
                "match",
                "with no verifier on record.",
                "Send a verification with its person, caused by the match.",
            );
        }
        _ => two_verifiers(report, found),
    }
}

fn two_verifiers(report: &Report, found: &mut Assessed) {
    let figures = &report.figures.biometric;
    found.show(format!(
        "Of {}, {} were confirmed by two different people before any action, and {} rejected. The log does not show their competence or independence.",
        counted(figures.matches, "match"),
        number(figures.confirmed_twice),
        number(figures.rejected)
    ));
    if figures.no_longer_checkable > 0 {
        found.show(format!(
            "{} can no longer be checked, since a verifier is erased or expired.",
            counted(figures.no_longer_checkable, "match")
        ));
    }
    let remedy = "Have a second person confirm each match separately, before anything is done on it.";
    found.gap_in(
        report,
        Topic::MatchNotConfirmedTwice,
        "match",
        "confirmed by a single person, or acted on before two had confirmed it.",
        remedy,
    );
}
