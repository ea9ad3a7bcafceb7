//! What the system did about one person, on what input, and who oversaw it. It serves Article 86 of the AI Act.

use leptos::prelude::*;
use serde::{Deserialize, Serialize};
use whosent_evidence::{Kind, Period, Record};

use super::system_and_query;
use crate::{
    Problem,
    components::{
        ExportLinks, Namesake, OpenText, PageHeading, RecordTable, RoleLimit, TextOf, Time, is_unopened, loaded,
        namesakes, text_opener,
    },
    links::Place,
    words::counted,
};

#[derive(Clone, Serialize, Deserialize)]
pub struct Affected {
    place: Place,
    periods: Vec<Period>,
    may_export: bool,
    offers_text: bool,
    responds: bool,
    namesakes: Vec<Namesake>,
    pseudonyms: Vec<String>,
    records: u64,
    /// The latest first.
    sessions: Vec<Matter>,
    next: Option<String>,
}

/// One session's records that bear on the person, the oldest first.
#[derive(Clone, Serialize, Deserialize)]
struct Matter {
    session: Option<String>,
    records: Vec<Record>,
}

#[server(endpoint = "affected")]
async fn load_affected(system: String, query: Option<String>) -> Result<Affected, Problem> {
    const RECORDS_PER_PAGE: u64 = 200;
    crate::server::respond(|request| async move {
        let (reader, query) = request.reader_and_query(&system, query, &["cursor"]).await?;
        let filter = &query.filter;
        if filter.about.is_none() || filter.person.is_some() {
            return Err(Problem::new(400, "name an affected person with about, and no sender"));
        }
        let people = reader.people(filter).await?;
        let pseudonyms: Vec<String> = people.iter().flat_map(|person| person.pseudonyms.clone()).collect();
        let cursor = query.value("cursor").map(str::parse).transpose()?;
        let page = reader.list(filter, cursor, RECORDS_PER_PAGE).await?;
        if page.records.is_empty() {
            return Err(Problem::new(404, "no record that you may read is about that person"));
        }
        let namesakes = Namesake::all(&reader, filter).await?;
        let sessions =
            if namesakes.is_empty() { matters(&reader, page.records, &pseudonyms).await? } else { Vec::new() };
        Ok(Affected {
            place: query.place(&system),
            periods: reader.periods().into(),
            may_export: reader.may_export(),
            offers_text: reader.text_access() == whosent_ledger::TextAccess::OnRecord,
            responds: request.viewer().await?.responds_in(&system),
            namesakes,
            pseudonyms,
            records: reader.count(filter).await?,
            sessions,
            next: page.next.map(|cursor| cursor.to_string()),
        })
    })
    .await
}

/// A source seldom says whom a prompt or an approval is about, so those of the session that name nobody are added.
#[cfg(feature = "ssr")]
async fn matters(
    reader: &whosent_ledger::Reader,
    newest_first: Vec<whosent_ledger::Readable>,
    pseudonyms: &[String],
) -> Result<Vec<Matter>, Problem> {
    const MOST_OF_A_SESSION: u64 = 200;
    let mut matters = Vec::<Matter>::new();
    for record in newest_first.into_iter().map(whosent_ledger::Readable::into_record) {
        let session = record.facts.as_ref().and_then(|facts| facts.session.clone());
        match matters.iter_mut().find(|matter| matter.session == session) {
            Some(matter) => matter.records.push(record),
            None => matters.push(Matter { session, records: vec![record] }),
        }
    }
    for Matter { session, records } in &mut matters {
        let kinds: [&[Kind]; 2] = [&[Kind::Prompt, Kind::Reply], &Kind::OVERSIGHT];
        for kinds in kinds.into_iter().filter(|_| session.is_some()) {
            let filter = whosent_ledger::Filter { session: session.clone(), kinds: kinds.into(), ..Default::default() };
            let around = reader
                .list(&filter, None, MOST_OF_A_SESSION)
                .await?
                .records
                .into_iter()
                .map(whosent_ledger::Readable::into_record);
            let names_nobody = |record: &Record| record.part(whosent_evidence::PartName::About).is_none();
            records.extend(
                around.filter(|record| names_nobody(record) || record.about.iter().any(|one| pseudonyms.contains(one))),
            );
        }
        records.sort_by_key(|record| (record.header.occurred, record.header.index));
        records.dedup_by_key(|record| record.header.index);
    }
    Ok(matters)
}

