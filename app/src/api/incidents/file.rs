//! One incident file, and the changes to it.

use leptos::server;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};
#[cfg(feature = "ssr")]
use whosent_analysis::law::Major;
use whosent_analysis::law::{Assessment, Duty};
use whosent_document::Block;
use whosent_evidence::Declaration;
#[cfg(feature = "ssr")]
use whosent_governance::incidents;
#[cfg(feature = "ssr")]
use whosent_governance::read::access;

use crate::Problem;
#[cfg(feature = "ssr")]
use crate::server::{filled, respond};

#[derive(Clone, Serialize, Deserialize)]
pub struct IncidentDetails {
    pub index: u64,
    pub title: String,
    pub blocks: Vec<Block>,
    pub may_change: bool,
    pub may_export: bool,
    pub offers_text: bool,
    pub is_closed: bool,
    pub assessment: Option<Assessment>,
    /// It changes whenever the assessment does.
    pub assessed: String,
    pub reported: Vec<Duty>,
    pub declaration: Option<Declaration>,
    /// The records and sessions, each as `record` or `session` and its name.
    pub pins: Vec<(String, String)>,
}

/// The fields of all the forms. `step` is the word of an [`IncidentAction`].
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct IncidentForm {
    pub step: String,
    pub record: Option<String>,
    pub session: Option<String>,
    pub text: Option<String>,
    pub time: Option<String>,
    pub choice: Option<String>,
    pub breach: Option<String>,
    /// These three are `yes`, `no`, or empty while that is not known.
    pub rights: Option<String>,
    pub major: Option<String>,
    pub significant: Option<String>,
    pub classified: Option<String>,
    /// The assessment that the form was filled with.
    pub seen: Option<String>,
}

/// Which of the page's forms was sent.
#[derive(Clone, Copy, PartialEq, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum IncidentAction {
    Pin,
    Unpin,
    Hold,
    Note,
    Assess,
    Reported,
    WithdrawReport,
    Close,
    Reopen,
}

#[server(endpoint = "incident")]
pub async fn load_file(system: String, index: String) -> Result<IncidentDetails, Problem> {
    use whosent_governance::Pin;
    use whosent_service::reports::{incident_file, occasion};
    respond(|request| async move {
        let ledger = request.ledger();
        let by = request.viewer().await?;
        let index = index.parse().map_err(|_| Problem::new(404, "an incident file is named by its number"))?;
        let incident = incidents::find(ledger, &by, &system, index).await?;
        let reader = access::reader(ledger, &by, &system).await?;
        let named = |pin: &Pin| match pin {
            Pin::Record(index) => Some(("record".into(), index.to_string())),
            Pin::Session(id) => Some(("session".into(), id.clone())),
            Pin::Note { .. } => None,
        };
        let reported = incident.reported.keys().copied().collect();
        let pins = incident.pins.iter().filter_map(named).collect();
        let occasion = occasion(&reader, whosent_report::Form::Page, request.zone(), ledger.now());
        let file = incident_file(ledger, &by, &reader, occasion, (index, incident)).await?;
        let may_change = by.keeps_incidents(&system);
        let blocks = file.document().blocks;
        let may_export = may_change || reader.may_export();
        Ok(IncidentDetails {
            index,
            title: file.state.title,
            blocks,
            may_change,
            may_export,
            offers_text: reader.text_access() == whosent_log::TextAccess::OnRecord,
            is_closed: file.state.closed.is_some(),
            assessed: version_of(file.state.assessment),
            assessment: file.state.assessment,
            reported,
            declaration: file.state.declaration,
            pins,
        })
    })
    .await
}

#[server(endpoint = "change-incident")]
pub async fn change_incident(system: String, index: u64, typed: IncidentForm) -> Result<(), Problem> {
    respond(|request| async move {
        let ledger = request.ledger();
        let by = request.viewer().await?;
        if let Some(seen) = &typed.seen
            && *seen != version_of(incidents::find(ledger, &by, &system, index).await?.assessment)
        {
            return Err(Problem::changed_meanwhile("assessment"));
        }
        Ok(match typed.step.parse().ok() {
            Some(IncidentAction::Hold) => incidents::hold(ledger, &by, &system, index).await,
            _ => incidents::change(ledger, &by, &system, index, typed.into_step(&request)?).await,
        }?)
    })
    .await
}

#[cfg(feature = "ssr")]
impl IncidentForm {
    fn into_step(self, request: &crate::server::Request) -> Result<whosent_governance::IncidentStep, Problem> {
        use whosent_governance::{IncidentStep, Pin};
        let missing = |what: &str| Problem::new(400, format!("give {what}"));
        let time = request.time("typed[time]", self.time)?;
        let record = filled(self.record)
            .map(|index| {
                index.trim_start_matches('#').parse().map_err(|_| missing("the record's number").at("typed[record]"))
            })
            .transpose()?;
        let classified = request.time("typed[classified]", self.classified)?;
        let answer = |typed: Option<String>| filled(typed).map(|word| word == "yes");
        let choice = self.choice.unwrap_or_default();
        Ok(match (self.step.parse().ok(), filled(self.session), record) {
            (Some(IncidentAction::Pin), Some(id), _) => IncidentStep::PinSession(id),
            (Some(IncidentAction::Pin), None, Some(index)) => IncidentStep::PinRecord(index),
            (Some(IncidentAction::Unpin), Some(id), _) => IncidentStep::Unpin(Pin::Session(id)),
            (Some(IncidentAction::Unpin), None, Some(index)) => IncidentStep::Unpin(Pin::Record(index)),
            (Some(IncidentAction::Note), ..) => IncidentStep::Note(self.text.unwrap_or_default(), time),
            (Some(IncidentAction::Assess), ..) => IncidentStep::Assess(Assessment {
                aware: time.ok_or_else(|| missing("the time of awareness").at("typed[time]"))?,
                severity: choice.parse().map_err(|_| missing("how serious it is"))?,
                is_breach: self.breach.is_some(),
                infringes_rights: answer(self.rights),
                major: match (answer(self.major), classified) {
                    (Some(false), _) => Major::No,
                    (_, Some(time)) => Major::Since(time),
                    (Some(true), None) => return Err(missing("the time at which it was classified as major")),
                    (None, None) => Major::Undecided,
                },
                is_significant: answer(self.significant),
            }),
            (Some(IncidentAction::Reported), ..) => IncidentStep::Reported(
                choice.parse().map_err(|_| missing("the duty"))?,
                time.ok_or_else(|| missing("when it was sent").at("typed[time]"))?,
            ),
            (Some(IncidentAction::WithdrawReport), ..) => {
                IncidentStep::WithdrawReport(choice.parse().map_err(|_| missing("the duty"))?)
            }
            (Some(IncidentAction::Close), ..) => IncidentStep::Close,
            (Some(IncidentAction::Reopen), ..) => IncidentStep::Reopen,
            _ => return Err(missing("a record's number or a session's id")),
        })
    }
}

#[cfg(feature = "ssr")]
fn version_of(assessment: Option<Assessment>) -> String {
    whosent_evidence::Hash::of(&[format!("{assessment:?}").as_bytes()]).to_string()
}
