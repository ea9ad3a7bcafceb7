//! Verifies a whole log, or a file that never leaves the reader's machine.

use leptos::{ev::DragEvent, prelude::*};
use send_wrapper::SendWrapper;
use web_sys::{FileList, HtmlInputElement};
use whosent_evidence::Period;

use super::path_piece;
use crate::{
    api::verify::{VerifiableLog, load_offer},
    components::{
        Icon, IssuerKeysForm, KeyForm, PageHeading, PolicyForm, RootsForm, Shape, VerdictBanner, findings, loaded,
    },
    kept::{kept_issuers, kept_key, kept_policy, kept_tsa_roots},
    links::Place,
    time::period_in_words,
    verification::{Bundle, Given, Job, State, verify},
    words::counted,
};

#[component]
pub fn VerifyLogPage() -> impl IntoView {
    let system = path_piece("system");
    loaded(system, load_offer, move |offer| verify_log(Place::of(&system()), offer))
}

#[component]
pub fn VerifyFilePage() -> impl IntoView {
    let chosen = RwSignal::new(None);
    let (given, forms) = trust(RwSignal::new(None));
    let state = verify(move || Some(Job { bundle: chosen.get()?, given: given(), system: None }));
    view! {
        <PageHeading title="Verify a file" />
        <div class="verify">
            <div class="stack">{drop_zone(chosen)} {forms}</div>
            {outcome(state, chosen)}
        </div>
    }
}

fn verify_log(place: Place, offer: VerifiableLog) -> AnyView {
    let chosen = RwSignal::new(None);
    let (given, forms) = trust(kept_key(&place.system));
    let system = Some(place.system.clone());
    let state = verify(move || Some(Job { bundle: chosen.get()?, given: given(), system: system.clone() }));
    let button = |text: String, parts_of: Option<Period>| {
        let export = |period| place.during(period).with("format", "bundle").with("headers", "all").api("export");
        let bundle = Bundle::WholeLog(parts_of.map_or_else(|| place.api("headers"), export), parts_of);
        view! { <button class="primary" on:click=move |_| chosen.set(Some(bundle.clone()))>{text}</button> }
    };
    let whole = |parts_of| vec![button("Verify the whole log".into(), parts_of)];
    let with_parts = |&period| button(format!("Verify, with parts {}", period_in_words(period)), Some(period));
    let (parts, buttons) = match offer.periods.as_slice() {
        [] => ("Your role does not export, so no parts are checked.", whole(None)),
        [period] => {
            ("The parts that you may export are checked too, which is recorded as an export.", whole(Some(*period)))
        }
        periods => (
            "The parts of one period are checked too, which is recorded as an export.",
            periods.iter().map(with_parts).collect(),
        ),
    };
    view! {
        <PageHeading title="Verify" place=place.clone() />
        <div class="verify">
            <div class="stack">
                <section class="card stack">
                    <h2>"The whole log"</h2>
                    <p>{format!("This browser fetches and checks the signed headers of all {}. {parts}", counted(offer.size, "record"))}</p>
                    <div class="actions">{buttons}</div>
                </section>
                {drop_zone(chosen)}
                {forms}
            </div>
            {outcome(state, chosen)}
        </div>
    }
    .into_any()
}

/// What the reader has given, and the forms for it.
fn trust(key: RwSignal<Option<String>>) -> (impl Fn() -> Given, AnyView) {
    let issuers = kept_issuers();
    let policy = kept_policy();
    let roots = kept_tsa_roots();
    let forms = view! { <section class="card stack"><KeyForm key=key /><IssuerKeysForm issuers=issuers /><PolicyForm policy=policy /><RootsForm roots=roots /></section> };
    let given = move || Given {
        key: key.get(),
        issuers: issuers.get(),
        policy: policy.get(),
        tsa_roots: roots.get(),
        kept: Vec::new(),
    };
    (given, forms.into_any())
}

fn drop_zone(chosen: RwSignal<Option<Bundle>>) -> AnyView {
    let choose = move |files: Option<FileList>| {
        if let Some(file) = files.and_then(|files| files.get(0)) {
            chosen.set(Some(Bundle::File(SendWrapper::new(file))));
        }
    };
    let dropped = move |event: DragEvent| {
        event.prevent_default();
        choose(event.data_transfer().and_then(|dragged| dragged.files()));
    };
    let picked = move |event: leptos::ev::Event| {
        let field: HtmlInputElement = event_target(&event);
        choose(field.files());
        // So that the same file, changed meanwhile, can be chosen again.
        field.set_value("");
    };
    view! {
        <label class="card drop" on:dragover=|event| event.prevent_default() on:drop=dropped>
            <Icon shape=Shape::File />
            <strong>"Drop a bundle or an evidence pack here, or choose one"</strong>
            <span class="muted">"It is checked in this browser and never uploaded."</span>
            <input type="file" class="unseen" on:change=picked />
        </label>
    }
    .into_any()
}

fn outcome(state: ReadSignal<Option<State>>, chosen: RwSignal<Option<Bundle>>) -> AnyView {
    let drawn = move || {
        let Some(state) = state.get() else { return introduction() };
        let (name, key_source) = match chosen.get_untracked() {
            Some(Bundle::File(file)) => (file.name(), "the key in the file"),
            _ => ("The log on the server".into(), "the server's key"),
        };
        let found = if let State::Verdict(verdict) = &state { Some(findings(verdict)) } else { None };
        view! { <h2 class="clip">{name}</h2> <VerdictBanner state=state key_source=key_source /> {found} }.into_any()
    };
    view! { <section class="card stack" aria-label="Verification">{drawn}</section> }.into_any()
}

fn introduction() -> AnyView {
    view! {
        <h2>"What is checked"</h2>
        <p>"That the log's key signed every record, that each part is the one that was signed for, that nothing was taken out or moved, and that it all leads to one signed checkpoint."</p>
        <p class="muted">"A pass does not show that a source told the truth or sent everything, nor that the key's holder never rewrote the whole log. To catch that, give a witness policy, or keep a checkpoint for "<code>"whosent verify --since"</code>"."</p>
        <p class="muted">"This page's code comes from the server. If you do not trust that, run "<code>"whosent verify"</code>" on your own machine, or keep a copy of the "<a href="/verifier.html" download>"offline verifier"</a>"."</p>
    }
    .into_any()
}
