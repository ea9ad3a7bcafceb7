//! Which witnesses a reader trusts, and how many must agree: the C2SP tlog-policy file.

use std::str::FromStr;

use crate::{KeyError, VerifierKey};

const MAX_LINES: usize = 1000;

/// The witnesses that a reader trusts, and the quorum that they must reach.
#[derive(Clone, Debug)]
pub struct Policy {
    logs: Vec<VerifierKey>,
    /// A group's members all come before it.
    defined: Vec<(String, Member)>,
    quorum: usize,
}

#[derive(Clone, Debug)]
enum Member {
    Witness(Box<VerifierKey>),
    /// A witness whose key is of an algorithm that this release does not have. It never counts.
    Unsupported,
    Group {
        needed: usize,
        members: Vec<usize>,
    },
}

/// Why a text is no policy.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[expect(missing_docs, reason = "each message says what its variant means")]
pub enum PolicyError {
    #[error("a policy has at most {MAX_LINES} lines")]
    TooLong,
    #[error("a policy has exactly one quorum line")]
    NotOneQuorum,
    #[error("line {number}: {cause}")]
    Line { number: usize, cause: PolicyLineError },
}

/// What is wrong with one line of a policy.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[expect(missing_docs, reason = "each message says what its variant means")]
pub enum PolicyLineError {
    #[error(transparent)]
    Key(#[from] KeyError),
    #[error("that is a log's key, not a witness's")]
    LogsKey,
    #[error("that key would count twice")]
    RepeatedKey,
    #[error("a line is log KEY, witness NAME KEY, group NAME any|all|N MEMBER... or quorum NAME")]
    UnknownForm,
    #[error("{0:.80} cannot be a member: it is none, or would count twice")]
    BadMember(String),
    #[error("a group needs from one to all of its members")]
    BadThreshold,
    #[error("the name {0:.80} is taken")]
    NameTaken(String),
    #[error("no earlier line defines {0:.80}")]
    UnknownName(String),
}

impl Policy {
    /// A log must have one of these keys, if there are any.
    pub(crate) fn logs(&self) -> &[VerifierKey] {
        &self.logs
    }

    pub(crate) fn witnesses(&self) -> impl Iterator<Item = &VerifierKey> {
        self.defined.iter().filter_map(|(_, one)| if let Member::Witness(key) = one { Some(&**key) } else { None })
    }

    /// The names of the witnesses that are passed over.
    pub(crate) fn unsupported(&self) -> Vec<String> {
        let unsupported = self.defined.iter().filter(|(_, one)| matches!(one, Member::Unsupported));
        unsupported.map(|(name, _)| name.clone()).collect()
    }

    /// Whether the witnesses for which `has_cosigned` holds make a quorum.
    pub fn is_met_by(&self, has_cosigned: impl Fn(&VerifierKey) -> bool) -> bool {
        let mut agrees: Vec<bool> = Vec::new();
        for (_, one) in &self.defined {
            agrees.push(match one {
                Member::Witness(key) => has_cosigned(key),
                Member::Unsupported => false,
                Member::Group { needed, members } => {
                    members.iter().filter(|&&member| agrees[member]).count() >= *needed
                }
            });
        }
        agrees[self.quorum]
    }

    /// Returns the quorum, if the line sets it.
    fn read(&mut self, words: &[&str]) -> Result<Option<usize>, PolicyLineError> {
        let key = |text: &str| text.parse::<VerifierKey>();
        match *words {
            ["log", text] | ["log", text, _] => self.logs.push(key(text)?),
            ["witness", name, text] | ["witness", name, text, _]
                if text.parse::<VerifierKey>() == Err(KeyError::UnknownAlgorithm) =>
            {
                self.add(name, Member::Unsupported)?;
            }
            ["witness", name, text] | ["witness", name, text, _] => {
                let key = key(text)?;
                if !key.is_cosigner() {
                    return Err(PolicyLineError::LogsKey);
                }
                if self.witnesses().any(|known| known.ed25519() == key.ed25519()) {
                    return Err(PolicyLineError::RepeatedKey);
                }
                self.add(name, Member::Witness(key.into()))?;
            }
            ["group", name, needed, ref members @ ..] => self.add(name, self.group(needed, members)?)?,
            ["quorum", name] => return self.find(name).map(Some),
            _ => {
                return Err(PolicyLineError::UnknownForm);
            }
        }
        Ok(None)
    }

    fn group(&self, needed: &str, names: &[&str]) -> Result<Member, PolicyLineError> {
        let mut members: Vec<usize> = Vec::new();
        for name in names {
            let member = self.find(name)?;
            let holds_it =
                |(_, one): &(String, Member)| matches!(one, Member::Group { members, .. } if members.contains(&member));
            if member == 0 || members.contains(&member) || self.defined.iter().any(holds_it) {
                return Err(PolicyLineError::BadMember(name.to_string()));
            }
            members.push(member);
        }
        let needed = match needed {
            "any" => Some(1),
            "all" => Some(members.len()),
            number => number.parse().ok(),
        };
        let needed = needed.filter(|needed| (1..=members.len()).contains(needed));
        Ok(Member::Group { needed: needed.ok_or(PolicyLineError::BadThreshold)?, members })
    }

    fn add(&mut self, name: &str, one: Member) -> Result<(), PolicyLineError> {
        if self.find(name).is_ok() {
            return Err(PolicyLineError::NameTaken(name.into()));
        }
        self.defined.push((name.into(), one));
        Ok(())
    }

    fn find(&self, name: &str) -> Result<usize, PolicyLineError> {
        let found = self.defined.iter().position(|(known, _)| known == name);
        found.ok_or_else(|| PolicyLineError::UnknownName(name.into()))
    }
}

impl FromStr for Policy {
    type Err = PolicyError;

    fn from_str(text: &str) -> Result<Self, PolicyError> {
        if text.lines().count() > MAX_LINES {
            return Err(PolicyError::TooLong);
        }
        let nobody = ("none".into(), Member::Group { needed: 0, members: Vec::new() });
        let mut policy = Self { logs: Vec::new(), defined: vec![nobody], quorum: 0 };
        let mut quorums = Vec::new();
        for (line, number) in text.trim_start_matches('\u{feff}').lines().zip(1..) {
            let words: Vec<&str> = line.split_whitespace().take_while(|word| !word.starts_with('#')).collect();
            if !words.is_empty() {
                quorums.extend(policy.read(&words).map_err(|cause| PolicyError::Line { number, cause })?);
            }
        }
        match quorums[..] {
            [quorum] => Ok(Self { quorum, ..policy }),
            _ => Err(PolicyError::NotOneQuorum),
        }
    }
}
