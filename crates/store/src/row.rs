//! A row of either engine, and the types that its columns are read as.

use std::convert::identity;

use rusqlite::types::FromSql;
use sqlx::{ColumnIndex, Decode, Postgres, Row as _, Type, postgres::PgRow};
use whosent_evidence::{Hash, Timestamp};

use crate::{AccountId, Error, engine::sqlite::SqliteRow};

pub(crate) enum Row {
    Sqlite(SqliteRow),
    Postgres(PgRow),
}

/// The schema has only integers, text and bytes, and every other type is read from one of those.
pub(crate) trait FromColumn: Sized {
    type Stored: FromSql + for<'r> Decode<'r, Postgres> + Type<Postgres>;

    fn from_stored(stored: Self::Stored) -> Self;
}

/// A column's name or its place.
pub(crate) trait Column: ColumnIndex<PgRow> {
    fn place_in(self, row: &SqliteRow) -> Result<usize, Error>;
}

impl Column for usize {
    fn place_in(self, _: &SqliteRow) -> Result<usize, Error> {
        Ok(self)
    }
}

impl Column for &str {
    fn place_in(self, row: &SqliteRow) -> Result<usize, Error> {
        row.place_of(self)
    }
}

impl Row {
    pub fn get<T: FromColumn>(&self, column: impl Column) -> Result<T, Error> {
        Ok(T::from_stored(match self {
            Self::Sqlite(row) => row.get(column.place_in(row)?)?,
            Self::Postgres(row) => row.try_get(column)?,
        }))
    }

    /// `None` also for bytes of another length.
    pub fn hash(&self, column: &str) -> Result<Option<Hash>, Error> {
        Ok(self.get::<Option<Vec<u8>>>(column)?.as_deref().and_then(Hash::from_slice))
    }
}

impl<T: FromColumn> FromColumn for Option<T> {
    type Stored = Option<T::Stored>;

    fn from_stored(stored: Self::Stored) -> Self {
        stored.map(T::from_stored)
    }
}

macro_rules! columns {
    ($($stored:ty => $read:ty, $convert:expr;)*) => {$(
        impl FromColumn for $read {
            type Stored = $stored;

            fn from_stored(stored: $stored) -> Self {
                ($convert)(stored)
            }
        }
    )*};
}

columns! {
    i64 => i64, identity;
    i64 => u64, i64::cast_unsigned;
    i64 => bool, |number| number == 1;
    i64 => Timestamp, Timestamp::from_micros;
    i64 => AccountId, AccountId;
    String => String, identity;
    Vec<u8> => Vec<u8>, identity;
}
