//! The form for a policy. It can be saved only as it was previewed.

use leptos::prelude::*;
use whosent_evidence::PartName;

use super::{redaction, terms};
use crate::{
    api::policy::{
        PolicyFields,
        editor::{Forecast, Preview, PutPolicy},
    },
    components::{Call, Changes, Icon, ServerForm, Shape, choice_field, field, hidden, lines_field, tick},
    time::Local,
    words::{label, number},
};

const ARGUMENTS: [(&str, &str); 3] =
    [("", "From hooks and imports only"), ("all", "From every source"), ("none", "Never: keep only their digests")];
const TEXT_ACCESS: [(&str, &str); 4] = [
    ("", "On record if the system is high-risk or has affected persons, and otherwise at once"),
    ("on_record", "With one click for each session, on record"),
    ("grant", "Only under a grant"),
    ("open", "At once, with no record of it"),
];

/// `version` is the record of the policy in force, or 0.
pub fn editor(system: String, policy: PolicyFields, version: u64) -> AnyView {
    let preview = RwSignal::new(None);
    let changes = Changes::current();
    let put = Call::asking::<PutPolicy>(move |previewed| match previewed {
        None => changes.note(),
        previewed => _ = preview.try_set(previewed),
    });
    let term = |part: PartName, term: String| {
        view! { <input name=format!("policy[terms][{part}]") value=term required aria-label=format!("Keep {part} for") /> }.into_any()
    };
    let rules = |name, text, example, value: &Option<String>| {
        lines_field(name, text, example, value.clone().unwrap_or_default())
    };
    let form = vec![
        view! { <h2>"How long each part is kept"</h2> }.into_any(),
        terms(&policy, term),
        tick(
            "policy[high_risk]",
            "This is a high-risk system, whose logs must be kept for six months",
            policy.high_risk.is_some(),
        ),
        choice_field(
            "policy[arguments]",
            "Keep arguments and results in the detail",
            ARGUMENTS.map(|(value, text)| (value.into(), text.into())).into(),
            policy.arguments.as_deref().unwrap_or_default(),
        ),
        choice_field(
            "policy[text_access]",
            "How free text is read",
            TEXT_ACCESS.map(|(value, text)| (value.into(), text.into())).into(),
            policy.text_access.as_deref().unwrap_or_default(),
        ),
        view! {
            <h2>"When an erasure must wait"</h2>
            <p class="muted">"It waits for a legal hold, and for six months once Article 19 or 26(6) binds the system. If other law has you keep these records, name it here. The person who asks is told this ground."</p>
            <div class="fields">
                <label><span>"Another ground for keeping records"</span><input name="policy[other_ground]" value=policy.other_ground.clone() placeholder="The statute and its section" /></label>
                <label><span>"For how long, from their recording"</span><input name="policy[other_term]" value=policy.other_term.clone() placeholder="24 months" /></label>
            </div>
            <h2>"Whom an action affects"</h2>
            <p class="muted">"An event can name customers, applicants or patients in its member about. For sources that do not, say where their ids stand, one place on each line. This applies to new records."</p>
            <div class="fields">
                {rules("policy[about_arguments]", "Names of arguments", "customer_id", &policy.about_arguments)}
                {rules("policy[about_attributes]", "Names of span attributes", "app.applicant.id", &policy.about_attributes)}
                {rules("policy[about_resources]", "What stands before the id in a resource", "applicants/", &policy.about_resources)}
            </div>
        }
        .into_any(),
        view! { <h2>"What else to redact"</h2> }.into_any(),
        redaction(),
    ];
    let rules = vec![
        rules(
            "policy[secret_patterns]",
            "Patterns of secrets, one on each line",
            "acme_[A-Za-z0-9]{32}",
            &policy.secret_patterns,
        ),
        rules("policy[secret_fields]", "Names of fields that hold secrets", "pin", &policy.secret_fields),
        rules("policy[personal_patterns]", "Patterns of personal data", "EMP-[0-9]{6}", &policy.personal_patterns),
        rules(
            "policy[personal_fields]",
            "Names of fields that hold personal data",
            "date_of_birth",
            &policy.personal_fields,
        ),
        lines_field("sample", "Sample text to try them on. It is not stored", "", String::new()),
    ];
    view! {
        <ServerForm call=put class="card stack">
            {hidden("system", system)}
            {hidden("version", version)}
            <div class="stack" on:input=move |_| preview.set(None)>{form}<div class="pairs">{rules}</div></div>
            <div><button>"Preview"</button></div>
            {move || preview.get().map(previewed)}
        </ServerForm>
    }
    .into_any()
}

fn previewed(Preview { forecasts, tried, needs_reason }: Preview) -> AnyView {
    let row = |Forecast { part, due, held, later, span }| {
        let when =
            span.map(|(first, last)| format!(", from {} to {}", Local::of(first).long(), Local::of(last).long()));
        view! { <tr><th scope="row">{label(&part)}</th><td data-label="Removed at the next run" class:failed=due != 0>{number(due)}</td><td data-label="Removed later">{number(later)}{when}</td><td data-label="Under a hold">{number(held)}</td></tr> }
    };
    let headings = ["Part", "Removed at the next run", "Removed later", "Under a hold"]
        .map(|text| view! { <th scope="col">{text}</th> });
    let tried = tried.map(|(summary, detail)| {
        view! { <dl class="facts"><dt>"Sample, as auditors read it"</dt><dd><samp>{summary}</samp></dd><dt>"Under a grant"</dt><dd><samp>{detail}</samp></dd></dl> }
    });
    view! {
        <section class="stack" aria-label="Preview">
            <div class="scroll"><table class="cards-on-phone"><thead><tr>{Vec::from(headings)}</tr></thead><tbody>{forecasts.into_iter().map(row).collect_view()}</tbody></table></div>
            {tried}
            <p class="muted">"Periods apply to the records that are there. Redaction applies only to new ones."</p>
            {needs_reason.map(|why| view! { <p class="notice warn"><Icon shape=Shape::Alert />{format!("This needs a reason, since {why}.")}</p> })}
            {field("reason", "Reason for the change", "")}
            <div><button class="primary" name="save" value="yes">"Save the policy"</button></div>
        </section>
    }
    .into_any()
}
