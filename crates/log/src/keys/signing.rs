//! The keys that sign the logs. Each rotation adds one, and of a retired one only the public half stays.

use std::{
    fs,
    io::ErrorKind,
    path::{Path, PathBuf},
    sync::PoisonError,
};

use ed25519_dalek::{SigningKey, VerifyingKey};
use serde::{Deserialize, Serialize};
use whosent_analysis::pack::NextKey;
use whosent_evidence::Hash;

use super::{KeyFolder, Keys, folder::write_durably, sync_folder};
use crate::Error;

/// Either half of a key that signs logs.
pub(crate) trait LogKey {
    fn public(&self) -> VerifyingKey;
}

#[derive(Clone)]
pub(super) enum Generation {
    Kept(SigningKey),
    Destroyed(Retired),
}

/// What is left of a key whose secret was destroyed.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Retired {
    #[serde(with = "public_key")]
    key: VerifyingKey,
    /// The key's last signature, with which later keys can sign the packs of a log that was closed under it.
    next: NextKey,
    /// What the database knows the keys by, which was computed from the first secret.
    pub fingerprint: Hash,
    /// Shows that the other keys in the folder are those that it was retired with.
    check: Hash,
}

impl Keys {
    /// The newest key that `fits`, destroyed or not. Only if none does is the folder read again.
    pub fn public_key(&self, fits: impl Fn(&VerifyingKey) -> bool) -> Result<Option<VerifyingKey>, Error> {
        let find = |all: &[Generation]| all.iter().map(LogKey::public).rfind(|key| fits(key));
        let known = find(&self.signing.read().unwrap_or_else(PoisonError::into_inner));
        Ok(if known.is_some() { known } else { find(&self.generations()?) })
    }

    /// All that there have been, oldest first.
    pub fn public_keys(&self) -> Result<Vec<VerifyingKey>, Error> {
        Ok(self.generations()?.iter().map(LogKey::public).collect())
    }

    pub fn secret_of(&self, public: &VerifyingKey) -> Option<SigningKey> {
        let all = self.signing.read().unwrap_or_else(PoisonError::into_inner);
        all.iter().find(|generation| generation.public() == *public)?.secret().cloned()
    }

    /// All whose secrets the folder holds now, oldest first.
    pub fn signing_keys(&self) -> Result<Vec<SigningKey>, Error> {
        Ok(self.generations()?.iter().filter_map(Generation::secret).cloned().collect())
    }

    pub fn destroyed_keys(&self) -> Result<Vec<VerifyingKey>, Error> {
        Ok(self.generations()?.iter().filter(|generation| generation.secret().is_none()).map(LogKey::public).collect())
    }

    /// The key that signs in the place of that one, with the signatures that lead to it.
    pub fn signer_for(&self, public: &VerifyingKey) -> Result<(SigningKey, Vec<NextKey>), Error> {
        let mut chain = Vec::new();
        for generation in self.generations()?.into_iter().skip_while(|generation| generation.public() != *public) {
            match generation {
                Generation::Kept(secret) => return Ok((secret, chain)),
                Generation::Destroyed(retired) => chain.push(retired.next),
            }
        }
        Err(Error::Setup("the newest signing key is not in the key folder; is the file of a rotation missing?".into()))
    }

    /// Also returns its file.
    pub fn add_signing_key(&self) -> Result<(SigningKey, PathBuf), Error> {
        let name = secret_file(self.generations()?.len());
        let key = self.folder.read_or_create(&name)?;
        self.generations()?;
        Ok((SigningKey::from_bytes(&key), self.folder.path.join(name)))
    }

    /// All but the newest, as far as their secrets are still on disk. A key folder that was put back from a backup has
    /// those that were destroyed before.
    pub fn retired_on_disk(&self) -> Result<Vec<VerifyingKey>, Error> {
        let mut retired = self.public_keys()?;
        retired.pop();
        let on_disk =
            retired.into_iter().enumerate().filter(|&(at, _)| self.folder.path.join(secret_file(at)).exists());
        Ok(on_disk.map(|(_, key)| key).collect())
    }

