//! Where a person authorises an agent. What they choose here is the directive.

use leptos::prelude::*;
use leptos_meta::Title;
use leptos_router::hooks::use_location;
use serde::{Deserialize, Serialize};
use whosent_evidence::Timestamp;

use crate::{
    Problem, Visit,
    components::{Icon, Refusal, ServerForm, Shape, follow, is_live, loaded},
    time::Local,
};

#[derive(Clone, Serialize, Deserialize)]
pub struct Offer {
    agent: String,
    is_registered: bool,
    system_title: String,
    upstream: Option<String>,
    tools: Vec<Tool>,
    takes_other_tools: bool,
    /// Why an upstream's tools are missing.
    problems: Vec<String>,
    returns_to: String,
    allows_undirected: bool,
    is_local_account: bool,
    suggested_end: Timestamp,
    most_days: i64,
}

#[derive(Clone, Serialize, Deserialize)]
struct Tool {
    name: String,
    is_asked: bool,
    description: Option<String>,
    is_read_only: Option<bool>,
}

/// One tool's line of the form.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Choice {
    /// Absent unless it is ticked, or typed in.
    tool: Option<String>,
    resource: Option<String>,
    /// `name=value|value; name=value`
    arguments: Option<String>,
}

#[server(endpoint = "offer")]
async fn load_offer(query: Option<String>) -> Result<Offer, Problem> {
    const SUGGESTED_HOURS: i64 = 8;
    let discover = use_context::<crate::server::Discovery>().ok_or_else(|| Problem::internal("there is no gateway"))?;
    crate::server::respond(|request| async move {
        let (by, query) = (request.viewer().await?, query.unwrap_or_default());
        let problems = discover(request.authority().offered_upstreams(&by, &query).await?).await;
        let offer = request.authority().offer(&by, &query).await?;
        let issuer = by.person().and_then(|person| person.issuer);
        let tool = |(name, offered): (String, whosent_identity::OfferedTool)| Tool {
            name,
            is_asked: offered.is_asked,
            description: offered.description,
            is_read_only: offered.is_read_only,
        };
        let end = request.ledger().now().plus(chrono::TimeDelta::hours(SUGGESTED_HOURS)).utc().timestamp();
        Ok(Offer {
            agent: offer.agent,
            is_registered: offer.is_registered,
            system_title: offer.system_title,
            upstream: offer.upstream,
            tools: offer.tools.into_iter().map(tool).collect(),
            takes_other_tools: offer.takes_other_tools,
            problems,
            returns_to: offer.returns_to,
            allows_undirected: offer.allows_undirected,
            is_local_account: issuer.as_deref() == Some(request.ledger().installation()),
            suggested_end: Timestamp::from_micros((end - end % 60) * 1_000_000),
            most_days: whosent_identity::MAX_DIRECTIVE_DAYS,
        })
    })
    .await
}

#[server(endpoint = "consent")]
async fn give_consent(query: String, choices: Vec<Choice>, until: String, zone: String) -> Result<String, Problem> {
    crate::server::respond(|request| async move {
        let permissions = choices.into_iter().filter_map(|choice| choice.permission().transpose());
        let until = whosent_ledger::parse_time(&until, whosent_ledger::parse_zone(&zone)?)?;
        let consent = whosent_identity::Consent { permissions: permissions.collect::<Result<_, _>>()?, until };
        Ok(request.authority().consent(&request.viewer().await?, &query, consent, &request.browser()?).await?)
    })
    .await
}

#[server(endpoint = "decline")]
async fn decline_consent(query: String) -> Result<String, Problem> {
    crate::server::respond(|request| async move {
        request.viewer().await?;
        Ok(request.authority().decline(&query).await?)
    })
    .await
}

#[cfg(feature = "ssr")]
impl Choice {
    fn permission(self) -> Result<Option<whosent_evidence::directive::Permission>, Problem> {
        use crate::server::filled;
        let Some(tool) = filled(self.tool) else { return Ok(None) };
        let mut arguments = std::collections::BTreeMap::new();
        for limit in self.arguments.iter().flat_map(|text| text.split(';')).filter(|limit| !limit.trim().is_empty()) {
            let sides = limit.split_once('=').map(|(name, values)| (name.trim().to_owned(), values));
            let sides = sides.filter(|(name, values)| {
                !name.is_empty() && !values.trim().is_empty() && !arguments.contains_key(name)
            });
            let problem = format!("write the arguments of {tool} as id=42|43; region=eu, with each name once");
            let (name, values) = sides.ok_or_else(|| Problem::new(400, problem))?;
            arguments.insert(name, values.split('|').map(|value| value.trim().to_owned()).collect());
        }
        Ok(Some(whosent_evidence::directive::Permission { tool, resource: filled(self.resource), arguments }))
    }
}

#[component]
pub fn ConsentPage() -> impl IntoView {
    let query = use_location().search;
    let (give, decline) = (ServerAction::<GiveConsent>::new(), ServerAction::<DeclineConsent>::new());
    follow(give.value());
    follow(decline.value());
    loaded(move || query.get(), |query| load_offer(Some(query)), move |offer| draw(offer, query.get(), give, decline))
}

