//! Puts Whosent's hook into the settings of Claude Code and Codex. All else in them keeps its order and its text.

use std::path::PathBuf;

use anyhow::{Context, Result};
use indexmap::IndexMap;
use serde::Serialize;
use serde_json::{Value, json, value::RawValue};

use super::write_whole;
use crate::commands::read_text;

const TIMEOUT_SECONDS: u32 = 10;
/// The first and the last record nothing, but send what is waiting.
const EVENTS: [&str; 7] =
    ["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "SubagentStop", "Stop", "SessionEnd"];

struct Product {
    variable: &'static str,
    folder: &'static str,
    file: &'static str,
    further_events: &'static [&'static str],
    advice: &'static str,
}

const PRODUCTS: [Product; 2] = [
    Product {
        variable: "CLAUDE_CONFIG_DIR",
        folder: ".claude",
        file: "settings.json",
        further_events: &["PostToolUseFailure"],
        advice: "Claude Code uses them from its next session.",
    },
    Product {
        variable: "CODEX_HOME",
        folder: ".codex",
        file: "hooks.json",
        further_events: &[],
        advice: "Codex runs them once you trust them there.",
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
        self.hooks.retain(|_, groups| {
            groups.extract_if(.., |group| is_ours(group)).count() == 0 || !groups.is_empty() || command.is_some()
        });
        if let Some(command) = command {
            let group = json!({"hooks": [{"type": "command", "command": command, "timeout": TIMEOUT_SECONDS}]});
            for event in EVENTS.iter().chain(self.product.further_events) {
                self.hooks.entry((*event).into()).or_default().push(serde_json::value::to_raw_value(&group)?);
            }
        }
        if before != serde_json::to_string(&self.hooks)? {
            let mut members: IndexMap<&str, Member> =
                self.members.iter().map(|(name, text)| (&name[..], Member::Other(text))).collect();
            members.insert("hooks", Member::Hooks(&self.hooks));
            write_whole(&self.path, &(serde_json::to_string_pretty(&members)? + "\n"))?;
        }
        Ok(format!("The hooks are in {}. {}", self.path.display(), self.product.advice))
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

/// Wherever the program was when it was added. A group into which the user has put another hook is theirs.
fn is_ours(group: &RawValue) -> bool {
    let group: Value = serde_json::from_str(group.get()).unwrap_or_default();
    let words = group["hooks"][0]["command"].as_str().and_then(shlex::split).unwrap_or_default();
    group["hooks"][1].is_null()
        && matches!(&words[..], [program, hook, data, _] if program.contains("whosent") && hook == "hook" && data == "--data")
}
