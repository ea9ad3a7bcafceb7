//! A pack's files, also after a desktop has unpacked it and zipped the folder again.

use std::{
    collections::BTreeMap,
    io::{self, Read, Seek},
};

use sha2::{Digest, Sha256};
use whosent_evidence::Hash;
use zip::ZipArchive;

use super::MANIFEST;

const MAX_FILES: usize = 100;
/// For those that are read into memory.
const MAX_SMALL_FILE_BYTES: u64 = 64 << 20;

pub(super) struct Archive<R> {
    zip: ZipArchive<R>,
    /// By the name within the manifest's folder.
    places: BTreeMap<String, usize>,
}

struct Hashing<R> {
    reader: R,
    digest: Sha256,
}

impl<R: Read + Seek> Archive<R> {
    pub fn open(reader: R) -> Result<Self, String> {
        let mut zip = ZipArchive::new(reader)
            .map_err(|error| format!("it is not a whole ZIP file, and may have been cut short: {error}"))?;
        if zip.len() > MAX_FILES {
            return Err(format!("a pack has at most {MAX_FILES} files"));
        }
        // Otherwise another program could unpack other files than those that are checked here.
        zip.validate_header_consistency().map_err(|error| format!("its ZIP can be read in two ways: {error}"))?;
        let names: Vec<String> = zip
            .file_names()
            .map(|name| name.map(Into::into))
            .collect::<Result<_, _>>()
            .map_err(|error| error.to_string())?;
        let folder = names
            .iter()
            .filter_map(|name| name.strip_suffix(MANIFEST))
            .find(|folder| folder.is_empty() || folder.ends_with('/'));
        let folder = folder.ok_or_else(|| format!("it has no {MANIFEST}"))?;
        if let Some(name) = names.iter().find(|name| {
            name.starts_with('/') || name.contains(['\\', ':']) || name.split('/').any(|piece| piece == "..")
        }) {
            return Err(format!("{name:.80} could be unpacked over another file"));
        }
        let files = names.iter().enumerate().filter(|(_, name)| !is_litter(name));
        let places = files
            .map(|(place, name)| (name.strip_prefix(folder).map_or_else(|| format!("../{name}"), Into::into), place));
        Ok(Self { places: places.collect(), zip })
    }

    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.places.keys()
    }

    pub fn small_file(&mut self, name: &str) -> Result<Vec<u8>, String> {
        let mut bytes = Vec::new();
        self.hash_while(name, |file| match file.take(MAX_SMALL_FILE_BYTES + 1).read_to_end(&mut bytes)? as u64 {
            ..=MAX_SMALL_FILE_BYTES => Ok(()),
            _ => Err(io::Error::other("it is larger than 64 MiB")),
        })?;
        Ok(bytes)
    }

    /// Hashes the whole file, however much of it `read` takes.
    pub fn hash_while(
        &mut self,
        name: &str,
        read: impl FnOnce(&mut dyn Read) -> io::Result<()>,
    ) -> Result<Hash, String> {
        let unreadable = |error: io::Error| format!("{name:.80} cannot be read: {error}");
        let place = *self.places.get(name).ok_or_else(|| format!("{name:.80} is missing"))?;
        let mut file = Hashing {
            reader: self.zip.by_index(place).map_err(|error| unreadable(error.into()))?,
            digest: Sha256::new(),
        };
        read(&mut file).and_then(|()| io::copy(&mut file, &mut io::sink())).map_err(unreadable)?;
        Ok(Hash(file.digest.finalize().into()))
    }
}

/// A folder, or what macOS adds to one.
fn is_litter(name: &str) -> bool {
    let last = name.rsplit('/').next().unwrap_or_default();
    last.is_empty() || last == ".DS_Store" || (name.starts_with("__MACOSX/") && last.starts_with("._"))
}

impl<R: Read> Read for Hashing<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.reader.read(buffer)?;
        self.digest.update(&buffer[..length]);
        Ok(length)
    }
}
