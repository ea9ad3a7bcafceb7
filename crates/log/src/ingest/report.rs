//! Compares two reports: whether they are of the same action or message, and where they disagree.

use whosent_analysis::Record;
use whosent_evidence::{Facts, GATEWAY_SOURCE, Hash, Kind, Outcome, PartName, Person, Route};
use whosent_store::records::{EventKeys, Stored};

use super::prepare::{Digests, Prepared};
use crate::keys::Keys;

/// A record that is stored, or is about to be, with what it takes to compare it.
pub(super) struct Report {
    pub record: Record,
    pub keys: EventKeys,
    digests: Digests,
    /// Whether retention or an erasure took a part of it.
    has_lost_parts: bool,
}

/// The reports that can stand in for each other.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Class {
    Action,
    Result,
    /// A prompt or a context. Sources differ in whether they can tell who wrote it.
    Told,
    Alone(Kind),
}

impl Class {
    pub fn of(kind: Kind) -> Self {
        match kind {
            Kind::ToolResult => Self::Result,
            Kind::Prompt | Kind::Context => Self::Told,
            _ if kind.is_action() => Self::Action,
            _ => Self::Alone(kind),
        }
    }
}

impl Report {
    pub fn of_new(index: u64, event: &Prepared) -> Self {
        let entry = &event.entry;
        Self { record: entry.preview(index), keys: entry.keys, digests: event.digests, has_lost_parts: false }
    }

    pub fn of_stored(stored: &Stored, keys: &Keys) -> Option<Self> {
        let record = stored.record_without_summary()?;
        let digests = keys.decrypt_part(stored, PartName::Digest, &record.header);
        Some(Self {
            keys: stored.keys,
            digests: digests.and_then(|part| serde_json::from_str(&part.data).ok()).unwrap_or_default(),
            has_lost_parts: !stored.removed.is_empty(),
            record,
        })
    }

    pub fn index(&self) -> u64 {
        self.record.header.index
    }

    pub fn class(&self) -> Option<Class> {
        self.record.reported_kind().map(Class::of)
    }

    /// Empty if they were removed.
    pub fn facts(&self) -> &Facts {
        static NONE: std::sync::LazyLock<Facts> = std::sync::LazyLock::new(Facts::default);
        self.record.facts.as_ref().unwrap_or(&NONE)
    }

    pub fn is_the_gateways(&self) -> bool {
        self.facts().source.as_deref() == Some(GATEWAY_SOURCE)
    }

    /// One key may send hooks, logs and traces, and each of those sees every action once.
    pub fn has_sender_of(&self, other: &Self) -> bool {
        let own = self.facts();
        let other = other.facts();
        own.source == other.source && own.known_route() == other.known_route()
    }

    /// A report that names nobody contradicts nobody, unless its token proves that nobody directed it.
    pub fn may_be_of_person_in(&self, other: &Self, is_same: impl Fn(&Person, &Person) -> bool) -> bool {
        let names_nobody = |one: &Self| one.record.part(PartName::Person).is_none();
        match (&self.record.person, &other.record.person) {
            (Some(one), Some(another)) => is_same(one, another),
            _ if names_nobody(self) && names_nobody(other) => true,
            _ => [self, other].into_iter().any(|one| names_nobody(one) && !one.facts().is_by_token()),
        }
    }

    /// Whether their call id means the same call to both.
    pub fn shares_scope_with(&self, other: &Self) -> bool {
        let own = self.facts();
        let other = other.facts();
        let is_same_source = own.source.is_some() && own.source == other.source;
        let is_unique = own.call_id.as_deref().is_some_and(is_unique_id);
        let may_be_forked = |facts: &Facts| is_same_source && facts.known_route() == Some(Route::Transcript);
        match (&own.session, &other.session) {
            (Some(one), Some(another)) if one == another => true,
            (None, _) | (_, None) if is_same_source => true,
            _ => is_unique && [own, other].into_iter().any(|one| one.is_approximate("session") || may_be_forked(one)),
        }
    }

