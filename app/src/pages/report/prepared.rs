//! One prepared report, and the forms that take it from a draft to its issue.

use leptos::prelude::*;
use whosent_evidence::Hash;

use super::{tabs, waiting::waiting};
use crate::{
    api::report::prepared::{ChangeReport, Draft, PreparedDetails, Stage, Text, load_report},
    components::{ExportOptions, Icon, PageHeading, ServerForm, Shape, call, document, field, hidden, loaded},
    links::Place,
    pages::path_piece,
};

#[component]
pub fn PreparedPage() -> impl IntoView {
    let system = path_piece("system");
    let index = path_piece("index");

    let options = ExportOptions::default();
    let draw = move |PreparedDetails { index, period, blocks, languages, stage }| {
        let place = Place::of(&system());
        let may_hand_in = !languages.is_empty();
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
            Stage::Draft(draft) => Forms { system: place.system.clone(), index }.all(draft, may_hand_in),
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
    let ended = RwSignal::new(0);
    let wait = move |progress| {
        let (system, index) = untrack(|| (system(), index()));
        let place = Place::of(&system);
        let title = format!("Report #{index}");
        let ask = move || {
            let loading = load_report(system.clone(), index.clone());
            async { loading.await.ok()?.err() }
        };
        view! { <PageHeading title=title place=place.clone() />{tabs(&place, "report/prepared")}{waiting(progress, ended, ask)} }.into_any()
    };
    let input = move || (system(), index(), ended.get());
    loaded(input, |(system, index, _)| load_report(system, index), move |answer| answer.map_or_else(wait, draw))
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
            self.form(step, vec![field.into_any()], view! { <button>"Save"</button> }.into_any(), "")
        };
        let seen = || vec![hidden("typed[digest]", draft.digest), hidden("typed[revision]", draft.revision)];
        let sign = (draft.may_sign && draft.lacks.is_none()).then(|| {
            let fields = seen().into_iter().chain([field("typed[text]", "Your name and post", "")]).collect();
            self.form("sign".into(), fields, view! { <button class="primary">"Sign it off"</button> }.into_any(), "")
        });
        let issue = (may_hand_in && draft.is_signed).then(|| {
            let question = "An issued report cannot be changed, and takes no more sign-offs. Issue it?";
            self.form(
                "issue".into(),
                seen(),
                view! { <button class="primary" >"Issue the report"</button> }.into_any(),
                question,
            )
        });
        let texts: Vec<AnyView> = draft.texts.into_iter().map(text).collect();
        view! { <section class="card stack" aria-label="Handing it in"><h2>"Handing it in"</h2><p role="status">{state}</p>{texts}{sign}{issue}</section> }.into_any()
    }

    fn form(&self, step: String, mut fields: Vec<AnyView>, button: AnyView, question: &'static str) -> AnyView {
        fields.extend([hidden("system", &self.system), hidden("index", self.index), hidden("typed[step]", &step)]);
        view! { <ServerForm call={call::<ChangeReport>()} class="stack" question=question>{fields}<div>{button}</div></ServerForm> }.into_any()
    }
}