fn draw(
    offer: Offer,
    query: String,
    give: ServerAction<GiveConsent>,
    decline: ServerAction<DeclineConsent>,
) -> AnyView {
    // The answer is a URL of another site, to which the page's policy lets no plain form lead.
    let is_ready = is_live();
    let example = format!("{}/*", offer.upstream.as_deref().unwrap_or("crm"));
    let tools = offer.tools.clone().into_iter().map(Some).chain(offer.takes_other_tools.then_some(None));
    let rows = tools.enumerate().map(|(at, tool)| row(at, tool, &example)).collect_view();
    let (declined, explanation) = (query.clone(), explanation(&offer));
    let end = view! {
        <label class="time">
            <span>{format!("Until, within {} days ", offer.most_days)}<span class="zone">{Visit::zone()}</span></span>
            <input type="datetime-local" name="until" required value=Local::of(offer.suggested_end).field() />
        </label>
    };
    view! {
        <Title text="Authorise an agent" />
        <section class="card stack consent">
            <h1>"Authorise "<bdi>{offer.agent.clone()}</bdi></h1>
            {explanation}
            <ServerForm action=give class="stack">
                <input type="hidden" name="query" value=query />
                <input type="hidden" name="zone" value=Visit::zone() />
                <fieldset class="stack"><legend>"It may use"</legend>{rows}</fieldset>
                {end}
                <Refusal of=give.value() />
                <div class="actions">
                    <button class="primary" disabled=move || !is_ready.get() || give.pending().get()>"Authorise"</button>
                    <button type="button" on:click=move |_| drop(decline.dispatch(DeclineConsent { query: declined.clone() }))>"Decline"</button>
                </div>
            </ServerForm>
            <Refusal of=decline.value() />
            <noscript>"This page needs JavaScript and WebAssembly."</noscript>
        </section>
    }
    .into_any()
}

fn explanation(offer: &Offer) -> AnyView {
    let place = offer.upstream.as_ref().map(|upstream| format!("{upstream} of ")).unwrap_or_default();
    let asks =
        format!("It asks to act in your name at {place}{}, and may pass that on to other agents.", offer.system_title);
    let beyond = match offer.allows_undirected {
        false => "A call beyond what you choose is refused, and recorded.",
        true => "A call beyond what you choose still runs, and is recorded as not directed by you.",
    };
    let signed = match offer.is_local_account {
        true => "You have a local account, so only this server vouches for your choice.",
        false => "Your provider signs your choice next, so that nobody can widen it afterwards.",
    };
    let unvetted = (!offer.is_registered).then(|| {
        let text = "This agent registered itself and chose its own name. Go on only if you have just started it.";
        view! { <p class="notice warn"><Icon shape=Shape::Alert />{text}</p> }
    });
    let problems = offer.problems.iter().map(|text| view! { <p class="notice warn">{text.clone()}</p> }).collect_view();
    let is_described = offer.tools.iter().any(|tool| tool.description.is_some() || tool.is_read_only.is_some());
    let whose_word = is_described.then_some(" Each tool describes itself, and nobody has checked what it says.");
    view! {
        <p>{asks}" "<strong>{beyond}</strong></p>
        {unvetted}
        <p class="muted">{signed}" You then return to "<code>{offer.returns_to.clone()}</code>". You can revoke it under My agents."{whose_word}</p>
        {problems}
    }
    .into_any()
}

/// With no `offered` tool, the person names one.
fn row(at: usize, offered: Option<Tool>, example: &str) -> AnyView {
    let field = |name: &str| format!("choices[{at}][{name}]");
    let what = offered.as_ref().map_or("another tool", |tool| &tool.name).to_owned();
    let tool = match offered {
        Some(tool) => tick(field("tool"), tool),
        None => {
            view! { <label><span>"Another tool, by name"</span><input name=field("tool") spellcheck="false" /></label> }
                .into_any()
        }
    };
    let limit = |name: &str, text: &'static str, example: &str| {
        view! {
            <label>
                <span>{text}</span>
                <input name=field(name) aria-label=format!("{text}, for {what}") placeholder=format!("Any; or such as {example}") spellcheck="false" />
            </label>
        }
        .into_any()
    };
    view! { <div class="permission">{tool}{limit("resource", "Only on the resource", example)}{limit("arguments", "Only with the arguments", "id=42|43")}</div> }.into_any()
}

fn tick(field: String, Tool { name, is_asked, description, is_read_only }: Tool) -> AnyView {
    let (value, effect) = (name.clone(), is_read_only.map(|only| if only { "Only reads" } else { "Makes changes" }));
    view! {
        <div class="offered">
            <label class="tick"><input type="checkbox" name=field value=value checked=is_asked /><code>{name}</code></label>
            {effect.map(|effect| view! { <span class="badge">{effect}</span> })}
            {description.map(|text| view! { <p class="muted"><bdi>{text}</bdi></p> })}
        </div>
    }
    .into_any()
}
