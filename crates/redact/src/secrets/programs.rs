//! The programs that take a secret under a short flag or by position. Long flags such as `--password` need no entry,
//! since they are labels.

/// Where a program's secret stands among its arguments. Flags are separated by white space.
#[derive(Clone, Copy)]
pub(super) enum Place {
    /// After one of these flags, or joined to it.
    Flag(&'static str),
    /// Only joined to the flag, as in `-phunter2`. A word after the flag is something else.
    Joined(&'static str),
    /// In such a flag's argument after the first of these signs, as in `-u ada:hunter2`.
    FlagAfter(&'static str, char),
    /// In any argument, after this prefix.
    Prefix(&'static str),
    /// After an argument that has this prefix.
    AfterPrefix(&'static str),
    /// So many arguments after this word, or after the program if the word is empty. Flags do not count.
    Position(&'static str, usize),
}

pub(super) struct Program {
    /// Separated by white space.
    pub names: &'static str,
    /// The command needs one of these words, if any are given, because the flag means something else without.
    pub needs: &'static str,
    pub places: &'static [Place],
}

use Place::{AfterPrefix, Flag, FlagAfter, Joined, Position, Prefix};

const fn program(names: &'static str, needs: &'static str, places: &'static [Place]) -> Program {
    Program { names, needs, places }
}

pub(super) const ALL: [Program; 52] = [
    // Databases and queues.
    program("mysql mysqldump mysqladmin mysqlimport mysqlcheck mysqlsh mariadb mariadb-dump", "", &[Joined("-p")]),
    program("mysqladmin", "", &[Position("password", 1)]),
    program("mongo mongosh mongodump mongorestore mongoexport mongoimport cqlsh cypher-shell", "", &[Flag("-p")]),
    program("redis-cli valkey-cli keydb-cli", "", &[Flag("-a"), Position("AUTH", 1), Position("auth", 1)]),
    program("sqlcmd bcp osql isql tsql mosquitto_pub mosquitto_sub ipmitool", "", &[Flag("-P")]),
    program("rabbitmqctl", "", &[Position("add_user", 2), Position("change_password", 2)]),
    program("influx codecov doctl vercel flyctl", "", &[Flag("-t")]),
    program("etcdctl", "", &[FlagAfter("--user", ':')]),
    program("db2", "connect CONNECT", &[Position("using", 1), Position("USING", 1)]),
    program("mosquitto_passwd", "-b", &[Position("", 3)]),
    program("mc", "alias", &[Position("set", 4)]),
    // Signing in.
    program("docker podman nerdctl buildah skopeo helm oras crane az oc cf argocd", "login", &[Flag("-p")]),
    program("sshpass twine useradd usermod evil-winrm rdesktop", "", &[Flag("-p")]),
    program("plink pscp psftp putty", "", &[Flag("-pw")]),
    program("xfreerdp", "", &[Prefix("/p:")]),
    program("cmdkey", "", &[Prefix("/pass:")]),
    program("ldapsearch ldapadd ldapmodify ldapdelete ldapwhoami ldappasswd", "", &[Flag("-w")]),
    program("ldappasswd slappasswd", "", &[Flag("-s")]),
    program("smbclient rpcclient smbget", "", &[FlagAfter("-U --user", '%')]),
    program("lftp", "", &[FlagAfter("-u", ',')]),
    program("snmpwalk snmpget snmpset snmpbulkwalk", "", &[Flag("-c -A -X")]),
    program("vault bao", "", &[Position("login", 1), Position("unseal", 1)]),
    program("ngrok", "", &[Position("add-authtoken", 1), Position("authtoken", 1)]),
    program("cargo snyk", "", &[Position("login", 1), Position("auth", 1)]),
    program("cloudflared", "service", &[Position("install", 1)]),
    program("nuget", "push", &[Flag("-k")]),
    program("psexec PsExec", "", &[Flag("-p")]),
    program("schtasks", "", &[Flag("/rp /RP")]),
    program("net", "use", &[AfterPrefix("/user:"), AfterPrefix("/USER:")]),
    program("az", "sql postgres mysql", &[Flag("-p")]),
    program("net", "/add /ADD /domain", &[Position("user", 2)]),
    program("htpasswd", "-b -bc -cb -bB -Bb -bcB -Bbc -cbB", &[Position("", 3)]),
    program("htpasswd", "-nb -bn -nbB -Bbn -nBb -bnB", &[Position("", 2)]),
    program("wpa_passphrase", "", &[Position("", 2)]),
    // HTTP.
    program("curl", "", &[FlagAfter("-u -U --user --proxy-user -E --cert", ':'), FlagAfter("-b --cookie", '=')]),
    program("http https xh", "", &[FlagAfter("-a --auth", ':')]),
    // Keys and archives.
    program("openssl", "", &[Prefix("pass:"), Flag("-k -K"), Position("passwd", 1)]),
    program("ssh-keygen", "", &[Flag("-N -P")]),
    program("zip unzip", "", &[Flag("-P")]),
    program("7z 7za 7zz rar unrar", "", &[Joined("-p")]),
    program("signtool", "sign", &[Flag("/p")]),
    program("ConvertTo-SecureString", "", &[Position("", 1)]),
    // Stores of secrets.
    program("gh glab", "secret", &[Flag("-b --body")]),
    program("kubectl oc", "secret", &[FlagAfter("--from-literal", '=')]),
    program("az", "secret", &[Flag("--value")]),
    program("aws", "SecureString --type=SecureString", &[Flag("--value")]),
    program("security", "add-generic-password add-internet-password", &[Flag("-w")]),
    program("security", "unlock-keychain create-keychain import", &[Flag("-p -P")]),
    program("aws", "secretsmanager", &[Flag("--secret-binary")]),
    program("user-secrets", "", &[Position("set", 2)]),
    program("doppler", "secrets", &[Position("set", 2)]),
    program("pulumi", "--secret", &[Position("set", 2)]),
];
