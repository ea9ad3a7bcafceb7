//! The evidence for 12(3) and 14(5).

use whosent_analysis::{figures::Topic, law::Provision};

use super::{Assessed, Evidence};
use crate::{
    compose::{
        Report,
        words::{joined, name},
    },
    language::say,
};

const MAX_NAMED: usize = 6;

pub fn assess(report: &Report, found: &mut Assessed) {
    let figures = &report.figures.biometric;
    if figures.uses + figures.matches == 0 {
        return found.gap(say!(report, "lacks-uses"), "uses");
    }
    found.records.extend(&figures.first_matches);
    match found.provision {
        Provision::PeriodOfUse => {
            found.show(say!(report, "shows-uses", count = figures.uses));
            found.gap_in(Topic::UseNotEnded, "bounds");
            found.gap_in(Topic::MatchOutsideUse, "bounds");
        }
        Provision::ReferenceDatabase => databases(report, found),
        Provision::MatchedInput => {
            found.evidence = Evidence::Declared;
            let referring = figures.matches - report.figures.count(Topic::MatchWithoutInput);
            found.show(say!(report, "shows-inputs", count = referring, all = figures.matches));
            found.gap_in(Topic::MatchWithoutInput, "input");
        }
        Provision::Verifiers => {
            let verifications: u64 = figures.verifiers.values().sum();
            found.show(say!(report, "shows-verifiers", count = figures.verifiers.len(), verifications = verifications));
            found.gap_in(Topic::MatchWithoutVerifier, "verifier");
        }
        _ => {
            found.show(say!(
                report,
                "shows-confirmed",
                all = figures.matches,
                twice = figures.confirmed_twice,
                rejected = figures.rejected
            ));
            if figures.no_longer_checkable > 0 {
                found.show(say!(report, "shows-uncheckable", count = figures.no_longer_checkable));
            }
            found.gap_in(Topic::MatchNotConfirmedTwice, "second");
        }
    }
}

fn databases(report: &Report, found: &mut Assessed) {
    let all = &report.figures.biometric.databases;
    let first =
        all.iter().take(MAX_NAMED).map(|(one, &count)| format!("{} ({})", name(one), report.language().number(count)));
    let names = joined(first.chain((all.len() > MAX_NAMED).then(|| "…".into())));
    if all.is_empty() {
        found.gap(say!(report, "lacks-databases"), "database");
    } else {
        found.show(say!(report, "shows-databases", names = names));
    }
    found.gap_in(Topic::MatchWithoutDatabase, "database");
}
