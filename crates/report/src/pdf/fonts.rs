//! The fonts of one document: the two inside the binary, and installed ones for the characters that those lack.

use std::{collections::HashMap, sync::LazyLock};

use damascene_fonts_inter::INTER_VARIABLE;
use damascene_fonts_jetbrains_mono::JETBRAINS_MONO_VARIABLE;
use fontdb::{Database, ID};
use typst::{
    foundations::Bytes,
    text::{Font, FontFlags, FontInfo, FontStretch, FontStyle, FontWeight},
};

static EMBEDDED: LazyLock<Vec<Font>> = LazyLock::new(|| {
    [INTER_VARIABLE, JETBRAINS_MONO_VARIABLE].into_iter().filter_map(|data| Font::new(Bytes::new(data), 0)).collect()
});

/// Reading every installed font is slow, so it waits for the first character that needs one.
static INSTALLED: LazyLock<Installed> = LazyLock::new(Installed::scan);

pub(super) struct Fonts {
    loaded: Vec<Font>,
    drawable: HashMap<char, bool>,
}

struct Installed {
    database: Database,
    /// Those that look most like the body text come first.
    faces: Vec<(ID, FontInfo)>,
}

impl Fonts {
    pub fn embedded() -> Self {
        Self { loaded: EMBEDDED.clone(), drawable: HashMap::new() }
    }

    /// Whether any font has the character. If only an installed one does, that is loaded.
    pub fn provide(&mut self, character: char) -> bool {
        *self.drawable.entry(character).or_insert_with(|| {
            self.loaded.iter().any(|font| font.info().coverage.contains(character.into()))
                || INSTALLED.load_for(character).map(|font| self.loaded.push(font)).is_some()
        })
    }

    /// How many different characters were asked for that no font has.
    pub fn lacking(&self) -> usize {
        self.drawable.values().filter(|&&is_drawable| !is_drawable).count()
    }

    pub fn into_loaded(self) -> Vec<Font> {
        self.loaded
    }
}

impl Installed {
    fn scan() -> Self {
        let mut database = Database::new();
        database.load_system_fonts();
        let mut faces: Vec<_> = database
            .faces()
            .filter_map(|face| Some((face.id, database.with_face_data(face.id, FontInfo::new)??)))
            // This one claims every character, and draws a box for each.
            .filter(|(_, info)| !info.is_last_resort())
            .collect();
        faces.sort_by_cached_key(|(_, info)| {
            (
                info.variant.style != FontStyle::Normal,
                info.variant.weight.distance(FontWeight::REGULAR),
                info.variant.stretch != FontStretch::NORMAL,
                info.flags.intersects(FontFlags::SERIF | FontFlags::MONOSPACE),
                info.family.clone(),
            )
        });
        Self { database, faces }
    }

    fn load_for(&self, character: char) -> Option<Font> {
        let load = |data: &[u8], index| Font::new(Bytes::new(data.to_vec()), index);
        let mut covering = self.faces.iter().filter(|(_, info)| info.coverage.contains(character.into()));
        covering.find_map(|&(id, _)| self.database.with_face_data(id, load)?)
    }
}
