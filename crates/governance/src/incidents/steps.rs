//! The steps that change an incident file, and how its records word them.

use whosent_analysis::{
    Change,
    law::{Assessment, Duty, Major},
};
use whosent_evidence::Timestamp;
use whosent_identity::Viewer;
use whosent_log::{Error, LogTransaction};

use crate::{
    model::incident::{Incident, Pin},
    permissions::name_of,
    wording::stated,
};

const MAX_PINS: usize = 500;

pub enum IncidentStep {
    PinRecord(u64),
    PinSession(String),
    /// The time is that of what the note tells, and now if there is none.
    Note(String, Option<Timestamp>),
    /// A record or a session. A note stays.
    Unpin(Pin),
    Assess(Assessment),
    Reported(Duty, Timestamp),
    /// For one that was recorded by mistake.
    WithdrawReport(Duty),
    Close,
    Reopen,
}

impl Incident {
    fn pin(&mut self, pin: Pin) -> Result<(), Error> {
        if self.pins.contains(&pin) || self.pins.len() >= MAX_PINS {
            return Err(Error::Conflict(format!("that is pinned already, or the file has its {MAX_PINS} pins")));
        }
        self.pins.push(pin);
        Ok(())
    }

    /// Returns the record's `change`, and the end of its sentence.
    pub(super) fn take(
        &mut self,
        step: IncidentStep,
        by: &Viewer,
        transaction: &LogTransaction,
    ) -> Result<(Change, String), Error> {
        let now = transaction.log.recorded();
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
                self.pin(Pin::Record(index)).map(|()| (Change::Pinned, format!("pinned record {index}")))?
            }
            IncidentStep::PinSession(id) => {
                self.pin(Pin::Session(id.clone())).map(|()| (Change::Pinned, format!("pinned the session {id}")))?
            }
            IncidentStep::Note(text, time) => {
                let text = stated(&transaction.redactor, "a note", &text)?;
                let time = past(time.unwrap_or(now))?;
                self.pin(Pin::Note { time, by: name_of(by), text: text.clone() })?;
                (Change::Noted, format!("noted, for {}: {text}", time.brief()))
            }
            IncidentStep::Unpin(pin) => {
                let what = match &pin {
                    Pin::Record(index) if self.pins.contains(&pin) => format!("record {index}"),
                    Pin::Session(id) if self.pins.contains(&pin) => format!("the session {id}"),
                    _ => return Err(Error::NotFound("no such record or session is pinned".into())),
                };
                self.pins.retain(|kept| *kept != pin);
                (Change::Unpinned, format!("unpinned {what}"))
            }
            IncidentStep::Assess(assessment) => {
                past(assessment.aware)?;
                if let Major::Since(classified) = assessment.major
                    && past(classified)? < assessment.aware
                {
                    return Err(Error::Invalid("it cannot have been classified before anyone was aware of it".into()));
                }
                if self.reported.values().any(|&sent| sent < assessment.aware) {
                    return Err(Error::Invalid("a report was sent before that time; withdraw it first".into()));
                }
                self.assessment = Some(assessment);
                (Change::Assessed, assessment_in_words(&assessment))
            }
            IncidentStep::WithdrawReport(duty) => {
                self.reported.remove(&duty).ok_or_else(|| Error::NotFound("no such report is on record".into()))?;
                (Change::Withdrew, format!("withdrew the record of a report under {}", duty.title()))
            }
            IncidentStep::Reported(duty, time) => {
                if self.assessment.is_some_and(|found| time < found.aware) {
                    return Err(Error::Invalid("it cannot have been reported before anyone was aware of it".into()));
                }
                self.reported.insert(duty, past(time)?);
                (Change::Reported, format!("recorded a report under {}, sent at {}", duty.title(), time.brief()))
            }
            IncidentStep::Close | IncidentStep::Reopen => {
                self.closed = self.closed.is_none().then_some(now);
                if self.closed.is_some() {
                    (Change::Closed, "closed the file".into())
                } else {
                    (Change::Reopened, "opened the file again".into())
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
