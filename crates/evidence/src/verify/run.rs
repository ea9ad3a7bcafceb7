//! The completeness rules: whether a run holds everything recorded in its period.

use super::{Check, Coverage, Failure, MAX_FAILURES, removals::IndexSet};
use crate::{
    Header, PartName, Period, Removal, Timestamp,
    bundle::{RecordLine, Run},
    verify::Problem,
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
        let period = self.run.period();
        let index = header.index;
        let before = period.starts_after(header.recorded);
        let after = period.has_ended_at(header.recorded);
        self.late += u64::from(after && period.contains(header.occurred));
        if index != self.next || index > self.run.last {
            return;
        }
        self.next += 1;
        if index == self.run.first && index != 0 && !before {
            self.fail(index, Problem::RunOpensLate);
        }
        if index == self.run.last {
            self.closed_at = Some(header.recorded);
            if !after && (before || index + 1 != self.log_size) {
                self.fail(index, Problem::RunClosesEarly);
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
        let whole = |problem: Problem| Failure::whole(Check::Completeness, problem);
        if self.run.period().is_empty() || self.run.first > self.run.last {
            return (None, vec![whole(Problem::RunReversed)]);
        }
        let Some(closed_at) = self.closed_at else {
            self.fail(self.next, Problem::RecordLeftOut);
            return (None, self.failures);
        };
        for (name, indexes) in &self.undisclosed {
            self.failures.extend(indexes.ranges().take(MAX_FAILURES).map(|(first, last)| {
                let problem = if last > first {
                    Problem::PartsLeftOut { part: *name, last }
                } else {
                    Problem::PartLeftOut(*name)
                };
                Failure::at(Check::Completeness, first, problem)
            }));
        }
        let complete_until = self.run.to.map_or(closed_at, |to| to.min(closed_at));
        if let (Some(asked), Some(from)) = (asked.from, self.run.from)
            && asked < from
        {
            self.failures.push(whole(Problem::StartNotReached { from, asked }));
        }
        if let Some(asked) = asked.to.or(asked.from).filter(|&asked| asked > complete_until) {
            self.failures.push(whole(Problem::EndNotReached { until: complete_until, asked }));
        }
        let Self { run, late, withheld_outside, failures, .. } = self;
        (Some(Coverage::Run { run, complete_until, late, withheld_outside }), failures)
    }

    fn fail(&mut self, index: u64, problem: Problem) {
        self.failures.push(Failure::at(Check::Completeness, index, problem));
    }
}
