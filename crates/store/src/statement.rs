//! SQL text and its values. Text can only be `'static`, so nothing that a user typed becomes SQL.

use futures::{StreamExt, TryStreamExt, stream::BoxStream};
use whosent_evidence::{Hash, Timestamp};

use crate::{
    AccountId, Connection, Error, Transaction,
    connection::Driver,
    engine::{postgres, sqlite},
    row::{FromColumn, Row},
};

/// A statement with `?` for each value.
#[derive(Clone)]
pub(crate) struct Sql {
    pub text: String,
    pub values: Vec<Value>,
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
        $crate::statement::Sql::new($text, vec![$($value.into()),*])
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

    pub fn and(self, condition: Self) -> Self {
        self.then(sql!(" AND ")).then(condition)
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

    /// A [list](Self::list) for `IN`, padded to a power of two so that a few prepared statements serve every length.
    pub fn set(values: impl IntoIterator<Item = impl Into<Value>>) -> Self {
        let mut values: Vec<Value> = values.into_iter().map(Into::into).collect();
        if let Some(last) = values.last().cloned() {
            values.resize(values.len().next_power_of_two(), last);
        }
        Self::list(values)
    }

    /// `(a OR b)`. With no conditions it is false.
    pub fn any(conditions: impl IntoIterator<Item = Self>) -> Self {
        sql!("(").then(Self::join(conditions, " OR ").unwrap_or(sql!("1 = 0"))).then(sql!(")"))
    }

    /// Returns how many rows changed.
    pub async fn run(self, transaction: &mut Transaction) -> Result<u64, Error> {
        match transaction.driver() {
            Driver::Sqlite(lease) => sqlite::statements::run(lease, self).await,
            Driver::Postgres(connection) => postgres::statements::run(connection, self).await,
        }
    }

    pub async fn execute(self, transaction: &mut Transaction) -> Result<(), Error> {
        self.run(transaction).await.map(drop)
    }

    /// Runs `self VALUES rows ending`, where only the rows have values. Returns how many rows changed.
    pub async fn insert(
        self,
        rows: Vec<Self>,
        ending: &'static str,
        transaction: &mut Transaction,
    ) -> Result<u64, Error> {
        let mut rest = rows;
        let mut changed = 0;
        while let Some(first) = rest.first() {
            let count = rest.iter().take_while(|row| row.text == first.text).count();
            let others = rest.split_off(count);
            let alike = std::mem::replace(&mut rest, others);
            changed += match transaction.driver() {
                Driver::Sqlite(lease) => sqlite::statements::insert(lease, &self.text, alike, ending).await?,
                Driver::Postgres(open) => postgres::statements::insert(open, &self.text, alike, ending).await?,
            };
        }
        Ok(changed)
    }

    /// Adds rows to the table and columns that `self` names, as fast as the engine can. After an error the transaction
    /// must be given up.
    pub async fn load(self, rows: Vec<Vec<Value>>, transaction: &mut Transaction) -> Result<(), Error> {
        match transaction.driver() {
            Driver::Sqlite(lease) => sqlite::statements::load(lease, &self.text, rows).await,
            Driver::Postgres(connection) => postgres::copy::load(connection, &self.text, rows).await,
        }
    }

    pub fn stream(self, connection: &mut Connection) -> BoxStream<'_, Result<Row, Error>> {
        match connection.driver() {
            Driver::Sqlite(lease) => sqlite::statements::stream(lease, self).boxed(),
            Driver::Postgres(connection) => postgres::statements::stream(connection, self).boxed(),
        }
    }

    /// For an answer that may be too long to hold.
    pub async fn each<E: From<Error>>(
        self,
        connection: &mut Connection,
        mut take: impl FnMut(Row) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut rows = self.stream(connection);
        while let Some(row) = rows.try_next().await? {
            take(row)?;
            // SQLite's next row is often ready at once, and other tasks need the thread too.
            tokio::task::coop::consume_budget().await;
        }
        Ok(())
    }

    pub async fn rows(self, connection: &mut Connection) -> Result<Vec<Row>, Error> {
        match connection.driver() {
            Driver::Sqlite(lease) => sqlite::statements::rows(lease, self).await,
            Driver::Postgres(_) => self.stream(connection).try_collect().await,
        }
    }

    /// Reads each row as a `T`.
    pub async fn all<T>(
        self,
        connection: &mut Connection,
        read: fn(&Row) -> Result<T, Error>,
    ) -> Result<Vec<T>, Error> {
        self.rows(connection).await?.into_iter().map(|row| read(&row)).collect()
    }

    /// Reads the first row as a `T`. The statement runs to its end, as one that also writes must.
    pub async fn first<T>(
        self,
        connection: &mut Connection,
        read: fn(&Row) -> Result<T, Error>,
    ) -> Result<Option<T>, Error> {
        self.rows(connection).await?.first().map(read).transpose()
    }

    pub async fn one<T>(self, connection: &mut Connection, read: fn(&Row) -> Result<T, Error>) -> Result<T, Error> {
        self.first(connection, read).await?.ok_or_else(|| sqlx::Error::RowNotFound.into())
    }

    /// The first column of each row.
    pub async fn column<T: FromColumn>(self, connection: &mut Connection) -> Result<Vec<T>, Error> {
        self.all(connection, |row| row.get(0)).await
    }

    /// The first column of the first row, if there is one.
    pub async fn optional<T: FromColumn>(self, connection: &mut Connection) -> Result<Option<T>, Error> {
        self.first(connection, |row| row.get(0)).await
    }

    /// The first column of the only row.
    pub async fn value<T: FromColumn>(self, connection: &mut Connection) -> Result<T, Error> {
        self.one(connection, |row| row.get(0)).await
    }

    pub async fn exists(self, connection: &mut Connection) -> Result<bool, Error> {
        Ok(!self.rows(connection).await?.is_empty())
    }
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
    bool => Integer i64::from;
    Timestamp => Integer Timestamp::micros;
    AccountId => Integer |account| account.0;
    // PostgreSQL's text cannot hold NUL. The signed bytes keep it.
    &str => Text |text| text.replace('\0', "\u{fffd}");
    String => Text |text| if text.contains('\0') { text.replace('\0', "\u{fffd}") } else { text };
    Vec<u8> => Bytes std::convert::identity;
    Hash => Bytes |hash| hash.0.to_vec();
}
