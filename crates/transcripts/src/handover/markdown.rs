//! The Markdown twin. Whatever an agent or a tool wrote stands in code, so that none of it is read as markup.

use whosent_analysis::{
    gaps::NO_PROMPT,
    session::{Session, Step},
};

use super::{as_text, caption, markers};

pub(super) fn write(sessions: &[Session]) -> String {
    sessions.iter().flat_map(paragraphs).collect::<Vec<_>>().join("\n\n") + "\n"
}

fn paragraphs(session: &Session) -> Vec<String> {
    let rated = session.ratings().into_iter().map(|(test, rating)| format!("{test} {rating}"));
    let unprompted = if session.lacks_prompt() { format!(" {NO_PROMPT}") } else { String::new() };
    let branch = |agent: usize| {
        let agent = &session.agents[agent];
        format!("{}- {}", "  ".repeat(agent.chain.len() - 1), code(agent.name()))
    };
    let mut all = vec![
        format!("# Session {}", code(&session.id)),
        format!("Holes: {}. Ratings: {}.{unprompted}", session.holes().count(), rated.collect::<Vec<_>>().join(", ")),
        "## Agents".into(),
        session.depth_first().into_iter().map(branch).collect::<Vec<_>>().join("\n"),
        "## Steps".into(),
    ];
    for step in &session.steps {
        let addressee = step.addressee.map(|agent| session.agents[agent].name()).or(step.recipient.as_deref());
        let object = addressee.or(step.tool.as_deref()).map(|name| format!(" {}", code(name))).unwrap_or_default();
        all.push(format!("### {}. {} {}{object}", step.number, code(session.agents[step.agent].name()), caption(step)));
        let notes = [
            step.time.map(|time| time.brief()),
            step.person
                .as_ref()
                .filter(|_| step.instruction.is_none())
                .map(|person| format!("for {}", code(&person.subject))),
            step.resource.as_deref().map(code),
            step.instruction.map(|number| format!("after instruction {number}")),
            step.retry_of.map(|number| format!("a retry of {number}")),
            step.outcome.as_deref().map(code),
            step.is_unauthorised.then(|| "**outside the directive**".into()),
        ];
        all.extend(notes.into_iter().flatten().reduce(|line, note| format!("{line} · {note}")));
        all.extend(content(step));
        all.extend(step.answer.iter().flat_map(|answer| ["Result:".into()].into_iter().chain(content(answer))));
    }
    all
}

fn content(step: &Step) -> impl Iterator<Item = String> {
    let texts = step.text.clone().into_iter().chain(step.arguments.iter().chain(&step.result).map(as_text));
    texts
        .map(|text| format!("{0}\n{text}\n{0}", fence(&text, 3)))
        .chain(markers(step).map(|marker| format!("> {marker}")))
}

fn code(name: &str) -> String {
    let fence = fence(name, 1);
    let pad = if name.contains('`') { " " } else { "" };
    format!("{fence}{pad}{}{pad}{fence}", name.replace(char::is_control, " "))
}

/// Longer than any run of backticks in the text.
fn fence(text: &str, shortest: usize) -> String {
    "`".repeat(text.split(|letter| letter != '`').map(|run| run.len() + 1).fold(shortest, usize::max))
}
