//! Which witnesses a reader trusts, and how many must agree: the C2SP tlog-policy file.

use std::str::FromStr;

use crate::{KeyError, VerifierKey};

const MAX_LINES: usize = 1000;

#[derive(Clone, Debug)]
pub struct Policy {
    logs: Vec<VerifierKey>,
    /// A group's members all come before it.
    voices: Vec<(String, Voice)>,
    quorum: usize,
}

#[derive(Clone, Debug)]
enum Voice {
    Witness(Box<VerifierKey>),
    /// A witness whose key is of an algorithm that this release does not have. It never counts.
    Unsupported,
    Group {
        needed: usize,
        members: Vec<usize>,
    },
}

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("{0}")]
pub struct PolicyError(String);

impl Policy {
    /// A log must have one of these keys, if there are any.
    pub(crate) fn logs(&self) -> &[VerifierKey] {
        &self.logs
    }

    pub(crate) fn witnesses(&self) -> impl Iterator<Item = &VerifierKey> {
        self.voices.iter().filter_map(|(_, voice)| if let Voice::Witness(key) = voice { Some(&**key) } else { None })
    }

    /// The names of the witnesses that are passed over.
    pub(crate) fn unsupported(&self) -> Vec<&str> {
        let unsupported = self.voices.iter().filter(|(_, voice)| matches!(voice, Voice::Unsupported));
        unsupported.map(|(name, _)| name.as_str()).collect()
    }

    pub fn is_met_by(&self, has_cosigned: impl Fn(&VerifierKey) -> bool) -> bool {
        let mut agrees: Vec<bool> = Vec::new();
        for (_, voice) in &self.voices {
            agrees.push(match voice {
                Voice::Witness(key) => has_cosigned(key),
                Voice::Unsupported => false,
                Voice::Group { needed, members } => members.iter().filter(|&&member| agrees[member]).count() >= *needed,
            });
        }
        agrees[self.quorum]
    }

    /// Returns the quorum, if the line sets it.
    fn read(&mut self, words: &[&str]) -> Result<Option<usize>, String> {
        let key = |text: &str| text.parse::<VerifierKey>().map_err(|error| error.to_string());
        match *words {
            ["log", text] | ["log", text, _] => self.logs.push(key(text)?),
            ["witness", name, text] | ["witness", name, text, _]
                if text.parse::<VerifierKey>() == Err(KeyError::UnknownAlgorithm) =>
            {
                self.add(name, Voice::Unsupported)?;
            }
            ["witness", name, text] | ["witness", name, text, _] => {
                let key = key(text)?;
                if !key.is_cosigner() {
                    return Err("that is a log's key, not a witness's".into());
                }
                if self.witnesses().any(|known| known.ed25519() == key.ed25519()) {
                    return Err("that key would count twice".into());
                }
                self.add(name, Voice::Witness(key.into()))?;
            }
            ["group", name, needed, ref members @ ..] => self.add(name, self.group(needed, members)?)?,
            ["quorum", name] => return self.find(name).map(Some),
            _ => {
                return Err("a line is log KEY, witness NAME KEY, group NAME any|all|N MEMBER... or quorum NAME".into());
            }
        }
        Ok(None)
    }

    fn group(&self, needed: &str, names: &[&str]) -> Result<Voice, String> {
        let mut members: Vec<usize> = Vec::new();
        for name in names {
            let member = self.find(name)?;
            let holds_it = |(_, voice): &(String, Voice)| matches!(voice, Voice::Group { members, .. } if members.contains(&member));
            if member == 0 || members.contains(&member) || self.voices.iter().any(holds_it) {
                return Err(format!("{name:.80} cannot be a member: it is none, or would count twice"));
            }
            members.push(member);
        }
        let needed = match needed {
            "any" => Some(1),
            "all" => Some(members.len()),
            number => number.parse().ok(),
        };
        let needed = needed.filter(|needed| (1..=members.len()).contains(needed));
        Ok(Voice::Group { needed: needed.ok_or("a group needs from one to all of its members")?, members })
    }

    fn add(&mut self, name: &str, voice: Voice) -> Result<(), String> {
        if self.find(name).is_ok() {
            return Err(format!("the name {name:.80} is taken"));
        }
        self.voices.push((name.into(), voice));
        Ok(())
    }

    fn find(&self, name: &str) -> Result<usize, String> {
        let found = self.voices.iter().position(|(known, _)| known == name);
        found.ok_or_else(|| format!("no earlier line defines {name:.80}"))
    }
}

impl FromStr for Policy {
    type Err = PolicyError;

    fn from_str(text: &str) -> Result<Self, PolicyError> {
        if text.lines().count() > MAX_LINES {
            return Err(PolicyError(format!("a policy has at most {MAX_LINES} lines")));
        }
        let nobody = ("none".into(), Voice::Group { needed: 0, members: Vec::new() });
        let (mut policy, mut quorums) = (Self { logs: Vec::new(), voices: vec![nobody], quorum: 0 }, Vec::new());
        for (line, number) in text.trim_start_matches('\u{feff}').lines().zip(1..) {
            let words: Vec<&str> = line.split_whitespace().take_while(|word| !word.starts_with('#')).collect();
            if !words.is_empty() {
                quorums
                    .extend(policy.read(&words).map_err(|problem| PolicyError(format!("line {number}: {problem}")))?);
            }
        }
        match quorums[..] {
            [quorum] => Ok(Self { quorum, ..policy }),
            _ => Err(PolicyError("a policy has exactly one quorum line".into())),
        }
    }
}
