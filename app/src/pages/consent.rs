//! Where a person authorises an agent. What they choose here is the directive.

use leptos::prelude::*;
use leptos_meta::Title;
use leptos_router::hooks::use_location;

use crate::{
    Visit,
    api::consent::{DeclineConsent, GiveConsent, Offer, Tool, load_offer},
    components::{Icon, ServerForm, Shape, hidden, leave, loaded},
    time::Local,
};

#[component]
pub fn ConsentPage() -> impl IntoView {
    let query = use_location().search;
    loaded(move || query.get(), |query| load_offer(Some(query)), move |offer| draw(offer, query.get()))
}

fn draw(offer: Offer, query: String) -> AnyView {
    let example = format!("{}/*", offer.upstream.as_deref().unwrap_or("crm"));
    let tools = offer.tools.clone().into_iter().map(Some).chain(offer.takes_other_tools.then_some(None));
    let rows = tools.enumerate().map(|(at, tool)| row(at, tool, &example)).collect_view();
    let declined = hidden("query", &query);
    let explanation = explanation(&offer);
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
            <ServerForm call={leave::<GiveConsent>()} class="stack">
                <input type="hidden" name="query" value=query />
                <input type="hidden" name="zone" value=Visit::zone() />
                <fieldset class="stack"><legend>"It may use"</legend>{rows}</fieldset>
                {end}
                <div class="actions"><button class="primary">"Authorise"</button><button form="decline">"Decline"</button></div>
            </ServerForm>
            <ServerForm call={leave::<DeclineConsent>()} attr:id="decline">{declined}</ServerForm>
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
            view! { <label><span>"Another tool, by name"</span><input class="other-tool" name=field("tool") placeholder="" spellcheck="false" /></label> }
                .into_any()
        }
    };
    let limit = |name: &str, text: &'static str, example: &str| {
        view! {
            <label class="limit"><span>{text}</span><input name=field(name) aria-label=format!("{text}, for {what}") placeholder=format!("Any; or such as {example}") spellcheck="false" />
            </label>
        }
        .into_any()
    };
    view! { <div class="permission">{tool}{limit("resource", "Only on the resource", example)}{limit("arguments", "Only with the arguments", "id=42|43")}</div> }.into_any()
}

fn tick(field: String, Tool { name, is_asked, description, is_read_only }: Tool) -> AnyView {
    let value = name.clone();
    let effect = is_read_only.map(|only| if only { "Only reads" } else { "Makes changes" });
    view! {
        <div class="offered">
            <label class="tick"><input type="checkbox" name=field value=value checked=is_asked /><code>{name}</code></label>
            {effect.map(|effect| view! { <span class="badge">{effect}</span> })}
            {description.map(|text| view! { <p class="muted"><bdi>{text}</bdi></p> })}
        </div>
    }
    .into_any()
}
