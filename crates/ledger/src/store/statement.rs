//! SQL text and its values. Text can only be `'static`, so nothing that a user typed becomes SQL.

use std::fmt::Write;

use futures::TryStreamExt;
use sqlx::{
    AnyConnection, Arguments, AssertSqlSafe,
    any::{AnyArguments, AnyRow},
    query::Query,
};
use whosent_evidence::{Hash, Timestamp};

use super::Engine;
use crate::Error;

/// A statement with `?` for each value.
#[derive(Clone)]
pub(crate) struct Sql {
    text: String,
    values: Vec<Value>,
}

/// PostgreSQL wants to know the type of a NULL too.
#[derive(Clone)]
pub(crate) enum Value {
    Integer(Option<i64>),
    Text(Option<String>),
    Bytes(Option<Vec<u8>>),
}

macro_rules! sql {
    ($text:expr $(, $value:expr)* $(,)?) => {
        $crate::store::Sql::new($text, vec![$($value.into()),*])
    };
}
pub(crate) use sql;

impl Sql {
    pub fn new(text: &'static str, values: Vec<Value>) -> Self {
        Self { text: text.to_owned(), values }
    }

    pub fn then(mut self, more: Self) -> Self {
        self.text.push_str(&more.text);
        self.values.extend(more.values);
        self
    }

    pub fn join(pieces: impl IntoIterator<Item = Self>, separator: &'static str) -> Option<Self> {
        pieces.into_iter().reduce(|all, piece| all.then(sql!(separator)).then(piece))
    }

    /// `(?, ?, ?)`. With no values it is `(NULL)`, which nothing is `IN`.
    pub fn list(values: impl IntoIterator<Item = impl Into<Value>>) -> Self {
        let values: Vec<Value> = values.into_iter().map(Into::into).collect();
        let places = if values.is_empty() { "NULL".into() } else { vec!["?"; values.len()].join(", ") };
        Self { text: format!("({places})"), values }
    }

    /// Returns how many rows changed.
    pub async fn run(self, connection: &mut AnyConnection) -> Result<u64, Error> {
        Ok(self.query(Engine::of(connection))?.execute(connection).await?.rows_affected())
    }

    pub async fn rows(self, connection: &mut AnyConnection) -> Result<Vec<AnyRow>, Error> {
        Ok(self.query(Engine::of(connection))?.fetch_all(connection).await?)
    }

    /// For an answer that may be too long to hold.
    pub async fn each(
        self,
        connection: &mut AnyConnection,
        mut take: impl FnMut(AnyRow) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut rows = self.query(Engine::of(connection))?.fetch(connection);
        while let Some(row) = rows.try_next().await? {
            take(row)?;
        }
        Ok(())
    }

    pub async fn optional(self, connection: &mut AnyConnection) -> Result<Option<AnyRow>, Error> {
        Ok(self.rows(connection).await?.into_iter().next())
    }

    pub async fn one(self, connection: &mut AnyConnection) -> Result<AnyRow, Error> {
        self.optional(connection).await?.ok_or_else(|| sqlx::Error::RowNotFound.into())
    }

    fn query(self, engine: Engine) -> Result<Query<'static, sqlx::Any, AnyArguments>, Error> {
        let mut arguments = AnyArguments::default();
        for value in self.values {
            match value {
                Value::Integer(value) => arguments.add(value),
                Value::Text(value) => arguments.add(value),
                Value::Bytes(value) => arguments.add(value),
            }
            .map_err(sqlx::Error::Encode)?;
        }
        let text = if engine == Engine::Postgres { number_places(&self.text) } else { self.text };
        Ok(sqlx::query_with(AssertSqlSafe(text), arguments))
    }
}

fn number_places(text: &str) -> String {
    let mut numbered = String::new();
    for (number, piece) in text.split('?').enumerate() {
        let _ = if number == 0 { numbered.write_str(piece) } else { write!(numbered, "${number}{piece}") };
    }
    numbered
}

macro_rules! values {
    ($($from:ty => $variant:ident $convert:expr;)*) => {$(
        impl From<Option<$from>> for Value {
            fn from(value: Option<$from>) -> Self {
                Self::$variant(value.map($convert))
            }
        }

        impl From<$from> for Value {
            fn from(value: $from) -> Self {
                Some(value).into()
            }
        }
    )*};
}

values! {
    i64 => Integer std::convert::identity;
    u64 => Integer |number| number.try_into().unwrap_or(i64::MAX);
    Timestamp => Integer Timestamp::micros;
    // PostgreSQL's text cannot hold NUL. The signed bytes keep it.
    &str => Text |text| text.replace('\0', "\u{fffd}");
    String => Text |text| text.replace('\0', "\u{fffd}");
    Vec<u8> => Bytes std::convert::identity;
    Hash => Bytes |hash| hash.0.to_vec();
}
