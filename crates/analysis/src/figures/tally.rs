use std::collections::{BTreeMap, BTreeSet};

use whosent_evidence::{Attribution, Authorisation, Facts, Kind, Outcome, PartName, Period, Timestamp};

use super::{
    Actions, Audit, CHAIN_SEPARATOR, Cited, Counts, Coverage, Figures, Identity, MAX_NAMES, Topic, Usage, VERSION,
    Zone,
    biometric::Identifications,
    calls::OpenCalls,
    cited::{Lists, short_chain},
    contents::Keeping,
    extend,
    governance::Governing,
    live_source, named,
    persons::Persons,
    silence::Silences,
};
use crate::{Record, fold::StreamingFold};

/// Takes records in the log's order.
pub struct Tally {
    period: Period,
    /// `None` in version 1.
    folder: Option<StreamingFold>,
    has_joins: bool,
    /// The records that were seen and are not to be counted, while their group is open.
    uncounted: BTreeSet<u64>,
    counts: Counts,
    lists: Lists,
    persons: Persons,
    calls: OpenCalls,
    /// `None` after version 1.
    silences: Option<Silences>,
    zone: Zone,
    coverage: Coverage,
    keeping: Keeping,
    denied: BTreeMap<String, Usage>,
    audit: Audit,
    identifications: Identifications,
    governing: Governing,
    /// The models that each agent has used, and the last of them.
    models: BTreeMap<String, (BTreeSet<String>, String)>,
}

impl Tally {
    /// `folder` expects the records that will be given.
    pub fn new(period: Period, folder: StreamingFold, zone: Zone) -> Self {
        Self {
            folder: Some(folder),
            zone,
            silences: None,
            calls: OpenCalls::default(),
            governing: Governing::new(false),
            ..Self::of_version_1(period)
        }
    }

    pub(crate) fn of_version_1(period: Period) -> Self {
        Self {
            period,
            folder: None,
            has_joins: false,
            uncounted: BTreeSet::new(),
            counts: Counts::default(),
            lists: Lists::default(),
            persons: Persons::default(),
            calls: OpenCalls::of_version_1(),
            silences: Some(Silences::new(period)),
            zone: Zone::default(),
            coverage: Coverage::default(),
            keeping: Keeping::default(),
            denied: BTreeMap::new(),
            audit: Audit::default(),
            identifications: Identifications::default(),
            governing: Governing::new(true),
            models: BTreeMap::new(),
        }
    }

    /// Counts the record if it occurred in the period.
    pub fn add(&mut self, record: Record) {
        self.has_joins |= record.header.joins.is_some();
        // These go by the log's order, and a group is complete only later.
        self.silences.iter_mut().for_each(|silences| silences.see(&record));
        self.coverage.see(&record, self.period, &self.zone);
        self.keeping.see(&record);
        self.audit.see(&record, self.period);
        match &mut self.folder {
            Some(folder) => folder.add(record).iter().for_each(|folded| self.take(folded)),
            None => self.take(&record),
        }
    }

    /// A record that is not counted can still bear on those that are, as a result does on its call.
    pub fn see(&mut self, record: Record) {
        self.uncounted.insert(record.header.index);
        self.add(record);
    }

    /// Version 1 does not fold, and would count twice what a later log has joined.
    pub(crate) fn is_too_old(&self) -> bool {
        self.folder.is_none() && self.has_joins
    }

    /// `now` is the time of the report. Of the `aliases`, only identities that the records name are kept.
    pub fn finish(mut self, now: Timestamp, mut aliases: Vec<Vec<Identity>>) -> Figures {
        for record in self.folder.as_mut().map(StreamingFold::finish).unwrap_or_default() {
            self.take(&record);
        }
        let until = self.period.to.map_or(now, |to| to.min(now));
        let verifiers = self.identifications.verifiers();
        aliases
            .iter_mut()
            .for_each(|group| group.retain(|identity| self.persons.has(identity) || verifiers.contains(identity)));
        aliases.retain(|group| group.len() > 1);
        let standing_for = aliases.iter().flat_map(|group| group.iter().zip(group.iter().take(1).cycle())).collect();
        self.calls.finish(&mut self.counts);
        let (persons_by_band, persons) = self.persons.finish(&standing_for);
        Figures {
            version: if self.folder.is_some() { VERSION } else { 1 },
            period: self.period,
            until,
            counts: self.counts,
            person_count: persons_by_band.iter().sum(),
            persons_by_band,
            persons,
            biometric: self.identifications.finish(&standing_for, &mut self.lists),
            aliases,
            lists: self.lists.0,
            silences: self.silences.map(|silences| silences.finish(until)),
            zone: self.zone,
            coverage: self.coverage,
            contents: self.keeping.finish(),
            denied: self.denied,
            audit: self.audit,
            governance: self.governing.finish(),
        }
    }

    fn take(&mut self, record: &Record) {
        self.governing.see(record, self.period);
        self.identifications.see(record);
        if self.folder.is_none() {
            self.calls.see(record, &mut self.counts, &mut self.lists);
        }
        if !self.uncounted.remove(&record.header.index) && self.period.contains(record.header.occurred) {
            self.count(record);
        }
    }