    /// For two reports of actions under one call id.
    pub fn is_another_call_than(&self, new: &Self) -> bool {
        let own = self.facts();
        let other = new.facts();
        let involves_gateway = self.is_the_gateways() || new.is_the_gateways();
        // Some providers number their calls afresh in each turn. Their source then tells them apart by `id`.
        let is_sent_again = self.has_sender_of(new) && other.id.is_some() && own.session == other.session;
        // Each has a verdict of its own, which the other must not replace.
        let are_both_judged = own.is_by_token()
            && other.is_by_token()
            && self.is_the_gateways() == new.is_the_gateways()
            && (involves_gateway || other.id.is_some() || own.source != other.source);
        // A source of plain events chose the id to mean that call. Any other id is a model's, or the caller's word.
        let is_id_chosen =
            [own, other].into_iter().all(|one| one.known_route().is_none() && !one.is_approximate("session"));
        let is_id_enough = is_id_chosen || (!involves_gateway && own.call_id.as_deref().is_some_and(is_unique_id));
        is_sent_again || are_both_judged || !(is_id_enough || self.has_tool_of(new))
    }

    /// An agent puts its own name for an MCP server before the name of the tool.
    pub fn has_tool_of(&self, other: &Self) -> bool {
        let own = self.facts();
        let another = other.facts();
        let is_vague = |one: &Facts| one.is_approximate("tool") && one.known_route() == Some(Route::Hook);
        let plain = |name: &str| name.replace(|letter: char| !letter.is_alphanumeric(), "_").replace("__", "_");
        let ends_in = |long: &str, short: &str| long.starts_with("mcp_") && long.ends_with(&format!("_{short}"));
        match (own.tool.as_deref().map(plain), another.tool.as_deref().map(plain)) {
            (Some(one), Some(two)) if one == two || ends_in(&one, &two) || ends_in(&two, &one) => true,
            (Some(_), Some(_)) if self.is_the_gateways() || other.is_the_gateways() => false,
            (Some(_), Some(_)) => is_vague(own) || is_vague(another),
            _ => true,
        }
    }

    pub fn has_arguments_of(&self, other: &Self) -> bool {
        self.digests.arguments == other.digests.arguments
    }

    /// For two messages of one length. `None` if one of them came without its text.
    pub fn has_text_of(&self, other: &Self) -> Option<bool> {
        self.keys.fingerprint.zip(other.keys.fingerprint).map(|(one, another): (Hash, Hash)| one == another)
    }

    /// The members in which two senders' reports of an action disagree.
    pub fn contradictions(&self, other: &Self) -> impl Iterator<Item = &'static str> {
        let own = self.facts();
        let another = other.facts();
        let are_calls = self.class() == Some(Class::Action) && other.class() == Some(Class::Action);
        // The gateway names agents, tools and resources in its own way, which only a sender of plain events can follow.
        let is_read = own.known_route().or(another.known_route()).is_some();
        let name_alike = are_calls && !(is_read && (self.is_the_gateways() || other.is_the_gateways()));
        let outcome = |facts: &Facts| facts.outcome.as_deref().and_then(|word| word.parse::<Outcome>().ok());
        // A source that sees only that a call failed calls a refusal an error.
        let is_refined = |one, two| one == Some(Outcome::Error) && two != Some(Outcome::Success);
        let ended = outcome(own);
        let also = outcome(another);
        let differences = [
            ("kind", name_alike && !is_read && self.record.reported_kind() != other.record.reported_kind()),
            (
                "agents",
                name_alike && !own.agents.is_empty() && !another.agents.is_empty() && own.agents != another.agents,
            ),
            ("recipient", name_alike && differ(&own.recipient, &another.recipient)),
            ("tool", name_alike && differ(&own.tool, &another.tool) && !(is_read && self.has_tool_of(other))),
            ("resource", name_alike && differ(&own.resource, &another.resource)),
            ("arguments", are_calls && differ(&self.digests.arguments, &other.digests.arguments)),
            ("outcome", differ(&ended, &also) && !is_refined(ended, also) && !is_refined(also, ended)),
        ];
        // A name that became known in between is masked in only one of the two.
        let counts = move |member: &&str| {
            own.is_masked(member) == another.is_masked(member)
                && !own.is_approximate(member)
                && !another.is_approximate(member)
        };
        differences.into_iter().filter_map(|(member, differs)| differs.then_some(member)).filter(counts)
    }

    /// Whether a report that came again under its id says something that it did not say before.
    pub fn adds_to(&self, earlier: &[&Self]) -> bool {
        // What was removed must not come back, and whose an event is does not change.
        let is_fixed =
            |old: &&Self| old.has_lost_parts || old.class() != self.class() || differ(&old.subject(), &self.subject());
        if earlier.is_empty() || earlier.iter().any(is_fixed) {
            return false;
        }
        let is_new = |same: &dyn Fn(&Self) -> bool| !earlier.iter().any(|old| same(old));
        let facts = self.facts();
        let states = |member: &str, value: fn(&Facts) -> Option<&[String]>| {
            let is_said = |old: &Self| {
                let was = old.facts();
                let is_masked = old.facts().is_masked(member) || facts.is_masked(member);
                let is_as_sure = !was.is_approximate(member) || facts.is_approximate(member);
                let was_surer = !was.is_approximate(member) && facts.is_approximate(member) && value(was).is_some();
                let is_same = value(was) == value(facts) || (is_masked && value(was).is_some());
                // A session that is confirmed must win over the sessions of its copies.
                was_surer || (is_same && (is_as_sure || member != "session"))
            };
            value(facts).is_some_and(|value| !value.is_empty()) && is_new(&is_said)
        };
        let has = |part: PartName| self.record.part(part).is_some() && is_new(&|old| old.record.part(part).is_some());
        let digests = |digest: fn(&Digests) -> Option<Hash>| {
            digest(&self.digests).is_some() && is_new(&|old| digest(&old.digests) == digest(&self.digests))
        };
        let was_received = |one: &Self| one.facts().hole.is_some_and(|hole| hole.received);
        states("agents", |facts| Some(&facts.agents))
            || states("session", |facts| Some(facts.session.as_slice()))
            || states("recipient", |facts| Some(facts.recipient.as_slice()))
            || states("tool", |facts| Some(facts.tool.as_slice()))
            || states("resource", |facts| Some(facts.resource.as_slice()))
            || states("outcome", |facts| Some(facts.outcome.as_slice()))
            || has(PartName::Person)
            || has(PartName::About)
            || has(PartName::Summary)
            || digests(|digests| digests.arguments)
            || digests(|digests| digests.result)
            || is_new(&|old| old.record.reported_kind() == self.record.reported_kind())
            || (was_received(self) && is_new(&was_received))
    }

    fn subject(&self) -> Option<&str> {
        self.record.person.as_ref().map(|person| person.subject.as_str())
    }
}

