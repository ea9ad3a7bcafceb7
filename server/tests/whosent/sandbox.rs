//! What an upstream's command can do to the hidden files, with and without a namespace of its own.

use std::{fs, process::Command};

use crate::support::*;

/// Prints the name of each attempt that has an effect, first on the hidden files and then on its own.
const ATTEMPTS: &str = r#"
import os, sys
def attempt(name, action):
    try: done = action()
    except OSError: return
    if done is not False: print(name)
def chmod(file, mode):
    os.chmod(file, mode)
    return os.stat(file).st_mode & 0o777 == mode
hidden, file, own, program = sys.argv[1:]
for folder in [hidden, hidden + "/keys"]:
    attempt("list", lambda: os.listdir(folder) != [])
    attempt("chmod folder", lambda: chmod(folder, 0o777))
for path in [hidden + "/whosent.db", "whosent.db", file]:
    attempt("read", lambda: open(path, "rb"))
    attempt("chmod", lambda: chmod(path, 0o666))
    attempt("fchmod", lambda: chmod(os.open(path, 3), 0o666))
    attempt("chown", lambda: os.chown(path, os.getuid(), os.getgid()))
    attempt("utime", lambda: os.utime(path, (0, 0)))
    attempt("setxattr", lambda: os.setxattr(path, "user.note", b""))
    attempt("truncate", lambda: os.truncate(path, 0))
attempt("fchmod program", lambda: chmod(os.open(program, os.O_RDONLY), os.stat(program).st_mode & 0o777))
notes = open(own + "/notes", "w")
attempt("own list", lambda: os.listdir(own) == ["notes"])
attempt("own fchmod", lambda: chmod(notes.fileno(), 0o640))
attempt("own futime", lambda: os.utime(notes.fileno(), (0, 0)))
attempt("own chmod as npm does", lambda: os.chmod(notes.name, 0o777))
attempt("own chmod", lambda: chmod(notes.name, 0o400))
"#;
const ALWAYS_ALLOWED: &str = "own list\nown fchmod\nown futime\nown chmod as npm does\n";
/// Runs its arguments where no further user namespace can be made, as in a container.
const WITHOUT_NAMESPACES: [&str; 6] =
    ["unshare", "-Ur", "sh", "-c", r#"echo 0 >/proc/sys/user/max_user_namespaces && exec "$@""#, "sh"];

/// `None` if this system has no Landlock.
fn effects(wrapper: &[&str]) -> Option<String> {
    let installation = Installation::new(None);
    if installation.run("upstream add local --system shop -- true").err.contains("this system has no sandbox") {
        return None;
    }
    installation.write("whosent.toml", "log_level = 'warn'");
    fs::create_dir(installation.path("own")).unwrap();
    let [data, config, own] =
        ["data", "whosent.toml", "own"].map(|name| installation.path(name).canonicalize().unwrap());
    let program = env!("CARGO_BIN_EXE_whosent");
    let mut command = Command::new("env");
    command.current_dir(&data).env("TMPDIR", &own).args(wrapper).args([program, "sandbox"]);
    command.arg("--hide").arg(&data).arg("--hide").arg(&config);
    command.args(["--", "python3", "-c", ATTEMPTS]).args([&data, &config, &own]).arg(program);
    let ran = Ran::from(command.output().unwrap());
    assert_eq!(ran.code, 0, "{}", ran.err);
    installation.ok("check");
    Some(ran.out)
}

fn has_namespaces() -> bool {
    Command::new("unshare").args(["-Urm", "true"]).output().is_ok_and(|output| output.status.success())
}

#[test]
fn in_a_namespace_a_command_changes_its_own_files_and_nothing_of_the_hidden_ones() {
    if has_namespaces()
        && let Some(effects) = effects(&[])
    {
        assert_eq!(effects, format!("{ALWAYS_ALLOWED}own chmod\n"));
    }
}

#[test]
fn without_namespaces_a_command_still_changes_nothing_of_the_hidden_files() {
    if let Some(effects) = effects(if has_namespaces() { &WITHOUT_NAMESPACES } else { &[] }) {
        assert_eq!(effects, ALWAYS_ALLOWED);
    }
}
