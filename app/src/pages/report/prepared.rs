//! One prepared report, and the forms that take it from a draft to its issue.

use leptos::prelude::*;
use serde::{Deserialize, Serialize};
use whosent_document::Block;
use whosent_evidence::{Hash, Period};

use super::tabs;
use crate::{
    Problem,
    components::{
        ExportOptions, Icon, PageHeading, Refusal, ServerForm, Shape, ask_first, document, field, hidden, loaded,
        successes,
    },
    links::Place,
    pages::path_piece,
};

#[derive(Clone, Serialize, Deserialize)]
pub struct Shown {
    index: u64,
    period: Period,
    blocks: Vec<Block>,
    /// The report's own first. There are none for a reader who may not export it.
    languages: Vec<(String, String)>,
    stage: Stage,
}

#[derive(Clone, Serialize, Deserialize)]
enum Stage {
    Draft(Draft),
    Issued { sha256: Hash, is_kept: bool },
}

#[derive(Clone, Serialize, Deserialize)]
struct Draft {
    digest: Hash,
    revision: u64,
    /// Those that the reader may write.
    texts: Vec<Text>,
    lacks: Option<String>,
    may_sign: bool,
    is_signed: bool,
}

#[derive(Clone, Serialize, Deserialize)]
struct Text {
    /// `scope`, `conclusion`, or a finding's key.
    step: String,
    label: String,
    written: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Typed {
    /// That of a [`Text`], `sign` or `issue`.
    step: String,
    text: String,
    digest: Option<Hash>,
    revision: u64,
}

#[server(endpoint = "prepared-report")]
async fn load_report(system: String, index: String) -> Result<Shown, Problem> {
    use crate::server::{Edition, prepared_report};
    crate::server::respond(|request| async move {
        let (by, reader) = (request.viewer().await?, request.reader(&system).await?);
        let index = index.parse().map_err(|_| Problem::new(404, "a report is named by its number"))?;
        let (prepared, report) =
            prepared_report(&reader, index, whosent_report::Form::Page, &Edition::default()).await?;
        let may_hand_in = reader.may_hand_in(prepared.period());
        let stage = match prepared.issued {
            Some((_, sha256)) => Stage::Issued { sha256, is_kept: reader.kept_report(index).await?.is_some() },
            None => Stage::Draft(Draft {
                digest: report.digest().map_err(whosent_ledger::Error::internal)?,
                revision: prepared.revision,
                texts: if may_hand_in {
                    texts(&report, by.audits(&system, prepared.period()), by.governs(&system))
                } else {
                    Vec::new()
                },
                lacks: prepared.lacks(),
                may_sign: may_hand_in && !prepared.is_signed_by(&by),
                is_signed: prepared.is_signed_off(),
            }),
        };
        let mut languages = if may_hand_in { crate::server::languages() } else { Vec::new() };
        languages.sort_by_key(|(code, _)| *code != prepared.preparation.language);
        Ok(Shown { index, period: prepared.period(), blocks: report.document().blocks, languages, stage })
    })
    .await
}

#[cfg(feature = "ssr")]
fn texts(report: &whosent_report::Report, audits: bool, governs: bool) -> Vec<Text> {
    let Some(hand_in) = &report.hand_in else { return Vec::new() };
    let text = |step: &str, label: String, statement: Option<&whosent_report::Statement>| Text {
        step: step.into(),
        label,
        written: statement.and_then(|statement| statement.text.clone()).unwrap_or_default(),
    };
    let scope = text("scope", "Scope: what was examined, and what was not".into(), hand_in.scope.as_ref());
    let conclusion = audits.then(|| text("conclusion", "The auditor's conclusion".into(), hand_in.conclusion.as_ref()));
    let findings = report.findings().into_iter().zip(1..).filter(|_| governs);
    let responses = findings.map(|((key, line), number): ((String, _), u32)| {
        text(&key, format!("Response to finding {number}: {}", line.text), hand_in.responses.get(&key))
    });
    [scope].into_iter().chain(conclusion).chain(responses).collect()
}

#[server(endpoint = "change-report")]
async fn change_report(system: String, index: u64, typed: Typed) -> Result<(), Problem> {
    use whosent_ledger::ReportStep;
    crate::server::respond(|request| async move {
        let (reader, Typed { step, text, digest, revision }) = (request.reader(&system).await?, typed);
        let step = match step.as_str() {
            "issue" => return Ok(crate::server::issue_report(&reader, index, revision, request.ledger().now()).await?),
            "scope" => ReportStep::Scope(text),
            "conclusion" => ReportStep::Conclude(text),
            "sign" => ReportStep::SignOff { name: text, seen: (digest.unwrap_or(Hash::ZERO), revision) },
            _ => ReportStep::Respond { finding: step, text },
        };
        Ok(reader.change_report(index, step).await?)
    })
    .await
}

#[component]
pub fn PreparedPage() -> impl IntoView {
    let (system, index, change) = (path_piece("system"), path_piece("index"), ServerAction::<ChangeReport>::new());
    // So that a refusal shows beside the form that was sent.
    let sent = RwSignal::new(String::new());
    let options = ExportOptions::default();
    let draw = move |Shown { index, period, blocks, languages, stage }| {
        let (place, may_hand_in) = (Place::of(&system()), !languages.is_empty());
        let link = |place: Place, text: &'static str| {
            let href = move || options.add_to(place.clone(), "pdf").api(&format!("reports/{index}"));
            let guard = move |click: leptos::ev::MouseEvent| {
                options.problem().into_iter().for_each(|_| click.prevent_default())
            };
            view! { <a class="button" rel="external" href=href on:click=guard title="The export is recorded in the log"><Icon shape=Shape::Download />{text}</a> }
        };
        let is_issued = matches!(stage, Stage::Issued { .. });
        let again = is_issued.then(|| link(place.with("again", "true"), "Make it again from its checkpoint"));
        let exports = may_hand_in.then(|| view! { <div class="actions">{link(place.clone(), if is_issued { "PDF" } else { "PDF of the draft" })}{again}</div> });
        let progress = match stage {
            Stage::Issued { sha256, is_kept } => issued(sha256, is_kept),
            Stage::Draft(draft) => Forms { system: place.system.clone(), index, change, sent }.all(draft, may_hand_in),
        };
        view! {
            <PageHeading title=format!("Report #{index}") place=place.clone()>{exports}</PageHeading>
            {tabs(&place, "report/prepared")}
            {may_hand_in.then(|| options.fields(languages, false))}
            {progress}
            {document(&place.during(period), blocks)}
        }
        .into_any()
    };
    let changes = successes(change);
    loaded(move || (system(), index(), changes.get()), |(system, index, _)| load_report(system, index), draw)
}

