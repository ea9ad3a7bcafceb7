//! A copy of one of SQLite's rows, which outlives its statement.

use std::{ops::Range, sync::Arc};

use rusqlite::types::{FromSql, ValueRef};

use crate::Error;

pub(crate) struct SqliteRow {
    names: Arc<[String]>,
    cells: Vec<Cell>,
    /// Its texts and blobs, end to end.
    bytes: Vec<u8>,
}

enum Cell {
    Null,
    Integer(i64),
    Real(f64),
    Text(Range<usize>),
    Blob(Range<usize>),
}

impl SqliteRow {
    /// The rows of one answer share `names`, which the first of them sets.
    pub fn copy(row: &rusqlite::Row<'_>, names: &mut Option<Arc<[String]>>) -> rusqlite::Result<Self> {
        let names = names.get_or_insert_with(|| row.as_ref().column_names().map(Into::into).collect());
        let values = (0..names.len()).map(|column| row.get_ref(column)).collect::<rusqlite::Result<Vec<_>>>()?;
        let mut bytes = Vec::with_capacity(values.iter().flat_map(ValueRef::as_bytes).map(<[u8]>::len).sum());
        let mut keep = |value: &[u8]| {
            bytes.extend_from_slice(value);
            bytes.len() - value.len()..bytes.len()
        };
        let cell = |value| match value {
            ValueRef::Null => Cell::Null,
            ValueRef::Integer(number) => Cell::Integer(number),
            ValueRef::Real(number) => Cell::Real(number),
            ValueRef::Text(text) => Cell::Text(keep(text)),
            ValueRef::Blob(blob) => Cell::Blob(keep(blob)),
        };
        let cells = values.into_iter().map(cell).collect();
        Ok(Self { names: Arc::clone(names), cells, bytes })
    }

    pub fn size(&self) -> usize {
        self.bytes.len()
    }

    pub fn place_of(&self, name: &str) -> Result<usize, Error> {
        let place = self.names.iter().position(|own| own == name);
        place.ok_or_else(|| rusqlite::Error::InvalidColumnName(name.into()).into())
    }

    pub fn get<T: FromSql>(&self, place: usize) -> Result<T, Error> {
        let value = match self.cells.get(place).ok_or(rusqlite::Error::InvalidColumnIndex(place))? {
            Cell::Null => ValueRef::Null,
            Cell::Integer(number) => ValueRef::Integer(*number),
            Cell::Real(number) => ValueRef::Real(*number),
            Cell::Text(range) => ValueRef::Text(&self.bytes[range.clone()]),
            Cell::Blob(range) => ValueRef::Blob(&self.bytes[range.clone()]),
        };
        let mismatch = |_| rusqlite::Error::InvalidColumnType(place, self.names[place].clone(), value.data_type());
        Ok(T::column_result(value).map_err(mismatch)?)
    }
}
