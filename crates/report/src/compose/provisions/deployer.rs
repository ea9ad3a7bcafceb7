//! The evidence for 26(2), 26(5) and 26(7).

use super::{Assessed, Evidence, logging::show_oversight};
use crate::{compose::Report, language::say};

pub fn monitoring(report: &Report, found: &mut Assessed) {
    let reviews = report.figures.audit.review_count;
    let incidents = &report.surroundings.incidents;
    found.records.extend(incidents.iter().map(|incident| incident.index));
    match reviews + incidents.len() as u64 {
        0 => found.gap(say!(report, "lacks-monitoring"), "monitoring"),
        _ => found.show(say!(report, "shows-monitoring", reviews = reviews, incidents = incidents.len())),
    }
    let deadlines = incidents.iter().flat_map(|incident| incident.deadlines());
    if let count @ 1.. = deadlines.filter(|deadline| deadline.is_missed(report.occasion.issued)).count() {
        found.gap(say!(report, "lacks-notices", count = count), "notices");
    }
}

pub fn oversight(report: &Report, found: &mut Assessed) {
    found.show(say!(report, "shows-overseer"));
    show_oversight(report, found);
}

pub fn informing_workers(found: &mut Assessed) {
    found.evidence = Evidence::Elsewhere;
    found.show(say!(found, "shows-workers"));
}
