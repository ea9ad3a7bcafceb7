//! Refuses the system calls that change a file by its path without Landlock being asked.
//!
//! A filter cannot read a path, so it refuses them for every file. The calls that take an open file stay allowed,
//! since Landlock lets no hidden file be opened.

use std::{collections::BTreeMap, ops::Range};

use anyhow::Result;
use libc::c_long;
use nix::sys::stat::{Mode, umask};
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter, SeccompRule,
};

/// A call's number, and the cases in which the filter answers it. With no case, the filter always does.
type Rules = Vec<(c_long, Vec<SeccompRule>)>;

const CHANGES_BY_PATH: &[c_long] = &[
    libc::SYS_fchmodat,
    libc::SYS_fchownat,
    libc::SYS_lremovexattr,
    libc::SYS_lsetxattr,
    libc::SYS_removexattr,
    libc::SYS_setxattr,
    libc::SYS_truncate,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_chmod,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_chown,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_futimesat,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_lchown,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_utime,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_utimes,
];

/// Each call with the position of its mode among the arguments.
const CHMOD_CALLS: &[(c_long, u8)] = &[
    (libc::SYS_fchmodat, 2),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_chmod, 1),
];

/// Each call with the position of its flags among the arguments.
const OPEN_CALLS: &[(c_long, u8)] = &[
    (libc::SYS_openat, 2),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_open, 1),
];

/// These take their arguments from memory, which a filter cannot read.
const OPAQUE_CALLS: [c_long; 2] = [libc::SYS_io_uring_setup, libc::SYS_openat2];
/// `fchmodat2` and all calls after it, among them `setxattrat`, `file_setattr` and those that Linux has yet to add.
const NEWER_CALLS: Range<c_long> = 452..600;
/// On x86-64, each call can also be made with this bit set in its number.
const X32_BIT: c_long = 0x4000_0000;

pub fn install() -> Result<()> {
    let always = |call| (call, Vec::new());
    // Programs fall back on older calls when the kernel seems to lack these.
    answer_with(libc::ENOSYS, OPAQUE_CALLS.into_iter().chain(NEWER_CALLS).map(always).collect())?;

    let mut refused: Rules = CHANGES_BY_PATH.iter().copied().map(always).collect();
    let has_path = SeccompCondition::new(1, SeccompCmpArgLen::Qword, SeccompCmpOp::Ne, 0)?;
    refused.push((libc::SYS_utimensat, vec![SeccompRule::new(vec![has_path])?]));
    // Landlock lets any file be opened in the access mode 3, which is for neither reading nor writing.
    refused.extend(with_bits(OPEN_CALLS, 3)?);
    answer_with(libc::EPERM, refused)?;

    // npm, pip and git stop if they cannot set a mode that their file has already. So a chmod is skipped and reported
    // as done, unless it is meant to make a file more private than a new one is. The filter installed last wins.
    answer_with(0, with_bits(CHMOD_CALLS, mode_of_new_files())?)
}

/// Matches each call when its argument has all of `bits` set.
fn with_bits(calls: &[(c_long, u8)], bits: u64) -> Result<Rules> {
    let rule = |&(call, argument): &(c_long, u8)| {
        let condition = SeccompCondition::new(argument, SeccompCmpArgLen::Dword, SeccompCmpOp::MaskedEq(bits), bits)?;
        Ok((call, vec![SeccompRule::new(vec![condition])?]))
    };
    calls.iter().map(rule).collect()
}

fn mode_of_new_files() -> u64 {
    // The mask can only be read by setting it.
    let mask = umask(Mode::empty());
    umask(mask);
    0o666 & !u64::from(mask.bits())
}

fn answer_with(errno: i32, rules: Rules) -> Result<()> {
    #[allow(clippy::useless_conversion, reason = "c_long is narrower on 32-bit systems")]
    let in_both_forms =
        |(call, cases): (c_long, Vec<_>)| [(call.into(), cases.clone()), ((call | X32_BIT).into(), cases)];
    let rules: BTreeMap<i64, _> = rules.into_iter().flat_map(in_both_forms).collect();
    let answer = SeccompAction::Errno(errno.try_into()?);
    let filter = SeccompFilter::new(rules, SeccompAction::Allow, answer, std::env::consts::ARCH.try_into()?)?;
    Ok(seccompiler::apply_filter(&BpfProgram::try_from(filter)?)?)
}
