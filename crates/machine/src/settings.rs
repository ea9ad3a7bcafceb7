//! Puts Whosent's hook into the settings of Claude Code and Codex. All else in them keeps its order and its text.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use indexmap::IndexMap;
use serde::Serialize;
use serde_json::{Value, json, value::RawValue};

use crate::{managed, terminal::read_text, write_whole};

const TIMEOUT_SECONDS: u32 = 10;
/// Codex warns at each start of a longer time-out for these.
const LAST_EVENTS: ([&str; 2], u32) = (["Interrupt", "SessionEnd"], 3);
/// The first and the last record nothing of their own. They send what is waiting, and how the last calls ended.
const EVENTS: [&str; 9] = [
    "SessionStart",
    "UserPromptSubmit",
    "PreToolUse",
    "PostToolUse",
    "PostCompact",
    "SubagentStop",
    "Stop",
    "Interrupt",
    "SessionEnd",
];

pub struct Product {
    pub name: &'static str,
    title: &'static str,
    variable: &'static str,
    folder: &'static str,
    file: &'static str,
    further_events: &'static [&'static str],
    pub needs_trust: bool,
}

impl Product {
    pub fn events(&self) -> impl Iterator<Item = &'static str> + use<> {
        EVENTS.iter().chain(self.further_events).copied()
    }
}

pub static PRODUCTS: [Product; 2] = [
    Product {
        name: "claude-code",
        title: "Claude Code",
        variable: "CLAUDE_CONFIG_DIR",
        folder: ".claude",
        file: "settings.json",
        further_events: &["PostToolUseFailure", "PostToolBatch", "PermissionDenied", "PreSkillShellCommand"],
        needs_trust: false,
    },
    Product {
        name: "codex",
        title: "Codex",
        variable: "CODEX_HOME",
        folder: ".codex",
        file: "hooks.json",
        further_events: &[],
        needs_trust: true,
    },
];

type Hooks = IndexMap<String, Vec<Box<RawValue>>>;