#[component]
pub fn AffectedPage() -> impl IntoView {
    let (asked, open) = (system_and_query(), ServerAction::<OpenText>::new());
    let input = move || (asked(), open.version().get());
    loaded(input, |((system, query), _)| load_affected(system, Some(query)), move |affected| draw(affected, open))
}

fn draw(affected: Affected, open: ServerAction<OpenText>) -> AnyView {
    let Affected { place, periods, may_export, offers_text, responds, pseudonyms, records, sessions, next, .. } =
        affected;
    if let Some(choice) = namesakes(&place, "affected", &affected.namesakes) {
        return view! { <PageHeading title="Affected person" place=place /> {choice} }.into_any();
    }
    let exports = may_export.then(|| view! { <ExportLinks place=place.clone() offers_text=offers_text /> });
    let request =
        responds.then(|| view! { " · "<a href=place.page("access")>"Request access to the arguments and results"</a> });
    let older = next.map(
        |cursor| view! { <div><a class="button" href=place.with("cursor", cursor).page("affected")>"Older"</a></div> },
    );
    let matters: Vec<AnyView> = sessions.into_iter().map(|one| matter(&place, one, open)).collect();
    view! {
        <PageHeading title="Affected person" place=place.clone()>{exports}</PageHeading>
        <p class="byline muted"><code>{pseudonyms.join(", ")}</code>" · "<a href=place.records()>{counted(records, "record")}</a>{request}</p>
        <RoleLimit periods=periods />
        <p class="muted">"What the system did about this person, on what input, and who oversaw it. Each session also shows its prompts, replies and oversight that name no affected person. This look is on record."</p>
        {matters}
        {older}
    }
    .into_any()
}

fn matter(place: &Place, Matter { session, records }: Matter, open: ServerAction<OpenText>) -> AnyView {
    let closed = records.iter().find(|record| is_unopened(record));
    let opener = closed.map(|record| text_opener(&place.system, TextOf::Record(record.header.index), open));
    let start = records.first().map(|record| view! { <Time time=record.header.occurred /> });
    let title = match &session {
        Some(id) => view! { "Session "<a href=place.about("session", id)><code>{id.clone()}</code></a> }.into_any(),
        None => "Outside any session".into_any(),
    };
    let section = |heading: &'static str, none: &'static str, belongs: fn(Kind) -> bool| {
        let chosen: Vec<Record> =
            records.iter().filter(|record| record.header.known_kind().is_some_and(belongs)).cloned().collect();
        let body = match chosen.is_empty() {
            true => view! { <p class="notice warn">{none}</p> }.into_any(),
            false => view! { <RecordTable place=Place::of(&place.system) records=chosen /> }.into_any(),
        };
        view! { <h3>{heading}</h3> {body} }.into_any()
    };
    view! {
        <section class="card stack matter">
            <div class="card-heading"><h2>{title}</h2>{start}</div>
            {opener}
            {section("On what input", "No prompt or other input is on record.", is_input)}
            {section("What the system did", "No action or reply is on record.", is_work)}
            {section("Who oversaw it", "No approval, override or stop by a person is on record.", is_oversight)}
        </section>
    }
    .into_any()
}

fn is_input(kind: Kind) -> bool {
    matches!(kind, Kind::Prompt | Kind::Context | Kind::ReferenceDatabase)
}

fn is_oversight(kind: Kind) -> bool {
    Kind::OVERSIGHT.contains(&kind) || kind == Kind::Verification
}

/// A result and a further report show in the row of their action.
fn is_work(kind: Kind) -> bool {
    kind.is_open_to_sources() && kind != Kind::ToolResult && !is_input(kind) && !is_oversight(kind)
}
