//! A form's labelled fields.

use leptos::prelude::*;
use whosent_evidence::Timestamp;

use crate::{Visit, time::Local};

pub fn field(name: &'static str, text: &'static str, example: &'static str) -> AnyView {
    filled_field(name, text, example, None)
}

pub fn required_field(name: &'static str, text: &'static str, example: &'static str) -> AnyView {
    view! { <label><span>{text}</span><input name=name placeholder=example required autocomplete="off" /></label> }
        .into_any()
}

/// For a form that edits something.
pub fn filled_field(name: &'static str, text: &'static str, example: &'static str, value: Option<String>) -> AnyView {
    view! { <label><span>{text}</span><input name=name placeholder=example value=value spellcheck="false" autocomplete="off" /></label> }.into_any()
}

pub fn secret_field(name: &'static str, text: &'static str) -> AnyView {
    view! { <label><span>{text}</span><input name=name type="password" autocomplete="new-password" /></label> }
        .into_any()
}

pub fn lines_field(name: &'static str, text: &'static str, example: &'static str, value: String) -> AnyView {
    view! { <label class="wide"><span>{text}</span><textarea name=name placeholder=example spellcheck="false">{value}</textarea></label> }.into_any()
}

pub fn tick(name: &'static str, text: &'static str, is_set: bool) -> AnyView {
    view! { <label class="tick"><input type="checkbox" name=name checked=is_set />{text}</label> }.into_any()
}

pub fn date_field(name: &'static str, text: &'static str) -> AnyView {
    view! { <label><span>{text}</span><input type="date" name=name required min="2000-01-01" max="9999-12-31" /></label> }.into_any()
}

/// On the reader's clocks.
pub fn time_field(name: &'static str, text: &'static str, value: Option<Timestamp>) -> AnyView {
    let value = value.map(|time| Local::of(time).field());
    view! {
        <label><span>{text}" "<span class="zone">{Visit::zone()}</span></span><input type="datetime-local" step="1" name=name value=value max="9999-12-31T23:59" /></label>
    }
    .into_any()
}

/// Each option is a value and its text.
pub fn choice_field(name: &'static str, text: &'static str, options: Vec<(String, String)>, chosen: &str) -> AnyView {
    let options: Vec<_> = options
        .into_iter()
        .map(|(value, text)| view! { <option selected={value == chosen} value=value.clone()>{text}</option> })
        .collect();
    view! { <label><span>{text}</span><select name=name>{options}</select></label> }.into_any()
}

pub fn hidden(name: &'static str, value: impl ToString) -> AnyView {
    view! { <input type="hidden" name=name value=value.to_string() /> }.into_any()
}