    fn count(&mut self, record: &Record) {
        let header = &record.header;
        let kind = record.header.known_kind();
        self.counts.records += 1;
        *named(&mut self.counts.records_by_kind, &header.kind) += 1;
        self.counts.late_records += u64::from(self.period.has_ended_at(header.recorded));
        if record.is_damaged() {
            self.lists.add_record(Topic::Damaged, record);
        }
        if header.is_action() {
            add_action(&mut self.counts.actions, record);
        }
        self.governing.count(record, &mut self.lists);
        self.counts.records_without_facts += u64::from(record.facts.is_none() && kind.is_some_and(Kind::is_sourced));
        let (Some(facts), Some(kind)) = (&record.facts, kind.filter(|kind| kind.is_sourced())) else { return };
        self.identifications.count(record, kind, facts);
        if let Some(hole) = facts.hole {
            *self.counts.gaps.entry(hole.gap).or_default() += 1;
        }
        if let Some(source) = facts.source.as_ref().filter(|_| !facts.is_imported()) {
            add_record(&mut self.counts.live_sources, source, record);
        }
        if let Some(source) = live_source(record).filter(|_| header.is_action()) {
            named(&mut self.counts.live_sources, source).actions += 1;
        }
        if let Some(model) = facts.model.as_ref().filter(|_| self.folder.is_none() || kind != Kind::DuplicateReport) {
            add_use(&mut self.counts.models, model, record);
            self.note_model(record, facts, model);
        }
        let is_by_a_person = record.part(PartName::Person).is_some();
        if is_by_a_person && (Kind::OVERSIGHT.contains(&kind) || kind == Kind::Verification) {
            *named(&mut self.counts.oversight, kind.as_str()) += 1;
        }
        if is_by_a_person && Kind::OVERSIGHT.contains(&kind) {
            self.lists.add_record(if kind == Kind::Approval { Topic::Approval } else { Topic::Intervention }, record);
        } else if kind.is_action() {
            self.count_action(record, facts);
        }
        let is_listed = if self.folder.is_some() { kind.is_action() } else { kind == Kind::DuplicateReport };
        if is_listed && !facts.contradicts.is_empty() {
            self.lists.add_record(Topic::Contradicted, record);
        }
    }

    fn count_action(&mut self, record: &Record, facts: &Facts) {
        let counts = &mut self.counts;
        if record.is_imported() {
            add_action(&mut counts.imported, record);
            extend(&mut counts.imported_during, record.header.recorded);
        }
        if let Some(verdict) = facts.authorisation {
            *counts.actions_by_authorisation.entry(verdict).or_default() += 1;
        }
        if let Some(grade) = facts.attribution {
            let day = self.zone.day_of(record.header.occurred).to_string();
            *counts.actions_by_day.entry(day).or_default().entry(grade).or_default() += 1;
            self.persons.add(record, facts, grade);
        }
        counts.actions_with_person_removed +=
            u64::from(record.person.is_none() && record.part(PartName::Person).is_some());
        facts.tool.iter().for_each(|tool| add_use(&mut counts.tools, tool, record));
        add_use(&mut counts.chains, &short_chain(&facts.agents).join(CHAIN_SEPARATOR), record);
        let is_denied = self.folder.is_some() && record.outcome() == Some(Outcome::Denied.into());
        if is_denied {
            add_use(&mut self.denied, facts.tool.as_ref().unwrap_or(&record.header.kind), record);
        }
        self.keeping.count(record);
        let topics = [
            (Topic::Denied, is_denied),
            (Topic::Unauthorised, facts.authorisation == Some(Authorisation::Unauthorised)),
            (Topic::Unattributed, facts.attribution == Some(Attribution::None)),
            (Topic::Sealed, record.is_sealed()),
        ];
        topics.into_iter().filter(|&(_, applies)| applies).for_each(|(topic, _)| self.lists.add_record(topic, record));
        self.calls.count(record, facts, counts, &mut self.lists);
    }

    /// An agent that goes back and forth between models has changed once for each.
    fn note_model(&mut self, record: &Record, facts: &Facts, model: &str) {
        let (used, last) = named(&mut self.models, facts.agents.last().map_or("", String::as_str));
        if used.len() < MAX_NAMES && used.insert(model.into()) && used.len() > 1 {
            self.lists.add(Topic::ModelChange, || Some(Cited::of(record).with_finding(&format!("{last} › {model}"))));
        }
        model.clone_into(last);
    }
}

fn add_action(actions: &mut Actions, record: &Record) {
    actions.count += 1;
    extend(&mut actions.span, record.header.occurred);
    if let Some(grade) = record.facts.as_ref().and_then(|facts| facts.attribution) {
        *actions.by_attribution.entry(grade).or_default() += 1;
    }
}

fn add_use(all: &mut BTreeMap<String, Usage>, name: &str, record: &Record) {
    add_record(all, name, record).actions += u64::from(record.header.is_action());
}

fn add_record<'a>(all: &'a mut BTreeMap<String, Usage>, name: &str, record: &Record) -> &'a mut Usage {
    let usage = named(all, name);
    if usage.records == 0 || record.header.index < usage.first_record {
        usage.first_record = record.header.index;
    }
    usage.records += 1;
    extend(&mut usage.span, record.header.occurred);
    usage
}