/// Whether a call's id is random, and so names one call in any session. A counter such as `call_0` does not.
pub(super) fn is_unique_id(id: &str) -> bool {
    const RANDOM_LETTERS: usize = 16;
    let is_random = |run: &str| run.len() >= RANDOM_LETTERS && (mixes_classes(run) || is_random_hex(run));
    let is_uuid = |rest: &str| rest.split('-').map(str::len).eq([8, 4, 4, 4, 12]);
    id.split(|letter: char| !letter.is_ascii_alphanumeric()).any(is_random)
        || id.get(id.len().saturating_sub(36)..).is_some_and(is_uuid)
}

/// Words and counters seldom change between digits, small letters and capitals.
fn mixes_classes(run: &str) -> bool {
    let classes = [u8::is_ascii_digit, u8::is_ascii_lowercase, u8::is_ascii_uppercase];
    let changes_class = |[one, next]: &&[u8; 2]| classes.iter().any(|is| is(one) != is(next));
    run.as_bytes().array_windows().filter(changes_class).count() * 5 >= run.len()
}

/// Hex has only two classes, and one random id in two hundred hardly mixes them. But its digits jump about, which
/// those of a padded counter or of `1234567890abcdef` do not.
fn is_random_hex(run: &str) -> bool {
    let jumps = run.as_bytes().array_windows().filter(|[one, next]| one.abs_diff(*next) > 1).count();
    run.bytes().all(|digit| digit.is_ascii_hexdigit()) && !run.starts_with("000000") && jumps * 3 >= run.len()
}

fn differ<T: PartialEq>(one: &Option<T>, other: &Option<T>) -> bool {
    one.is_some() && other.is_some() && one != other
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_counter_is_no_unique_id_however_long() {
        for id in [
            "toolu_01A09q90qw90lq917835lq9",
            "call_57bd2837c23d463fbe96a396",
            "exec-5c4010d6-4922-47be-aea2-5726178d5322",
        ] {
            assert!(is_unique_id(id), "{id}");
        }
        for id in [
            "call_0",
            "functions.get_current_weather:0",
            "getcurrentweatherforecast12",
            "call_00000000000000000001",
            "call_0000000000284719",
            "call_1234567890abcdef",
        ] {
            assert!(!is_unique_id(id), "{id}");
        }
    }

    #[test]
    fn random_hex_is_unique_however_its_digits_and_letters_fall() {
        assert!(is_unique_id("toolu_839102754e6147209385cafe"));
        for seed in 0..100_000_u32 {
            let id = format!("toolu_{:.24}", hex::encode(Hash::of(&[&seed.to_be_bytes()]).0));
            assert!(is_unique_id(&id), "{id}");
        }
    }
}