pub struct Settings {
    product: &'static Product,
    path: PathBuf,
    members: IndexMap<String, Box<RawValue>>,
    hooks: Hooks,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Member<'a> {
    Hooks(&'a Hooks),
    Other(&'a RawValue),
}

impl Settings {
    /// Of the products that have a folder, or of both if neither has.
    pub fn read_all() -> Result<Vec<Self>> {
        let home = std::env::home_dir().context("there is no home folder")?;
        let folder = |product: &Product| {
            std::env::var_os(product.variable).map_or_else(|| home.join(product.folder), PathBuf::from)
        };
        let is_any_there = PRODUCTS.iter().any(|product| folder(product).is_dir());
        let wanted = PRODUCTS.iter().filter(|product| !is_any_there || folder(product).is_dir());
        wanted.map(|product| Self::read(product, folder(product).join(product.file))).collect()
    }

    /// With `command` as Whosent's only hook, or with none. Returns what to tell the user.
    pub fn save(mut self, command: Option<&str>) -> Result<String> {
        let before = serde_json::to_string(&self.hooks)?;
        let mut due: IndexMap<&str, Box<RawValue>> = IndexMap::new();
        for (event, command) in self.product.events().zip(command.into_iter().cycle()) {
            due.insert(event, serde_json::value::to_raw_value(&group(event, command))?);
        }
        // Codex trusts a hook by its place in the list, so Whosent's keeps its place, and moves no other.
        self.hooks.retain(|event, groups| {
            let was_empty = groups.is_empty();
            groups.retain_mut(|old| match is_ours(old).then(|| due.shift_remove(event.as_str())) {
                Some(Some(new)) => {
                    *old = if parsed(old) == parsed(&new) { old.clone() } else { new };
                    true
                }
                ours => ours.is_none(),
            });
            was_empty || !groups.is_empty()
        });
        due.into_iter().for_each(|(event, group)| self.hooks.entry(event.into()).or_default().push(group));
        if before != serde_json::to_string(&self.hooks)? {
            let mut members: IndexMap<&str, Member> =
                self.members.iter().map(|(name, text)| (&name[..], Member::Other(text))).collect();
            members.insert("hooks", Member::Hooks(&self.hooks));
            write_whole(&self.path, &(serde_json::to_string_pretty(&members)? + "\n"))?;
        }
        let advice = match self.product.needs_trust {
            true => "runs them once you trust them there, under /hooks. A hook that has changed needs your trust again",
            false => "uses them from its next session",
        };
        Ok(format!("The hooks are in {}. {} {advice}.", self.path.display(), self.product.title))
    }

    /// Why these settings do not have every event recorded to that data folder.
    pub fn problem(&self, data: &Path) -> Option<String> {
        let again = "Run `whosent connect` again";
        let ours = |event: &str| Some(parsed(self.hooks.get(event)?.iter().find(|group| is_ours(group))?));
        let missing: Vec<&str> = self.product.events().filter(|event| ours(event).is_none()).collect();
        let words = |event| shlex::split(ours(event)?["hooks"][0]["command"].as_str()?);
        if self.members.get("disableAllHooks").is_some_and(|value| value.get() == "true") {
            return Some(format!("disableAllHooks is set in {}", self.path.display()));
        }
        if missing.len() == self.product.events().count() {
            return Some(format!("{} has none of Whosent's hooks. {again}", self.path.display()));
        }
        if !missing.is_empty() {
            return Some(format!("its hooks are out of date, and miss {}. {again}", missing.join(", ")));
        }
        self.product.events().filter_map(words).find_map(|words| match &words[..] {
            [program, ..] if Path::new(program).is_absolute() && !Path::new(program).is_file() => {
                Some(format!("its hooks run {program}, which is gone. {again}"))
            }
            [.., folder] if Path::new(folder) != data => {
                Some(format!("its hooks use another data folder, {folder}. {again}"))
            }
            _ => None,
        })
    }

    pub fn product(&self) -> &'static str {
        self.product.name
    }

    pub fn title(&self) -> &'static str {
        self.product.title
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn needs_trust(&self) -> bool {
        self.product.needs_trust
    }

    /// Where an administrator has set the hooks, if they have.
    pub fn managed_file(&self) -> Option<PathBuf> {
        managed::file_of(self.product)
    }

    fn read(product: &'static Product, path: PathBuf) -> Result<Self> {
        // A link into someone's dotfiles stays a link.
        let path = path.canonicalize().unwrap_or(path);
        let text = Some(&path)
            .filter(|path| path.exists())
            .map(|path| read_text(path))
            .transpose()?
            .filter(|text| !text.is_empty());
        let unusable = || format!("{} is not settings in JSON, and was left as it is", path.display());
        let members: IndexMap<String, Box<RawValue>> =
            serde_json::from_str(text.as_deref().unwrap_or("{}")).with_context(unusable)?;
        let hooks =
            serde_json::from_str(members.get("hooks").map_or("{}", |hooks| hooks.get())).with_context(unusable)?;
        Ok(Self { product, path, members, hooks })
    }
}

pub fn group(event: &str, command: &str) -> Value {
    let timeout = if LAST_EVENTS.0.contains(&event) { LAST_EVENTS.1 } else { TIMEOUT_SECONDS };
    json!({"hooks": [{"type": "command", "command": command, "timeout": timeout}]})
}

fn parsed(group: &RawValue) -> Value {
    serde_json::from_str(group.get()).unwrap_or_default()
}

/// A group into which the user has put another hook is theirs.
fn is_ours(group: &RawValue) -> bool {
    let group = parsed(group);
    group["hooks"][1].is_null() && group["hooks"][0]["command"].as_str().is_some_and(is_our_command)
}

/// Wherever the program was when it was added.
pub(super) fn is_our_command(command: &str) -> bool {
    let words = shlex::split(command).unwrap_or_default();
    let is_own = matches!(&words[..], [program, hook, data, _] if program.contains("whosent") && hook == "hook" && data == "--data");
    is_own || managed::is_managed_command(&words)
}
