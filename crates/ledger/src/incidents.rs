//! Incident files: what a responder has pinned and assessed. Each change is a record.

use std::collections::{BTreeMap, BTreeSet};

use chrono::TimeDelta;
use roaring::RoaringTreemap;
use serde::{Deserialize, Serialize};
use whosent_analysis::law::{Assessment, Duty, Major};
use whosent_evidence::{Kind, Period, Timestamp};

use crate::{
    Error, Export, Extent, Hold, Ledger, Readable, Reader, Role, Viewer,
    privacy::{Finder, name_of, needs, stated},
    writing::{Case, Writing},
};

const MAX_PINS: usize = 500;
/// A pinned session can be of any length. The bundle holds it all.
const MAX_SHOWN: usize = 400;
const HOLD_REVIEW: TimeDelta = TimeDelta::days(30);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Incident {
    pub title: String,
    pub by: String,
    pub opened: Timestamp,
    /// When its notes, pins or assessment last changed.
    changed: Timestamp,
    pub assessment: Option<Assessment>,
    /// When each report was sent, on the responder's word.
    pub reported: BTreeMap<Duty, Timestamp>,
    pub pins: Vec<Pin>,
    pub holds: Vec<u64>,
    pub closed: Option<Timestamp>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Pin {
    Record(u64),
    Session(String),
    Note { time: Timestamp, by: String, text: String },
}

pub enum IncidentStep {
    PinRecord(u64),
    PinSession(String),
    /// The time is that of what the note tells, and now if there is none.
    Note(String, Option<Timestamp>),
    /// A record or a session. A note stays.
    Unpin(Pin),
    Assess(Assessment),
    Reported(Duty, Timestamp),
    Close,
    Reopen,
}

pub struct Timeline {
    /// Those that were pinned singly come first, so that a long session never pushes them out.
    pub records: Vec<Readable>,
    pub count: u64,
    /// The file's own records.
    pub history: Vec<Readable>,
}

impl Case for Incident {
    const KIND: Kind = Kind::IncidentFile;
}

impl Incident {
    pub(crate) fn forget(&mut self, finder: &Finder) {
        finder.forget_in(&mut self.title);
        for pin in &mut self.pins {
            match pin {
                Pin::Session(id) => finder.forget_session(id),
                Pin::Note { text, .. } => finder.forget_in(text),
                Pin::Record(_) => {}
            }
        }
    }

    fn pin(&mut self, pin: Pin) -> Result<(), Error> {
        if self.pins.contains(&pin) || self.pins.len() >= MAX_PINS {
            return Err(Error::Conflict(format!("that is pinned already, or the file has its {MAX_PINS} pins")));
        }
        self.pins.push(pin);
        Ok(())
    }

    /// Returns the record's `change`, and the end of its sentence.
    fn take(&mut self, step: IncidentStep, by: &Viewer, writing: &Writing) -> Result<(&'static str, String), Error> {
        let now = writing.log.recorded();
        self.changed = now;
        let past = |time: Timestamp| {
            (time <= now).then_some(time).ok_or_else(|| Error::Invalid("that time lies in the future".into()))
        };
        if self.closed.is_some() != matches!(step, IncidentStep::Reopen) {
            return Err(Error::Conflict(format!(
                "the file is {}",
                if self.closed.is_some() { "closed" } else { "open" }
            )));
        }
        Ok(match step {
            IncidentStep::PinRecord(index) => {
                self.pin(Pin::Record(index)).map(|()| ("pinned", format!("pinned record {index}")))?
            }
            IncidentStep::PinSession(id) => {
                self.pin(Pin::Session(id.clone())).map(|()| ("pinned", format!("pinned the session {id}")))?
            }
            IncidentStep::Note(text, time) => {
                let (text, time) = (stated(&writing.redactor, "a note", &text)?, past(time.unwrap_or(now))?);
                self.pin(Pin::Note { time, by: name_of(by), text: text.clone() })?;
                ("noted", format!("noted, for {}: {text}", time.brief()))
            }
            IncidentStep::Unpin(pin) => {
                let what = match &pin {
                    Pin::Record(index) if self.pins.contains(&pin) => format!("record {index}"),
                    Pin::Session(id) if self.pins.contains(&pin) => format!("the session {id}"),
                    _ => return Err(Error::NotFound("no such record or session is pinned".into())),
                };
                self.pins.retain(|kept| *kept != pin);
                ("unpinned", format!("unpinned {what}"))
            }
            IncidentStep::Assess(assessment) => {
                past(assessment.aware)?;
                if let Major::Since(classified) = assessment.major
                    && past(classified)? < assessment.aware
                {
                    return Err(Error::Invalid("it cannot have been classified before anyone was aware of it".into()));
                }
                self.assessment = Some(assessment);
                ("assessed", assessment_in_words(&assessment))
            }
            IncidentStep::Reported(duty, time) => {
                self.reported.insert(duty, past(time)?);
                ("reported", format!("recorded a report under {}, sent at {}", duty.title(), time.brief()))
            }
            IncidentStep::Close | IncidentStep::Reopen => {
                self.closed = self.closed.is_none().then_some(now);
                if self.closed.is_some() {
                    ("closed", "closed the file".into())
                } else {
                    ("reopened", "opened the file again".into())
                }
            }
        })
    }
}

fn assessment_in_words(found: &Assessment) -> String {
    let breach = if found.is_breach { "a" } else { "no" };
    let verb = |answer: bool, yes: &'static str, no: &'static str| if answer { yes } else { no };
    let sentences = [
        Some(format!("recorded awareness at {}, and {breach} breach of personal data", found.aware.brief())),
        Some(found.severity.meaning().into()),
        found
            .infringes_rights
            .map(|it| format!("It {} fundamental rights", verb(it, "infringes", "does not infringe"))),
        match found.major {
            Major::Undecided => None,
            Major::No => Some("It is not major under DORA".into()),
            Major::Since(time) => Some(format!("It was classified as major under DORA at {}", time.brief())),
        },
        found.is_significant.map(|it| format!("It {} significant under NIS2", verb(it, "is", "is not"))),
    ];
    sentences.into_iter().flatten().collect::<Vec<_>>().join(". ")
}

impl Ledger {
    /// Those that were opened and last changed within the viewer's periods, or opened by them. Newest first.
    pub async fn incidents(&self, by: &Viewer, system: &str) -> Result<Vec<(u64, Incident)>, Error> {
        let head = self.system_for(by, system).await?;
        let mut all = self.cases::<Incident>(&mut *self.0.database.read().await?, head.id).await?;
        all.retain(|(_, incident)| {
            let life =
                Period { from: Some(incident.opened), to: Some(incident.changed.plus(TimeDelta::microseconds(1))) };
            by.read_scope(system).covers(life) || by.name() == Some(&incident.by)
        });
        Ok(all)
    }

    pub async fn incident(&self, by: &Viewer, system: &str, index: u64) -> Result<Incident, Error> {
        let found = self.incidents(by, system).await?.into_iter().find(|&(own, _)| own == index);
        found.map(|(_, incident)| incident).ok_or_else(|| Error::NotFound(format!("there is no incident file {index}")))
    }

    /// Returns the index of its record, by which it is known.
    pub async fn open_incident(&self, by: &Viewer, system: &str, title: &str) -> Result<u64, Error> {
        self.keeper(by, system).await?;
        let mut writing = Writing::begin(self, system).await?;
        let (title, opened) = (stated(&writing.redactor, "a title", title)?, writing.log.recorded());
        let index =
            writing.deed((Kind::IncidentFile, "opened"), by, &format!("opened an incident file: {title}"), None)?;
        let (reported, pins, holds) = Default::default();
        writing
            .save(
                index,
                &Incident {
                    title,
                    by: name_of(by),
                    opened,
                    changed: opened,
                    assessment: None,
                    reported,
                    pins,
                    holds,
                    closed: None,
                },
            )
            .await?;
        writing.commit().await.map(|()| index)
    }

    pub async fn change_incident(
        &self,
        by: &Viewer,
        system: &str,
        index: u64,
        step: IncidentStep,
    ) -> Result<(), Error> {
        let reader = self.keeper(by, system).await?;
        self.incident(by, system, index).await?;
        match &step {
            IncidentStep::PinRecord(record) if !reader.covers(&*reader.record(*record).await?) => {
                return Err(Error::Forbidden("that record lies outside the period of your role".into()));
            }
            IncidentStep::PinSession(id) => Extent::Session(id.clone()).on_record(&reader).await.map(drop)?,
            _ => {}
        }
        let mut writing = Writing::begin(self, system).await?;
        let mut incident = writing.case::<Incident>(index).await?;
        let adds_records = matches!(step, IncidentStep::PinRecord(_) | IncidentStep::PinSession(_));
        let (change, deed) = incident.take(step, by, &writing)?;
        writing.deed((Kind::IncidentFile, change), by, &deed, Some(index))?;
        writing.save(index, &incident).await?;
        writing.commit().await?;
        // A file that is held stays held as a whole.
        if adds_records && !self.held_for(by, system, &incident).await?.is_empty() {
            self.hold_pins(by, system, index).await?;
        }
        Ok(())
    }

    /// Holds each pinned session, and the session of each pinned record, or else its instant.
    pub async fn hold_incident(&self, by: &Viewer, system: &str, index: u64) -> Result<(), Error> {
        match self.hold_pins(by, system, index).await? {
            0 => Err(Error::Conflict("nothing is pinned that is not held already".into())),
            _ => Ok(()),
        }
    }

    /// What would have to be held for the file's holds to cover all that is pinned.
    pub async fn unheld_pins(&self, by: &Viewer, system: &str, incident: &Incident) -> Result<Vec<Extent>, Error> {
        let reader = self.counting_reader(by, system).await?;
        let (held, mut unheld) = (self.held_for(by, system, incident).await?, Vec::new());
        for pin in &incident.pins {
            let extent = match pin {
                Pin::Note { .. } => continue,
                Pin::Session(id) => Extent::Session(id.clone()),
                Pin::Record(record) => {
                    let record = reader.record(*record).await?.into_record();
                    let instant = Period {
                        from: Some(record.header.occurred),
                        to: Some(record.header.occurred.plus(TimeDelta::microseconds(1))),
                    };
                    record.facts.and_then(|facts| facts.session).map_or(Extent::Period(instant), Extent::Session)
                }
            };
            if !held.contains(&extent) && !unheld.contains(&extent) && reader.count(&extent.filter()).await? > 0 {
                unheld.push(extent);
            }
        }
        Ok(unheld)
    }

    /// What the file's holds that are in force cover.
    async fn held_for(&self, by: &Viewer, system: &str, incident: &Incident) -> Result<Vec<Extent>, Error> {
        let log = self.system_for(by, system).await?.id;
        let holds = self.cases::<Hold>(&mut *self.0.database.read().await?, log).await?.into_iter();
        Ok(holds
            .filter(|(own, hold)| incident.holds.contains(own) && hold.released.is_none())
            .map(|(_, hold)| hold.extent)
            .collect())
    }

    /// Returns how many holds it placed.
    async fn hold_pins(&self, by: &Viewer, system: &str, index: u64) -> Result<usize, Error> {
        self.keeper(by, system).await?;
        let unheld = self.unheld_pins(by, system, &self.incident(by, system, index).await?).await?;
        for extent in &unheld {
            let hold = self
                .place_hold(by, system, extent.clone(), &format!("Incident file {index}"), self.now().plus(HOLD_REVIEW))
                .await?;
            let mut writing = Writing::begin(self, system).await?;
            let mut incident = writing.case::<Incident>(index).await?;
            incident.holds.push(hold);
            writing.deed(
                (Kind::IncidentFile, "held"),
                by,
                &format!("placed hold {hold} for this file"),
                Some(index),
            )?;
            writing.save(index, &incident).await?;
            writing.commit().await?;
        }
        Ok(unheld.len())
    }

    /// Its keepers may take it away too, though a responder exports nothing else.
    pub async fn export_incident(
        &self,
        by: &Viewer,
        system: &str,
        index: u64,
        wants_text: bool,
    ) -> Result<(Export, Incident), Error> {
        let (reader, incident) = (self.reader(by, system).await?, self.incident(by, system, index).await?);
        let reader = if by.keeps_incidents(system) { reader } else { reader.narrowed_to(by.export_scope(system)) };
        let mut chosen = reader.pinned(&incident).await?;
        chosen.extend(reader.history_of(index).await?);
        Ok((reader.export_chosen(&format!("incident file {index}"), chosen, wants_text).await?, incident))
    }

    async fn keeper(&self, by: &Viewer, system: &str) -> Result<Reader, Error> {
        self.system_for(by, system).await?;
        if by.keeps_incidents(system) { self.reader(by, system).await } else { Err(needs(Role::Responder)) }
    }
}

impl Reader {
    pub async fn timeline(&self, index: u64, incident: &Incident) -> Result<Timeline, Error> {
        let all = self.pinned(incident).await?;
        let single: BTreeSet<u64> = incident
            .pins
            .iter()
            .filter_map(|pin| if let Pin::Record(index) = pin { Some(*index) } else { None })
            .collect();
        let shown = single.iter().copied().chain(all.iter().filter(|index| !single.contains(index)).take(MAX_SHOWN));
        let history = self.history_of(index).await?;
        Ok(Timeline {
            records: self.several(shown.collect()).await?,
            count: all.len(),
            history: self.several(history.into_iter().rev().take(MAX_SHOWN).collect()).await?,
        })
    }

    async fn pinned(&self, incident: &Incident) -> Result<RoaringTreemap, Error> {
        let mut indexes = RoaringTreemap::new();
        for pin in &incident.pins {
            match pin {
                Pin::Record(index) => _ = indexes.insert(*index),
                Pin::Session(id) => self.add_matching(&Extent::Session(id.clone()).filter(), 0, &mut indexes).await?,
                Pin::Note { .. } => {}
            }
        }
        Ok(indexes)
    }

    async fn history_of(&self, index: u64) -> Result<Vec<u64>, Error> {
        Ok([vec![index], self.caused_by(index, Kind::IncidentFile).await?].concat())
    }
}
