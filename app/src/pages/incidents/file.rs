//! One incident file, and the forms that change it.

use leptos::prelude::*;
use serde::{Deserialize, Serialize};
use strum::VariantArray;
use whosent_document::Block;
use whosent_evidence::law::{Assessment, Circumstance, Declaration, Duty, Major, Severity};

use crate::{
    Problem, Visit,
    components::{
        Icon, PageHeading, Refusal, ServerForm, Shape, choice_field, document, field, hidden, lines_field, loaded,
        successes, tick, time_field,
    },
    links::Place,
    pages::path_piece,
};

#[derive(Clone, Serialize, Deserialize)]
pub struct File {
    index: u64,
    title: String,
    blocks: Vec<Block>,
    may_change: bool,
    may_export: bool,
    offers_text: bool,
    is_closed: bool,
    assessment: Option<Assessment>,
    declaration: Option<Declaration>,
    /// The records and sessions, each as `record` or `session` and its name.
    pins: Vec<(String, String)>,
}

/// The fields of all the forms. `step` says which one was sent.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Typed {
    step: String,
    record: Option<String>,
    session: Option<String>,
    text: Option<String>,
    time: Option<String>,
    choice: Option<String>,
    breach: Option<String>,
    /// These three are `yes`, `no`, or empty while that is not known.
    rights: Option<String>,
    major: Option<String>,
    significant: Option<String>,
    classified: Option<String>,
}

#[server(endpoint = "incident")]
async fn load_file(system: String, index: String) -> Result<File, Problem> {
    use crate::server::{incident_file, occasion};
    use whosent_ledger::Pin;
    crate::server::respond(|request| async move {
        let (ledger, by) = (request.ledger(), request.viewer().await?);
        let index = index.parse().map_err(|_| Problem::new(404, "an incident file is named by its number"))?;
        let (incident, reader) = (ledger.incident(&by, &system, index).await?, ledger.reader(&by, &system).await?);
        let named = |pin: &Pin| match pin {
            Pin::Record(index) => Some(("record".into(), index.to_string())),
            Pin::Session(id) => Some(("session".into(), id.clone())),
            Pin::Note { .. } => None,
        };
        let pins = incident.pins.iter().filter_map(named).collect();
        let occasion = occasion(&reader, whosent_report::Form::Page, request.zone(), ledger.now());
        let (file, may_change) =
            (incident_file(ledger, &by, &reader, occasion, (index, incident)).await?, by.keeps_incidents(&system));
        let (blocks, may_export) = (file.document().blocks, may_change || reader.may_export());
        Ok(File {
            index,
            title: file.state.title,
            blocks,
            may_change,
            may_export,
            offers_text: reader.text_access() == whosent_ledger::TextAccess::OnRecord,
            is_closed: file.state.closed.is_some(),
            assessment: file.state.assessment,
            declaration: file.state.declaration,
            pins,
        })
    })
    .await
}

#[server(endpoint = "change-incident")]
pub async fn change_incident(system: String, index: u64, typed: Typed) -> Result<(), Problem> {
    crate::server::respond(|request| async move {
        let (ledger, by) = (request.ledger(), request.viewer().await?);
        Ok(match typed.step.as_str() {
            "hold" => ledger.hold_incident(&by, &system, index).await,
            _ => ledger.change_incident(&by, &system, index, typed.into_step(request.zone())?).await,
        }?)
    })
    .await
}

