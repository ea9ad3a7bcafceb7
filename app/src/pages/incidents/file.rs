//! One incident file, and the forms that change it.

use leptos::prelude::*;
use strum::VariantArray;
use whosent_analysis::law::{Duty, Major, Severity};
use whosent_evidence::Circumstance;

use crate::{
    Visit,
    api::incidents::file::{ChangeIncident, IncidentAction, IncidentDetails, load_file},
    components::{
        PageHeading, ServerForm, call, choice_field, document, export_menu, hidden, lines_field, loaded,
        required_field, tick, time_field,
    },
    links::Place,
    pages::path_piece,
};

#[component]
pub fn IncidentPage() -> impl IntoView {
    let system = path_piece("system");
    let index = path_piece("index");
    let draw = move |file: IncidentDetails| {
        let place = Place::of(&system());
        let link = |place: Place, text: &'static str, about: &'static str| {
            let href = place.with("zone", Visit::zone()).api(&format!("incidents/{}/export", file.index));
            view! { <div class="choice"><a rel="external" href=href>{text}</a><span>{about}</span></div> }
        };
        let plain = link(
            place.clone(),
            "PDF with its bundle",
            "This file, with the signed records that anyone can verify it by.",
        );
        let about_text = "The same, with what the pinned records' prompts, messages and replies say.";
        let with_text = file.offers_text.then(|| link(place.with("text", "include"), "With free text", about_text));
        let choices = view! { {plain}{with_text}<p class="muted">"Each export is recorded in the log."</p> };
        let export = file.may_export.then(|| export_menu(choices.into_any()));
        let forms = file.may_change.then(|| view! { <div class="stack">{forms(&place, &file)}</div> });
        view! {
            <PageHeading title=file.title place=place.clone()>{export}</PageHeading>
            <div class="incident"><div class="stack">{document(&place, file.blocks)}</div>{forms}</div>
        }
        .into_any()
    };
    loaded(move || (system(), index()), |(system, index)| load_file(system, index), draw)
}

fn forms(place: &Place, file: &IncidentDetails) -> Vec<AnyView> {
    let form = |class: &'static str, step: IncidentAction, mut fields: Vec<AnyView>, button: String| {
        fields.extend([hidden("system", &place.system), hidden("index", file.index), hidden("typed[step]", step)]);
        let question = match step {
            IncidentAction::Unpin | IncidentAction::WithdrawReport => format!("{button}?"),
            _ => String::new(),
        };
        let is_minor = !question.is_empty();
        view! { <ServerForm call={call::<ChangeIncident>()} class=class question=question>{fields}<div><button class:link=is_minor>{button}</button></div></ServerForm> }.into_any()
    };
    let card = |step, fields, button: &str| form("card stack", step, fields, button.into());
    if file.is_closed {
        return vec![card(IncidentAction::Reopen, Vec::new(), "Open the file again")];
    }
    let unpin = file.pins.iter().map(|(what, name)| {
        form(
            "",
            IncidentAction::Unpin,
            vec![hidden(if what == "record" { "typed[record]" } else { "typed[session]" }, name)],
            format!("Unpin {what} {name:.24}"),
        )
    });
    let withdraw = |duty: &Duty| {
        form(
            "",
            IncidentAction::WithdrawReport,
            vec![hidden("typed[choice]", duty)],
            format!("Withdraw the report under {}", duty.title()),
        )
    };
    let withdrawals = Vec::from_iter(file.reported.iter().map(withdraw));
    let (unpin, duties): (Vec<_>, _) = (
        unpin.collect(),
        Duty::of(file.declaration.as_ref()).iter().map(|duty| (duty.to_string(), duty.title().into())).collect(),
    );
    vec![
        card(IncidentAction::Assess, assessment_fields(file), "Record the assessment"),
        view! {
            <div class="card stack">
                {form("stack", IncidentAction::Pin, vec![required_field("typed[record]", "A record's number", "")], "Pin the record".into())}
                {form("stack", IncidentAction::Pin, vec![required_field("typed[session]", "A session's id", "")], "Pin the session".into())}
                {unpin}
                {form("", IncidentAction::Hold, Vec::new(), "Place a hold on what is pinned".into())}
            </div>
        }
        .into_any(),
        card(
            IncidentAction::Note,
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
            IncidentAction::Reported,
            vec![choice_field("typed[choice]", "Reported under", duties, ""), time_field("typed[time]", "Sent", None)],
            "Record the report", ), withdrawals.into_any(),
        card(IncidentAction::Close, Vec::new(), "Close the file"),
    ]
}

/// The form asks what the regimes that the system declares turn on.
fn assessment_fields(IncidentDetails { assessment, assessed, declaration, .. }: &IncidentDetails) -> Vec<AnyView> {
    let has = |circumstance| declaration.as_ref().is_some_and(|declared| declared.has(circumstance));
    let question = |name, text, answer: Option<bool>| {
        let answers =
            [("", "Not known yet"), ("yes", "Yes"), ("no", "No")].map(|(value, text)| (value.into(), text.into()));
        choice_field(name, text, answers.into(), answer.map_or("", |answer| if answer { "yes" } else { "no" }))
    };
    let severities = Severity::VARIANTS.iter().map(|severity| (severity.to_string(), severity.meaning().into()));
    let severity = assessment.map(|found| found.severity.to_string()).unwrap_or_default();
    let mut fields = vec![
        hidden("typed[seen]", assessed),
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
