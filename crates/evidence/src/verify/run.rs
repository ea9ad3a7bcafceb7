//! The completeness rules: whether a run holds everything recorded in its period.

use super::{Check, Coverage, Failure, MAX_FAILURES, removals::IndexSet};
use crate::{
    Header, PartName, Period, Removal, Timestamp,
    bundle::{RecordLine, Run},
};

pub(super) struct RunCheck {
    run: Run,
    log_size: u64,
    /// The first index of the run that no record line has covered yet.
    next: u64,
    closed_at: Option<Timestamp>,
    late: u64,
    withheld_outside: u64,
    undisclosed: [(PartName, IndexSet); 2],
    failures: Vec<Failure>,
}

impl RunCheck {
    pub fn new(run: Run, log_size: u64) -> Self {
        let undisclosed = PartName::REQUIRED_IN_A_RUN.map(|name| (name, IndexSet::default()));
        Self {
            run,
            log_size,
            next: run.first,
            closed_at: None,
            late: 0,
            withheld_outside: 0,
            undisclosed,
            failures: Vec::new(),
        }
    }

    pub fn see(&mut self, header: &Header, line: &RecordLine) {
        let (period, index) = (self.run.period(), header.index);
        let (before, after) = (period.starts_after(header.recorded), period.has_ended_at(header.recorded));
        self.late += u64::from(after && period.contains(header.occurred));
        if index != self.next || index > self.run.last {
            return;
        }
        self.next += 1;
        if index == self.run.first && index != 0 && !before {
            self.fail(index, "the run opens inside its period, so earlier records may be missing");
        }
        if index == self.run.last {
            self.closed_at = Some(header.recorded);
            if !after && (before || index + 1 != self.log_size) {
                self.fail(index, "the run closes before its period ends, so later records may be missing");
            }
        }
        if before || after {
            return;
        }
        let lacks =
            |name: PartName| header.parts.contains_key(name.as_str()) && !line.parts.contains_key(name.as_str());
        if self.run.withholds_outside && !period.contains(header.occurred) {
            self.withheld_outside += u64::from(PartName::REQUIRED_IN_A_RUN.into_iter().any(lacks));
            return;
        }
        for (_, indexes) in self.undisclosed.iter_mut().filter(|(name, _)| lacks(*name)) {
            indexes.push(index);
        }
    }

    pub fn account_for(&mut self, removal: &Removal) {
        for (name, indexes) in &mut self.undisclosed {
            if removal.parts.iter().any(|part| part == name.as_str()) {
                removal.ranges.iter().for_each(|&(first, last)| indexes.remove(first, last));
            }
        }
    }

    /// The coverage, if the run has an end, and all that breaks its claim or falls short of the period `asked` for.
    pub fn conclude(mut self, asked: Period) -> (Option<Coverage>, Vec<Failure>) {
        let whole = |message: String| Failure::whole(Check::Completeness, message);
        if self.run.period().is_empty() || self.run.first > self.run.last {
            return (None, vec![whole("the run is reversed".into())]);
        }
        let Some(closed_at) = self.closed_at else {
            self.fail(self.next, "the run claims this record, and the bundle leaves it out");
            return (None, self.failures);
        };
        for (name, indexes) in &self.undisclosed {
            self.failures.extend(indexes.ranges().take(MAX_FAILURES).map(|(first, last)| {
                let others =
                    if last > first { format!(", as is that of each record up to {last}") } else { String::new() };
                Failure::at(Check::Completeness, first, format!("its {name} part is missing with no removal{others}"))
            }));
        }
        let complete_until = self.run.to.map_or(closed_at, |to| to.min(closed_at));
        if let (Some(asked), Some(from)) = (asked.from, self.run.from)
            && asked < from
        {
            self.failures.push(whole(format!("the run starts at {from}, and {asked} was asked for")));
        }
        if let Some(asked) = asked.to.or(asked.from).filter(|&asked| asked > complete_until) {
            self.failures.push(whole(format!("the run is complete up to {complete_until}, and {asked} was asked for")));
        }
        let Self { run, late, withheld_outside, failures, .. } = self;
        (Some(Coverage::Run { run, complete_until, late, withheld_outside }), failures)
    }

    fn fail(&mut self, index: u64, message: &str) {
        self.failures.push(Failure::at(Check::Completeness, index, message));
    }
}
