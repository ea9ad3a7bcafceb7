//! Carries what was typed over to a page that is drawn anew.
//!
//! A form is known by what it calls, its hidden fields and the names of the others. So text stays with the thing that it
//! was typed for, wherever that now stands, and goes when that thing does.

use std::collections::HashMap;

use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{
    Element, Event, EventInit, FocusOptions, HtmlElement, HtmlInputElement, HtmlSelectElement, HtmlTextAreaElement,
};

/// A form, and the place of a control in it.
type Key = (String, usize);

#[derive(Default)]
pub struct Drafts {
    typed: HashMap<Key, Typed>,
    focused: Option<Key>,
    /// The summaries of the parts that were unfolded.
    unfolded: Vec<Option<String>>,
}

#[derive(PartialEq)]
enum Typed {
    Text(String),
    Ticked(bool),
}

impl Drafts {
    /// The fields of a form that sets the address follow the address, unless that `was_refused`.
    pub fn of_page(was_refused: bool) -> Self {
        let unfolded = all_in(None, "main details[open] > summary").map(|summary| summary.text_content()).collect();
        let mut drafts = Self { unfolded, ..Self::default() };
        let focused = document().active_element();
        for (form, key, control) in controls() {
            if Some(&control) == focused.as_ref() {
                drafts.focused = Some(key.clone());
            }
            let is_kept = was_refused || form.get_attribute("method").as_deref() != Some("get");
            if let Some((typed, true)) = state_of(&control).filter(|_| is_kept) {
                drafts.typed.insert(key, typed);
            }
        }
        drafts
    }

    pub fn restore(&self) {
        for summary in all_in(None, "main details > summary") {
            let details = summary.parent_element().filter(|_| self.unfolded.contains(&summary.text_content()));
            let _ = details.map(|details| details.set_attribute("open", ""));
        }
        for (_, key, control) in controls() {
            let now = state_of(&control).map(|(typed, _)| typed);
            if let Some(typed) = self.typed.get(&key).filter(|&typed| Some(typed) != now.as_ref()) {
                set(&control, typed);
            }
            if self.focused.as_ref() == Some(&key) {
                let options = FocusOptions::new();
                options.set_prevent_scroll(true);
                let _ = control.unchecked_ref::<HtmlElement>().focus_with_options(&options);
            }
        }
    }
}

fn controls() -> impl Iterator<Item = (Element, Key, Element)> {
    all_in(None, "main form").flat_map(|form| {
        let describe = |field: Element| {
            let is_hidden = field.get_attribute("type").as_deref() == Some("hidden");
            [field.get_attribute("name"), field.get_attribute("value").filter(|_| is_hidden)]
        };
        let fields = Vec::from_iter(all_in(Some(&form), "[name]").map(describe));
        let name = format!("{:?} {fields:?}", form.get_attribute("action"));
        let controls = all_in(Some(&form), "input:not([type=hidden], [type=file]), select, textarea, button");
        controls.enumerate().map(move |(at, control)| (form.clone(), (name.clone(), at), control))
    })
}

fn all_in(parent: Option<&Element>, selector: &str) -> impl Iterator<Item = Element> + use<> {
    let found = parent.map_or_else(|| document().query_selector_all(selector), |one| one.query_selector_all(selector));
    found.into_iter().flat_map(|all| (0..all.length()).filter_map(move |at| all.item(at)?.dyn_into().ok()))
}

/// What a control holds, and whether that differs from what the page gave it.
fn state_of(control: &Element) -> Option<(Typed, bool)> {
    if let Some(input) = control.dyn_ref::<HtmlInputElement>() {
        return Some(match input.type_().as_str() {
            "checkbox" | "radio" => (Typed::Ticked(input.checked()), input.checked() != input.default_checked()),
            _ => (Typed::Text(input.value()), input.value() != input.default_value()),
        });
    }
    if let Some(area) = control.dyn_ref::<HtmlTextAreaElement>() {
        return Some((Typed::Text(area.value()), area.default_value().ok() != Some(area.value())));
    }
    let select = control.dyn_ref::<HtmlSelectElement>()?;
    let preset = all_in(Some(control), "option").position(|option| option.has_attribute("selected")).unwrap_or(0);
    Some((Typed::Text(select.value()), usize::try_from(select.selected_index()) != Ok(preset)))
}

fn set(control: &Element, typed: &Typed) {
    let _ = match typed {
        Typed::Text(text) => js_sys::Reflect::set(control, &"value".into(), &text.into()),
        Typed::Ticked(is_set) => js_sys::Reflect::set(control, &"checked".into(), &(*is_set).into()),
    };
    let bubbling = EventInit::new();
    bubbling.set_bubbles(true);
    let _ = Event::new_with_event_init_dict("input", &bubbling).map(|event| control.dispatch_event(&event));
}