    /// Returns the file that it deleted. The newest key is never destroyed.
    pub fn destroy(&self, public: &VerifyingKey) -> Result<Option<PathBuf>, Error> {
        let all = self.generations()?;
        let mut pairs = all.array_windows().enumerate();
        let Some((at, [old, next])) = pairs.find(|(_, [old, _])| old.public() == *public) else { return Ok(None) };
        if let Some(secret) = old.secret() {
            let retired = Retired {
                key: *public,
                next: NextKey::signed(&next.public(), secret),
                fingerprint: self.fingerprint,
                check: check(public, self.fingerprint, self.lasting),
            };
            let path = self.folder.path.join(retired_file(at));
            let text = serde_json::to_string_pretty(&retired).map_err(Error::internal)?;
            // Another process may be doing the same.
            match write_durably(&self.folder.path, &path, &(text + "\n")) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
                written => written.map_err(Error::file(path))?,
            }
        }
        let path = self.folder.path.join(secret_file(at));
        match fs::remove_file(&path).and_then(|()| sync_folder(&self.folder.path)) {
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            removed => removed.map_err(Error::file(&path))?,
        }
        self.generations()?;
        Ok(Some(path))
    }

    /// Takes in what other processes have added or destroyed.
    fn generations(&self) -> Result<Vec<Generation>, Error> {
        let mut all = self.signing.write().unwrap_or_else(PoisonError::into_inner);
        while let Some(generation) = Generation::read(&self.folder, all.len(), self.lasting)? {
            all.push(generation);
        }
        for (at, generation) in all.iter_mut().enumerate().filter(|(_, generation)| generation.secret().is_some()) {
            if let Some(retired) = Retired::read(&self.folder.path, at)? {
                *generation = Generation::Destroyed(retired.checked(self.lasting)?);
            }
        }
        Ok(all.clone())
    }
}

impl Generation {
    /// `at` counts from 0.
    pub fn read(folder: &KeyFolder, at: usize, lasting: Hash) -> Result<Option<Self>, Error> {
        // The secret is read first, since it is deleted only after the other file is written.
        let name = secret_file(at);
        let secret = folder.path.join(&name).exists().then(|| folder.read(&name));
        match Retired::read(&folder.path, at)? {
            Some(retired) => Ok(Some(Self::Destroyed(retired.checked(lasting)?))),
            None => Ok(secret.transpose()?.map(|secret| Self::Kept(SigningKey::from_bytes(&secret)))),
        }
    }

    fn secret(&self) -> Option<&SigningKey> {
        match self {
            Self::Kept(secret) => Some(secret),
            Self::Destroyed(_) => None,
        }
    }
}

impl Retired {
    pub fn read(folder: &Path, at: usize) -> Result<Option<Self>, Error> {
        let path = folder.join(retired_file(at));
        match fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            bytes => serde_json::from_slice(&bytes.map_err(Error::file(&path))?)
                .map_err(|error| Error::Setup(format!("{} does not hold a retired key: {error}", path.display()))),
        }
    }

    fn checked(self, lasting: Hash) -> Result<Self, Error> {
        let problem = "the files in the key folder do not belong together; restore all of them from one backup";
        let belongs = self.check == check(&self.key, self.fingerprint, lasting);
        belongs.then_some(self).ok_or_else(|| Error::Setup(problem.into()))
    }
}

impl LogKey for VerifyingKey {
    fn public(&self) -> VerifyingKey {
        *self
    }
}

impl LogKey for SigningKey {
    fn public(&self) -> VerifyingKey {
        self.verifying_key()
    }
}

impl LogKey for Generation {
    fn public(&self) -> VerifyingKey {
        match self {
            Self::Kept(secret) => secret.verifying_key(),
            Self::Destroyed(retired) => retired.key,
        }
    }
}

pub(crate) fn secret_file(at: usize) -> String {
    format!("{}.key", stem(at))
}

fn retired_file(at: usize) -> String {
    format!("{}.retired", stem(at))
}

fn stem(at: usize) -> String {
    if at == 0 { "signing".into() } else { format!("signing-{}", at + 1) }
}

fn check(key: &VerifyingKey, fingerprint: Hash, lasting: Hash) -> Hash {
    Hash::of(&[b"whosent-retired-key/v1\n", key.as_bytes(), &fingerprint.0, &lasting.0])
}

/// As 64 hex digits.
mod public_key {
    use ed25519_dalek::VerifyingKey;
    use serde::{Deserialize, Deserializer, Serializer, de::Error};

    pub fn serialize<S: Serializer>(key: &VerifyingKey, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&hex::encode(key.as_bytes()))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<VerifyingKey, D::Error> {
        let bytes = hex::decode(String::deserialize(deserializer)?).map_err(D::Error::custom)?;
        VerifyingKey::try_from(&bytes[..]).map_err(D::Error::custom)
    }
}
