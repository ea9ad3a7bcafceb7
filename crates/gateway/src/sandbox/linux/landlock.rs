//! Landlock only grants. So to hide a path, this grants all that lies beside it and beside each folder above it.

use std::{
    fs,
    os::unix::fs::FileTypeExt,
    path::{Path, PathBuf},
};

use anyhow::{Result, ensure};
use landlock::{
    ABI, Access, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetStatus, Scope,
    path_beneath_rules,
};

/// An older kernel enforces what it knows of this version.
const NEWEST: ABI = ABI::V9;

/// What protects the hidden paths beside Landlock.
#[derive(PartialEq)]
pub enum Protection {
    Mounts,
    Seccomp,
}

pub fn is_available() -> bool {
    let ruleset = Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
    ruleset.handle_access(AccessFs::from_all(ABI::V1)).and_then(Ruleset::create).is_ok()
}

pub fn restrict(hidden: &[PathBuf], own_program: &Path, protection: Protection) -> Result<()> {
    let mut granted = Vec::new();
    collect_beside(Path::new("/"), &[hidden, &disks(), &[own_program.into()]].concat(), &mut granted);
    let mut ruleset = Ruleset::default()
        .handle_access(AccessFs::from_all(NEWEST))?
        .scope(Scope::from_all(NEWEST))?
        .create()?
        .add_rules(path_beneath_rules(granted, AccessFs::from_all(NEWEST)))?;
    // Without the mounts these rights are unsafe. The right to list a folder holds for all folders below it, and the
    // seccomp filter lets a command change the mode of any file that it can open.
    if protection == Protection::Mounts {
        ruleset = ruleset
            .add_rules(path_beneath_rules(["/"], AccessFs::ReadDir))?
            .add_rules(path_beneath_rules([own_program], AccessFs::from_read(NEWEST)))?;
    }
    let status = ruleset.restrict_self()?;
    ensure!(status.ruleset != RulesetStatus::NotEnforced && status.no_new_privs, "the kernel enforces no sandbox");
    Ok(())
}

fn collect_beside(folder: &Path, hidden: &[PathBuf], granted: &mut Vec<PathBuf>) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let path = entry.path();
        // A link counts as its target, which may be hidden.
        if hidden.contains(&path) || entry.file_type().map_or(true, |kind| kind.is_symlink()) {
            continue;
        }
        match hidden.iter().any(|hidden| hidden.starts_with(&path)) {
            true => collect_beside(&path, hidden, granted),
            false => granted.push(path),
        }
    }
}

/// Root could read every file from the block devices.
fn disks() -> Vec<PathBuf> {
    let devices = fs::read_dir("/dev").into_iter().flatten().flatten();
    devices
        .filter(|device| device.file_type().is_ok_and(|kind| kind.is_block_device()))
        .map(|disk| disk.path())
        .collect()
}