fn issued(sha256: Hash, is_kept: bool) -> AnyView {
    let text = match is_kept {
        true => "This report is issued, and its PDF is kept. The file's SHA-256 is ",
        false => {
            "This report is issued. A record that its PDF cites was erased or is restricted, so a download makes it again without that. The original's SHA-256 was "
        }
    };
    view! { <p class="notice" role="status"><span>{text}<code class="wraps">{sha256.to_string()}</code>"."</span></p> }
        .into_any()
}

struct Forms {
    system: String,
    index: u64,
    change: ServerAction<ChangeReport>,
    sent: RwSignal<String>,
}

impl Forms {
    fn all(&self, draft: Draft, may_hand_in: bool) -> AnyView {
        let state = match (&draft.lacks, draft.is_signed) {
            (Some(lacking), _) => format!("It still needs {lacking}."),
            (None, false) => {
                "It is ready to be signed off. The auditor who wrote its conclusion must be among those who sign."
                    .into()
            }
            (None, true) => "It is signed off, and can be issued. A change to any text voids the sign-offs.".into(),
        };
        let text = |Text { step, label, written }: Text| {
            let field = view! { <label class="wide"><span>{label}</span><textarea class="prose" name="typed[text]" required maxlength="2000">{written}</textarea></label> };
            self.form(step, vec![field.into_any()], view! { <button>"Save"</button> }.into_any())
        };
        let seen = || vec![hidden("typed[digest]", draft.digest), hidden("typed[revision]", draft.revision)];
        let sign = (draft.may_sign && draft.lacks.is_none()).then(|| {
            let fields = seen().into_iter().chain([field("typed[text]", "Your name and post", "")]).collect();
            self.form("sign".into(), fields, view! { <button class="primary">"Sign it off"</button> }.into_any())
        });
        let issue = (may_hand_in && draft.is_signed).then(|| {
            let question =
                ask_first("An issued report cannot be changed, and takes no more sign-offs. Issue it?".into());
            self.form(
                "issue".into(),
                seen(),
                view! { <button class="primary" on:click=question>"Issue the report"</button> }.into_any(),
            )
        });
        let texts: Vec<AnyView> = draft.texts.into_iter().map(text).collect();
        view! { <section class="card stack" aria-label="Handing it in"><h2>"Handing it in"</h2><p role="status">{state}</p>{texts}{sign}{issue}</section> }.into_any()
    }

    fn form(&self, step: String, mut fields: Vec<AnyView>, button: AnyView) -> AnyView {
        let Self { change, sent, .. } = *self;
        fields.extend([hidden("system", &self.system), hidden("index", self.index), hidden("typed[step]", &step)]);
        let own = step.clone();
        let refusal = move || sent.with(|sent| *sent == own).then(|| view! { <Refusal of=change.value() /> });
        let note = move |_| {
            change.value().set(None);
            sent.set(step.clone());
        };
        view! { <div on:submit=note><ServerForm action=change class="stack">{fields}{refusal}<div>{button}</div></ServerForm></div> }.into_any()
    }
}
