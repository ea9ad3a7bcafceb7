//! Landlock only grants. So to hide a path, this grants all that lies beside it and beside each folder above it.

use std::{
    fs,
    os::unix::{fs::FileTypeExt, process::CommandExt},
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, ensure};
use landlock::{
    ABI, Access, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetStatus, Scope,
    path_beneath_rules,
};
use rustix::thread::{CapabilitySet, CapabilitySets, set_capabilities};

/// An older kernel enforces what it knows of this.
const NEWEST: ABI = ABI::V9;

pub fn is_available() -> bool {
    let ruleset = Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
    ruleset.handle_access(AccessFs::from_all(ABI::V1)).and_then(Ruleset::create).is_ok()
}

pub fn become_confined(command: &[String], hidden: &[PathBuf]) -> Result<()> {
    let (program, arguments) = command.split_first().context("the command is empty")?;
    let mut open = Vec::new();
    // In place of this program, it could put one that reads the keys at the next start.
    let own_program = vec![std::env::current_exe()?];
    collect_beside(Path::new("/"), &[hidden, &disks(), &own_program].concat(), &mut open);
    let status = Ruleset::default()
        .handle_access(AccessFs::from_all(NEWEST))?
        .scope(Scope::from_all(NEWEST))?
        .create()?
        .add_rules(path_beneath_rules(["/"], AccessFs::ReadDir))?
        .add_rules(path_beneath_rules(own_program, AccessFs::from_read(NEWEST)))?
        .add_rules(path_beneath_rules(open, AccessFs::from_all(NEWEST)))?
        .restrict_self()?;
    ensure!(status.ruleset != RulesetStatus::NotEnforced && status.no_new_privs, "the kernel enforces no sandbox");
    // Root's would let it read the server's environment.
    let none = CapabilitySet::empty();
    set_capabilities(None, CapabilitySets { effective: none, permitted: none, inheritable: none })?;
    Err(Command::new(program).args(arguments).exec()).with_context(|| format!("cannot run {program}"))
}

fn collect_beside(folder: &Path, hidden: &[PathBuf], open: &mut Vec<PathBuf>) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let path = entry.path();
        // A link counts as its target, which may be hidden.
        if hidden.contains(&path) || entry.file_type().map_or(true, |kind| kind.is_symlink()) {
            continue;
        }
        match hidden.iter().any(|hidden| hidden.starts_with(&path)) {
            true => collect_beside(&path, hidden, open),
            false => open.push(path),
        }
    }
}

/// Under root, they hold every file.
fn disks() -> Vec<PathBuf> {
    let devices = fs::read_dir("/dev").into_iter().flatten().flatten();
    devices
        .filter(|device| device.file_type().is_ok_and(|kind| kind.is_block_device()))
        .map(|disk| disk.path())
        .collect()
}
