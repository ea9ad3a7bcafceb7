//! Gives a command a view of the file system in which the hidden folders are empty and the hidden files read-only.

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use anyhow::Result;
use nix::{
    mount::{MsFlags, mount},
    sched::{CloneFlags, unshare},
    sys::statvfs::{FsFlags, statvfs},
    unistd::{getegid, geteuid},
};

const NONE: Option<&str> = None;
const READ_ONLY: MsFlags = MsFlags::MS_RDONLY.union(MsFlags::MS_NOSUID).union(MsFlags::MS_NODEV);

/// The kernel refuses this to a process that has more than one thread.
pub fn cover(hidden: &[PathBuf], own_program: &Path) -> Result<()> {
    let working_folder = env::current_dir();
    enter_namespaces()?;
    // A path that is below an earlier cover, or was removed meanwhile, is neither a folder nor a file by its turn.
    for path in hidden.iter().map(PathBuf::as_path).chain([own_program]) {
        if path.is_dir() {
            mount(Some("tmpfs"), path, Some("tmpfs"), READ_ONLY, Some("mode=000"))?;
        } else if path.exists() {
            make_read_only(path)?;
        }
    }
    // A working folder below a cover would still lead to the real files.
    if working_folder.is_ok_and(|folder| hidden.iter().any(|hidden| folder.starts_with(hidden))) {
        env::set_current_dir(env::temp_dir())?;
    }
    Ok(())
}

/// The process keeps its user and group. The kernel passes no mount from its namespace back to the server's.
fn enter_namespaces() -> Result<()> {
    let user = geteuid();
    let group = getegid();
    unshare(CloneFlags::CLONE_NEWUSER | CloneFlags::CLONE_NEWNS)?;
    fs::write("/proc/self/setgroups", "deny")?;
    fs::write("/proc/self/uid_map", format!("{user} {user} 1"))?;
    fs::write("/proc/self/gid_map", format!("{group} {group} 1"))?;
    Ok(())
}

fn make_read_only(file: &Path) -> Result<()> {
    let mut flags = MsFlags::MS_BIND | MsFlags::MS_REMOUNT | READ_ONLY;
    // The kernel refuses a remount that would drop a restriction of the original mount.
    flags.set(MsFlags::MS_NOEXEC, statvfs(file)?.flags().contains(FsFlags::ST_NOEXEC));
    mount(Some(file), file, NONE, MsFlags::MS_BIND, NONE)?;
    Ok(mount(NONE, file, NONE, flags, NONE)?)
}
