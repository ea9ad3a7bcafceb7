//! What the browser found in the tokens behind a record: who vouches for each step, and the verdict anew.

use leptos::prelude::*;
use whosent_analysis::Record;
use whosent_evidence::{
    Authorisation, Timestamp,
    verify::{CheckedChain, Recomputed, Status},
};
use whosent_tokens::{
    delegation::{KeyBasis, SignedBy},
    directive::Directive,
};

use super::trail::Trail;
use crate::{
    components::{Icon, IssuerKeysForm, Shape, Time},
    time::Local,
    verification::State,
};

/// `None` for a record that goes back to no token or directive.
pub fn tokens(trail: &Trail, state: Signal<State>, issuers: RwSignal<Option<String>>) -> Option<AnyView> {
    let record = trail.record.clone();
    let withheld_until = trail.withheld_until;
    let is_lost = trail.lost_a_proof;
    let found = move || match state.get() {
        State::Verdict(verdict) if verdict.status != Status::Failed => {
            match verdict.last_chain.filter(|chain| chain.index == record.header.index) {
                Some(chain) => steps(&record, chain),
                None => unchecked(withheld_until, is_lost),
            }
        }
        State::Progress(..) => view! { <p class="muted">"Checking in this browser…"</p> }.into_any(),
        _ => view! { <p class="muted">"Nothing is shown, since the record has not been verified."</p> }.into_any(),
    };
    trail.has_proofs.then(|| {
        view! {
            <section class="card stack" aria-label="Tokens">
                <h2>"Who vouches for it"</h2>
                {found}
                <IssuerKeysForm issuers=issuers />
            </section>
        }
        .into_any()
    })
}

fn unchecked(withheld_until: Option<Timestamp>, is_lost: bool) -> AnyView {
    let why = match withheld_until {
        _ if is_lost => "No longer checkable: a proof has expired or was erased, so ".into_any(),
        Some(time) => {
            view! { "Checkable from "<Time time=time />", when its last token has expired. Until then " }.into_any()
        }
        None => "No token was checked for this record itself, so ".into_any(),
    };
    view! { <p class="notice"><Icon shape=Shape::Lock /><span>{why}"its grades are the recorder's word."</span></p> }
        .into_any()
}

fn steps(record: &Record, chain: CheckedChain) -> AnyView {
    let subject = chain.directive.as_ref().map(|directive| directive.subject.clone()).unwrap_or_default();
    let person = chain.signed_name.as_ref().map_or(subject.clone(), |name| format!("{name} ({subject})"));
    let directive = match (&chain.directive, &chain.sign_in) {
        (Some(directive), Some(voucher)) => {
            vouched(format!("{person} signed in and {}", authorised(directive)), voucher)
        }
        (Some(directive), None) => step(
            "skipped",
            format!("{person} {}", authorised(directive)),
            "The recorder's word: this is a local account.".into(),
        ),
        (None, _) => {
            step("skipped", "No authorisation is on record".into(), "No sign-in stands behind these tokens.".into())
        }
    };
    let hops = chain.hops.iter().enumerate().map(|(at, hop)| {
        let title = match at.checked_sub(1).and_then(|before| chain.hops.get(before)) {
            Some(before) => format!("{} passed it on to {}", before.agent, hop.agent),
            None => format!("{} was given a token", hop.agent),
        };
        vouched(title, &hop.voucher)
    });
    let verdict = chain.recomputed.map(|recomputed| verdict(recomputed, record));
    view! { <ol class="checks">{directive}{hops.collect_view()}{verdict}</ol> }.into_any()
}

fn authorised(directive: &Directive) -> String {
    let permissions: Vec<String> = directive.permissions.iter().map(ToString::to_string).collect();
    let place = directive.upstream.as_ref().map(|upstream| format!(" at {upstream}")).unwrap_or_default();
    format!(
        "authorised {} for {}{place}, until {}",
        directive.agent,
        permissions.join("; "),
        Local::of(directive.until).long()
    )
}

fn vouched(title: String, SignedBy { issuer, thumbprint, basis }: &SignedBy) -> AnyView {
    match basis {
        KeyBasis::Pinned => step("good", title, format!("Signed by {issuer}, under a key that you gave.")),
        KeyBasis::Archived => {
            let basis = "Whose key this is stays the recorder's word, until you give the issuer's keys below.";
            step("partial", title, format!("Signed by {issuer}, under the key {thumbprint:.12}… in the log. {basis}"))
        }
        KeyBasis::Operator => {
            step("partial", title, format!("The recorder's word: Whosent signed this token itself, as {issuer}."))
        }
    }
}

fn verdict(recomputed: Recomputed, record: &Record) -> AnyView {
    let is_authorised =
        record.facts.as_ref().is_some_and(|facts| facts.authorisation == Some(Authorisation::Authorised));
    let fits = "This browser found that its tool, resource and time lie within the authorisation.";
    let by_recorder = "This browser found that its tool and time fit, and its resource unless that is masked. Limits on arguments or a masked resource were checked by the recorder.".to_owned();
    match recomputed {
        Recomputed::Within => step("good", "Authorised".into(), fits.into()),
        Recomputed::TurnsOnHidden if is_authorised => step("partial", "Authorised".into(), by_recorder),
        Recomputed::TurnsOnHidden => step("bad", "Unauthorised, by the recorder's check".into(), by_recorder),
        Recomputed::Outside(breach) => {
            step("bad", "Unauthorised".into(), format!("This browser found that {}.", crate::words::breach(breach)))
        }
    }
}

fn step(class: &'static str, title: String, detail: String) -> AnyView {
    let shape = match class {
        "bad" => Shape::Alert,
        "skipped" => Shape::Dash,
        _ => Shape::Tick,
    };
    view! { <li class=class><Icon shape=shape /><div><strong>{title}</strong><p>{detail}</p></div></li> }.into_any()
}
