//! A system's records, filtered and a page at a time.

use leptos::prelude::*;
use strum::VariantArray;
use whosent_evidence::{Attribution, Authorisation, Gap, Kind, Outcome, Period};

use super::system_and_query;
use crate::{
    api::records::{RecordList, load_records},
    components::{
        ExportLinks, PageHeading, PeriodFields, QueryForm, RecordTable, RoleLimit, filled_field, loaded, namesakes,
    },
    links::Place,
    words::{counted, label},
};

#[component]
pub fn RecordsPage() -> impl IntoView {
    loaded(system_and_query(), |(system, query)| load_records(system, Some(query)), draw)
}

fn draw(listing: RecordList) -> AnyView {
    let filters = filters(&listing);
    let choice = namesakes(&listing.place, "records", &listing.namesakes);
    let RecordList {
        place,
        periods,
        may_export,
        offers_text,
        has_closed_text,
        matching,
        follows_aliases,
        records,
        is_first_page,
        next,
        ..
    } = listing;
    let uncounted = match place.term("q") {
        Some(_) => "More than one page of records",
        None => "More than one page of records. Choose a shorter period to have them counted.",
    };
    let touched = (place.has_terms() && !records.is_empty() && choice.is_none())
        .then(|| view! { <a href=place.page("touched")>"What these touched"</a> });
    let is_closed = has_closed_text && place.term("q").is_some();
    let closed = is_closed.then(|| view! { <p class="notice"><span>"What people and agents wrote is closed here, and was searched only where you have opened it. "<a href=place.search()>"Search"</a>" has more."</span></p> });
    let total = matching.map_or(uncounted.into(), |count| counted(count, "record"));
    let exports = (may_export && matching != Some(0) && choice.is_none())
        .then(|| view! { <ExportLinks place=place.clone() offers_text=offers_text /> });
    let account = (place.term("about").is_some() && place.term("person").is_none() && matching != Some(0))
        .then(|| view! { ". "<a href=place.page("affected")>"See what the system did about this person"</a> });
    let list = if records.is_empty() {
        view! {
            <section class="card empty">
                <h2>{if periods == [Period::ALL] { "No record matches" } else { "No record that your role covers matches" }}</h2>
                <p>"To find a name, or a part of a value, type it under Words. The other filters match whole values, by case."</p>
            </section>
        }
        .into_any()
    } else {
        view! {
            <section class="card flush">
                <RecordTable place=place.clone() records=records />
                <nav class="paging" aria-label="Pages">
                    <span class="muted">"Newest first. Open a record to verify it."</span>
                    {(!is_first_page).then(|| view! { <a class="button" href=place.records()>"Newest"</a> })}
                    {next.map(|cursor| view! { <a class="button" href=place.with("cursor", cursor).records()>"Older"</a> })}
                </nav>
            </section>
        }
        .into_any()
    };
    view! {
        <PageHeading title="Records" place=place>{exports}</PageHeading>
        <RoleLimit periods=periods />
        {filters}
        {choice}
        <div class="above-list">
            <p class="matching" role="status">{total}{follows_aliases.then_some(", under all of this person's linked identities")}{account}</p>
            {touched}
        </div>
        {closed}
        {list}
    }
    .into_any()
}

fn filters(listing: &RecordList) -> AnyView {
    let place = &listing.place;
    let typed = ["q", "person", "about", "agent", "tool", "resource", "session", "trace"].map(|name| {
        let options = listing.suggestions.get(name).cloned().unwrap_or_default();
        view! {
            <label>
                <span>{match name { "q" => "Words".into(), "about" => "Affected person".into(), _ => label(name) }}</span>
                <input name=name value=place.term(name).map(str::to_owned) list=format!("seen-{name}") autocomplete="off" />
            </label>
            <datalist id=format!("seen-{name}")>
                {options.into_iter().map(|(value, text)| view! { <option value=value label=text></option> }).collect_view()}
            </datalist>
        }
        .into_any()
    });

    let chosen = choices(place);
    let brought = [("issuer", "Issuer"), ("token", "Token")]
        .map(|(name, text)| place.term(name).map(|value| filled_field(name, text, "", Some(value.into()))));
    let unfiltered = Place::of(&place.system).records();
    let period = place.period;
    let clear = place.is_filtered().then(|| view! { <a class="button" href=unfiltered.clone()>"Clear"</a> });
    view! {
        {filter_switch(place, "Filter the records")}
        <QueryForm path=unfiltered class="card filters folded">
            <PeriodFields period=period />
            {Vec::from(typed)}
            {chosen}
            {Vec::from(brought)}
            <div class="actions"><button class="primary">"Filter"</button>{clear}</div>
        </QueryForm>
    }
    .into_any()
}

/// On a phone, it shows the folded form that follows it.
pub fn filter_switch(place: &Place, unfiltered: &'static str) -> AnyView {
    let text = if place.is_filtered() { "Change the filters" } else { unfiltered };
    view! { <input type="checkbox" id="filters" class="unseen fold" /><label for="filters" class="button fold">{text}</label> }
        .into_any()
}

/// The filters that take one of a few words.
pub fn choices(place: &Place) -> Vec<AnyView> {
    let kinds = Kind::VARIANTS.iter().map(|kind| kind.as_str());
    vec![
        choice(place, "kind", ["action"].into_iter().chain(kinds)),
        choice(place, "outcome", ["unsuccessful"].into_iter().chain(Outcome::VARIANTS.iter().map(Into::into))),
        gap_choice(place),
        choice(place, "attribution", Attribution::VARIANTS.iter().map(Into::into)),
        choice(place, "authorisation", Authorisation::VARIANTS.iter().map(Into::into)),
    ]
}

pub fn gap_choice(place: &Place) -> AnyView {
    choice(place, "gap", ["any"].into_iter().chain(Gap::VARIANTS.iter().map(Into::into)))
}

fn choice(place: &Place, name: &'static str, words: impl Iterator<Item = &'static str>) -> AnyView {
    let mut words: Vec<&str> = words.collect();
    // A URL may name a value that is not offered, such as a synonym.
    let set = place.term(name);
    words.extend(set.filter(|set| !words.contains(set)));
    let option = |word: &str| {
        let text = match word {
            "action" => "Any action".into(),
            "any" => "Some gap".into(),
            _ => label(word),
        };
        view! { <option value=word.to_owned() selected=set == Some(word)>{text}</option> }
    };
    view! {
        <label>
            <span>{label(name)}</span>
            <select name=name><option value="">"Any"</option>{words.into_iter().map(option).collect_view()}</select>
        </label>
    }
    .into_any()
}
