//! Says why a form was refused: beside the field at fault, or else at the form's end, and always in view.

use leptos::{mount::mount_to, prelude::*};
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement, HtmlFormElement, ScrollIntoViewOptions, ScrollLogicalPosition};

use crate::{
    Problem,
    components::{Icon, Shape},
    words::sentence,
};

const INVALID: &str = "aria-invalid";

pub fn refusal(problem: &Problem) -> AnyView {
    let text = match problem.status {
        401 if problem.detail == Problem::SIGNED_OUT => view! {
            "Your session has ended, so nothing was sent. "<a href="/sign-in" target="_blank" rel="external">"Sign in in another tab"</a>
            ", and then try again here."
        }
        .into_any(),
        _ => sentence(&problem.detail).into_any(),
    };
    view! { <p class="notice bad refusal" role="alert"><Icon shape=Shape::Alert /><span>{text}</span></p> }.into_any()
}

pub(super) fn show(form: &HtmlFormElement, problem: &Problem) {
    let problem_shown = problem.clone();
    mount_to(form.clone().into(), move || refusal(&problem_shown)).forget();
    let Some(message) = form.last_element_child() else { return };
    let field = problem.field.as_ref().and_then(|name| find(form, &format!("[name='{name}']:not([type=hidden])")));
    if let Some(field) = field {
        let _ = field.set_attribute(INVALID, "true");
        let _ = field.closest("label").ok().flatten().unwrap_or_else(|| field.clone()).after_with_node_1(&message);
        let _ = field.unchecked_ref::<HtmlElement>().focus();
    }
    bring_into_view(&message);
}

pub(super) fn clear(form: &HtmlFormElement) {
    find(form, ".refusal").iter().for_each(Element::remove);
    let _ = find(form, "[aria-invalid]").map(|field| field.remove_attribute(INVALID));
}

pub(super) fn bring_into_view(element: &Element) {
    let options = ScrollIntoViewOptions::new();
    options.set_block(ScrollLogicalPosition::Nearest);
    element.scroll_into_view_with_scroll_into_view_options(&options);
}

fn find(form: &HtmlFormElement, selector: &str) -> Option<Element> {
    form.query_selector(selector).ok().flatten()
}
