//! What a report's export can be asked for, beside its format.

use leptos::prelude::*;

use super::size_of;
use crate::links::Place;

#[derive(Clone, Copy, Default)]
pub struct ExportOptions {
    language: RwSignal<String>,
    names: RwSignal<bool>,
    /// The kept checkpoints' sizes, or the text of one.
    checkpoints: RwSignal<String>,
    authority: RwSignal<String>,
    case: RwSignal<String>,
    is_under_74: RwSignal<bool>,
}

impl ExportOptions {
    /// Adds those that apply to that format.
    pub fn add_to(self, place: Place, format: &str) -> Place {
        let is_report = ["pdf", "pack"].contains(&format);
        let is_signed = ["bundle", "pack"].contains(&format);
        let mut terms = Vec::new();
        if is_report {
            terms.push(("lang", self.language.get()));
            terms.extend(self.names.get().then(|| ("names", "include".into())));
        }
        if is_signed {
            terms.extend(self.sizes().unwrap_or_default().into_iter().map(|size| ("since", size.to_string())));
        }
        if self.recipient().iter().any(|typed| !typed.is_empty()) {
            terms.extend(["authority", "case"].into_iter().zip(self.recipient()));
            terms.push(("article", if self.is_under_74.get() { "74" } else { "21" }.into()));
        }
        terms
            .into_iter()
            .filter(|(_, value)| !value.is_empty())
            .fold(place, |place, (name, value)| place.and(name, value))
    }

    /// Why nothing can be exported with them, if so.
    pub fn problem(self) -> Option<&'static str> {
        let [authority, case] = self.recipient();
        let problems = [
            (self.sizes().is_none(), "Paste the text of one checkpoint, or give the sizes of several."),
            (authority.is_empty() != case.is_empty(), "An export for an authority needs its name and the case number."),
        ];
        problems.into_iter().find_map(|(applies, problem)| applies.then_some(problem))
    }

    /// `languages` has each one's code and name, the preset one first.
    pub fn fields(self, languages: Vec<(String, String)>, takes_checkpoints: bool) -> AnyView {
        let languages = languages.into_iter().map(|(code, name)| view! { <option value=code>{name}</option> });
        let checkpoints = takes_checkpoints.then(|| view! {
            <label class="wide">
                <span>"Checkpoints that you kept elsewhere: the text of one, or their sizes. Those of this browser are always added."</span>
                <textarea spellcheck="false" bind:value=self.checkpoints></textarea>
            </label>
        });
        view! {
            <details class="card">
                <summary>"Language, names and recipient of an export"</summary>
                <div class="stack">
                    <div class="fields">
                        <label><span>"Language"</span><select on:change:target=move |event| self.language.set(event.target().value())>{languages.collect_view()}</select></label>
                        <label><span>"The authority that asked, if one did"</span><input maxlength="200" bind:value=self.authority /></label>
                        <label><span>"Its case number"</span><input maxlength="200" bind:value=self.case /></label>
                        <label>
                            <span>"It asked under"</span>
                            <select on:change:target=move |event| self.is_under_74.set(event.target().value() == "74")>
                                <option value="21">"Article 21, of a provider"</option>
                                <option value="74">"Article 74, market surveillance"</option>
                            </select>
                        </label>
                        {checkpoints}
                    </div>
                    <label class="tick"><input type="checkbox" bind:checked=self.names />"Add the annex that lists persons by name. The export's record says so."</label>
                    <p class="muted">"The translations were not reviewed by a lawyer."</p>
                </div>
            </details>
            {move || self.problem().map(|problem| view! { <p class="notice bad" role="alert">{problem}</p> })}
        }
        .into_any()
    }

    fn recipient(self) -> [String; 2] {
        [self.authority, self.case].map(|typed| typed.with(|typed| typed.trim().to_owned()))
    }

    fn sizes(self) -> Option<Vec<u64>> {
        let typed = self.checkpoints.get();
        match size_of(&format!("{}\n", typed.trim())) {
            0 => typed
                .split([' ', ',', ';', '\n'])
                .filter(|size| !size.is_empty())
                .map(|size| size.parse().ok())
                .collect(),
            size => Some(vec![size]),
        }
    }
}
