//! A form that calls a server function. It keeps its text if it is refused, and says why beside the field.

use leptos::{
    ev::SubmitEvent, prelude::*, server::ServerActionError, server_fn::error::ServerFnUrlError, task::spawn_local,
};
use web_sys::HtmlFormElement;

use super::{Call, Changes, Notices, call::After, refusal};
use crate::Problem;

/// The form is not sent again while an answer is awaited.
#[component]
pub fn ServerForm(
    call: Call,
    #[prop(optional)] class: &'static str,
    /// What to ask first, if the effect cannot be taken back.
    #[prop(optional, into)]
    question: String,
    children: Children,
) -> impl IntoView {
    let Call { url, after, send } = call;
    let changes = Changes::current();
    let notices = Notices::current();
    // Only a form that leaves its page can do without scripts, since no other could show its answer or ask first.
    let needs_script = after != After::Leave || !question.is_empty();
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        let form: HtmlFormElement = event_target(&event);
        if form.has_attribute(BUSY) || !(question.is_empty() || confirms(&question)) {
            return;
        }
        refusal::clear(&form);
        let sending = send(&event);
        let _ = form.set_attribute(BUSY, "true");
        spawn_local(async move {
            let answer = sending.await;
            if after != After::Leave || answer.is_err() {
                let _ = form.remove_attribute(BUSY);
            }
            match answer {
                Err(problem) => refusal::show(&form, &problem),
                Ok(_) if after == After::Stay => {}
                Ok(_) if after == After::Leave => form.reset(),
                Ok(notice) => {
                    form.reset();
                    notice.into_iter().for_each(|notice| notices.add(notice));
                    changes.note();
                }
            }
        });
    };
    view! {
        <form method="post" action=url class=class data-needs-script=needs_script on:submit=submit>
            {children()}
            {problem_of_plain_post(url).map(|problem| refusal(&problem))}
        </form>
    }
    .into_any()
}

const BUSY: &str = "aria-busy";

pub fn confirms(question: &str) -> bool {
    window().confirm_with_message(question) == Ok(true)
}

/// A browser without scripts is sent back to the page, with the problem in its address.
fn problem_of_plain_post(url: &str) -> Option<Problem> {
    let error = use_context::<ServerActionError>().filter(|error| error.path() == url)?;
    Some(ServerFnUrlError::<Problem>::decode_err(error.err()))
}