#[cfg(feature = "ssr")]
impl Typed {
    fn into_step(self, zone: chrono_tz::Tz) -> Result<whosent_ledger::IncidentStep, Problem> {
        use crate::server::filled;
        use whosent_ledger::{IncidentStep, Pin};
        let missing = |what: &str| Problem::new(400, format!("give {what}"));
        let time = filled(self.time).map(|time| whosent_ledger::parse_time(&time, zone)).transpose()?;
        let record = filled(self.record)
            .map(|index| index.trim_start_matches('#').parse().map_err(|_| missing("the record's number")))
            .transpose()?;
        let classified = filled(self.classified).map(|time| whosent_ledger::parse_time(&time, zone)).transpose()?;
        let answer = |typed: Option<String>| filled(typed).map(|word| word == "yes");
        let choice = self.choice.unwrap_or_default();
        Ok(match (self.step.as_str(), filled(self.session), record) {
            ("pin", Some(id), _) => IncidentStep::PinSession(id),
            ("pin", None, Some(index)) => IncidentStep::PinRecord(index),
            ("unpin", Some(id), _) => IncidentStep::Unpin(Pin::Session(id)),
            ("unpin", None, Some(index)) => IncidentStep::Unpin(Pin::Record(index)),
            ("note", ..) => IncidentStep::Note(self.text.unwrap_or_default(), time),
            ("assess", ..) => IncidentStep::Assess(Assessment {
                aware: time.ok_or_else(|| missing("the time of awareness"))?,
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
            ("reported", ..) => IncidentStep::Reported(
                choice.parse().map_err(|_| missing("the duty"))?,
                time.ok_or_else(|| missing("when it was sent"))?,
            ),
            ("close", ..) => IncidentStep::Close,
            ("reopen", ..) => IncidentStep::Reopen,
            _ => return Err(missing("a record's number or a session's id")),
        })
    }
}

#[component]
pub fn IncidentPage() -> impl IntoView {
    let (system, index, change) = (path_piece("system"), path_piece("index"), ServerAction::<ChangeIncident>::new());
    let changes = successes(change);
    let draw = move |file: File| {
        let place = Place::of(&system());
        let link = |place: Place, text: &'static str| {
            let href = place.with("zone", Visit::zone()).api(&format!("incidents/{}/export", file.index));
            view! { <a class="button" rel="external" href=href title="The export is recorded in the log"><Icon shape=Shape::Download />{text}</a> }
        };
        let with_text = file.offers_text.then(|| link(place.with("text", "include"), "The same, with free text"));
        let export = file
            .may_export
            .then(|| view! { <div class="actions">{link(place.clone(), "PDF with its bundle")}{with_text}</div> });
        let forms = file
            .may_change
            .then(|| view! { <div class="stack"><Refusal of=change.value() />{forms(&place, &file, change)}</div> });
        view! {
            <PageHeading title=file.title place=place.clone()>{export}</PageHeading>
            <div class="incident"><div class="stack">{document(&place, file.blocks)}</div>{forms}</div>
        }
        .into_any()
    };
    loaded(move || (system(), index(), changes.get()), |(system, index, _)| load_file(system, index), draw)
}

fn forms(place: &Place, file: &File, change: ServerAction<ChangeIncident>) -> Vec<AnyView> {
    let form = |class: &'static str, step: &'static str, mut fields: Vec<AnyView>, button: String| {
        fields.extend([hidden("system", &place.system), hidden("index", file.index), hidden("typed[step]", step)]);
        view! { <ServerForm action=change class=class resets={step != "assess"}>{fields}<div><button class:link={step == "unpin"}>{button}</button></div></ServerForm> }.into_any()
    };
    let card = |step, fields, button: &str| form("card stack", step, fields, button.into());
    if file.is_closed {
        return vec![card("reopen", Vec::new(), "Open the file again")];
    }
    let unpin = file.pins.iter().map(|(what, name)| {
        form(
            "",
            "unpin",
            vec![hidden(if what == "record" { "typed[record]" } else { "typed[session]" }, name)],
            format!("Unpin {what} {name:.24}"),
        )
    });
    let (unpin, duties): (Vec<_>, _) = (
        unpin.collect(),
        Duty::of(file.declaration.as_ref()).iter().map(|duty| (duty.to_string(), duty.title().into())).collect(),
    );
    vec![
        card("assess", assessment_fields(file), "Record the assessment"),
        view! {
            <div class="card stack">
                {form("stack", "pin", vec![field("typed[record]", "A record's number", "")], "Pin the record".into())}
                {form("stack", "pin", vec![field("typed[session]", "A session's id", "")], "Pin the session".into())}
                {unpin}
                {form("", "hold", Vec::new(), "Place a hold on what is pinned".into())}
            </div>
        }
        .into_any(),
        card(
            "note",
            vec![
                lines_field(
                    "typed[text]",
                    "Note",
                    "Addresses and other personal data of known shapes are masked",
                    String::new(),
                ),
                time_field("typed[time]", "Its time, if not now", None),
            ],
            "Add the note",
        ),
        card(
            "reported",
            vec![choice_field("typed[choice]", "Reported under", duties, ""), time_field("typed[time]", "Sent", None)],
            "Record the report",
        ),
        card("close", Vec::new(), "Close the file"),
    ]
}

/// It asks what the regimes that the system declares turn on.
fn assessment_fields(File { assessment, declaration, .. }: &File) -> Vec<AnyView> {
    let has = |circumstance| declaration.as_ref().is_some_and(|declared| declared.has(circumstance));
    let question = |name, text, answer: Option<bool>| {
        let answers =
            [("", "Not known yet"), ("yes", "Yes"), ("no", "No")].map(|(value, text)| (value.into(), text.into()));
        choice_field(name, text, answers.into(), answer.map_or("", |answer| if answer { "yes" } else { "no" }))
    };
    let severities = Severity::VARIANTS.iter().map(|severity| (severity.to_string(), severity.meaning().into()));
    let severity = assessment.map(|found| found.severity.to_string()).unwrap_or_default();
    let mut fields = vec![
        time_field("typed[time]", "Aware since", assessment.map(|found| found.aware)),
        choice_field("typed[choice]", "How serious it is", severities.collect(), &severity),
        tick("typed[breach]", "Personal data was breached", assessment.is_some_and(|found| found.is_breach)),
    ];
    if has(Circumstance::EquivalentReporting) {
        fields.push(question(
            "typed[rights]",
            "Does it infringe fundamental rights?",
            assessment.and_then(|found| found.infringes_rights),
        ));
    }
    if has(Circumstance::FinancialInstitution) {
        let (is_major, classified) = match assessment.map(|found| found.major).unwrap_or_default() {
            Major::Undecided => (None, None),
            Major::No => (Some(false), None),
            Major::Since(time) => (Some(true), Some(time)),
        };
        fields.push(question("typed[major]", "Is it major under DORA?", is_major));
        fields.push(time_field("typed[classified]", "Classified as major at", classified));
    }
    if has(Circumstance::Nis2) {
        fields.push(question(
            "typed[significant]",
            "Is it significant under NIS2?",
            assessment.and_then(|found| found.is_significant),
        ));
    }
    fields
}
