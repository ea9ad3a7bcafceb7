//! The sandbox on Linux.
//!
//! Landlock keeps a command from the contents of the hidden files, but not from their modes, owners and times. A mount
//! namespace protects those. Where the system forbids one, a seccomp filter refuses the calls that change them.

mod landlock;
mod mounts;
mod seccomp;

use std::{
    os::unix::process::CommandExt,
    path::PathBuf,
    process::{Command, Stdio},
};

use anyhow::{Context, Result};
use rustix::thread::{CapabilitySet, CapabilitySets, set_capabilities};

use self::landlock::Protection;
pub use self::landlock::is_available;
use super::{Enter, RUNNING_PROGRAM};

/// Confines this process and replaces it with the command. Only a probe returns without an error.
pub fn enter(Enter { hide: hidden, probe, command }: Enter) -> Result<()> {
    // A command that could replace Whosent's program could read the keys at the next start.
    let own_program = own_program()?;
    if probe {
        return mounts::cover(&hidden, &own_program);
    }
    let (program, arguments) = command.split_first().context("the command is empty")?;
    if can_mount(&hidden) {
        mounts::cover(&hidden, &own_program)?;
        landlock::restrict(&hidden, &own_program, Protection::Mounts)?;
    } else {
        landlock::restrict(&hidden, &own_program, Protection::Seccomp)?;
        seccomp::install().context("cannot install the seccomp filter")?;
    }
    // Root's capabilities would let the command read the server's environment.
    let none = CapabilitySet::empty();
    set_capabilities(None, CapabilitySets { effective: none, permitted: none, inheritable: none })?;
    Err(Command::new(program).args(arguments).exec()).with_context(|| format!("cannot run {program}"))
}

/// Tries the mounts in another process. Ubuntu lets a process enter a namespace and then refuses its mounts, and no
/// process can leave a namespace again.
fn can_mount(hidden: &[PathBuf]) -> bool {
    let mut probe = Command::new(RUNNING_PROGRAM);
    probe.args(["sandbox", "--probe"]).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    for path in hidden {
        probe.arg("--hide").arg(path);
    }
    probe.status().is_ok_and(|status| status.success())
}

/// The file from which the server starts next time, even if an upgrade has replaced the one that is running.
fn own_program() -> Result<PathBuf> {
    let path = std::env::current_exe()?;
    Ok(path.to_str().and_then(|path| path.strip_suffix(" (deleted)")).map(PathBuf::from).unwrap_or(path))
}
