//! Identities that are one person's. The identities of a group share a number: the index of the record that linked them.

use std::collections::BTreeMap;

use whosent_analysis::figures::Identity;

use crate::{
    Connection, Error, Transaction,
    search::identities::identity_in,
    statement::{Sql, sql},
};

const SUBJECTS_PER_QUERY: usize = 200;

/// Each person's identities.
pub async fn all(connection: &mut Connection) -> Result<Vec<Vec<Identity>>, Error> {
    groups_where(connection, sql!("")).await
}

/// The groups that have an identity with one of these subjects, at any issuer.
pub async fn of_subjects(connection: &mut Connection, subjects: &[&str]) -> Result<Vec<Vec<Identity>>, Error> {
    let mut groups = Vec::new();
    for chunk in subjects.chunks(SUBJECTS_PER_QUERY) {
        let theirs = sql!(" WHERE person IN (SELECT person FROM aliases WHERE subject IN ");
        groups.extend(groups_where(connection, theirs.then(Sql::list(chunk.iter().copied())).then(sql!(")"))).await?);
    }
    Ok(groups)
}

pub async fn group_of(connection: &mut Connection, identity: &Identity) -> Result<Option<i64>, Error> {
    sql!("SELECT person FROM aliases").then(row_of(identity)).optional(connection).await
}

/// Makes one new group of these identities and of the groups that they are in.
pub async fn link(
    transaction: &mut Transaction,
    identities: [&Identity; 2],
    merged: &[i64],
    group: u64,
) -> Result<(), Error> {
    sql!("UPDATE aliases SET person = ? WHERE person IN ", group)
        .then(Sql::list(merged.iter().copied()))
        .run(transaction)
        .await?;
    let row = |(subject, issuer): &Identity| {
        sql!("(?, ?, ?)", subject.as_str(), issuer.as_deref().unwrap_or_default(), group)
    };
    sql!("INSERT INTO aliases")
        .insert(identities.map(row).into(), " ON CONFLICT DO NOTHING", transaction)
        .await
        .map(drop)
}

/// A group that is left with one identity goes too.
pub async fn unlink(transaction: &mut Transaction, identity: &Identity, group: i64) -> Result<(), Error> {
    sql!("DELETE FROM aliases").then(row_of(identity)).run(transaction).await?;
    let lone = sql!(
        "DELETE FROM aliases WHERE person = ? AND (SELECT COUNT(*) FROM aliases WHERE person = ?) = 1",
        group,
        group
    );
    lone.execute(transaction).await
}

/// For an administration log that is closed at that size. Its successor's indexes start again, and must meet no group's.
pub async fn renumber(transaction: &mut Transaction, size: u64) -> Result<(), Error> {
    sql!("UPDATE aliases SET person = person - ?", size).execute(transaction).await
}

async fn groups_where(connection: &mut Connection, condition: Sql) -> Result<Vec<Vec<Identity>>, Error> {
    let select = sql!("SELECT * FROM aliases").then(condition).then(sql!(" ORDER BY subject, issuer"));
    let mut groups = BTreeMap::<i64, Vec<Identity>>::new();
    for row in select.rows(connection).await? {
        let (subject, issuer) = identity_in(&row)?;
        groups.entry(row.get("person")?).or_default().push((subject, issuer.filter(|issuer| !issuer.is_empty())));
    }
    Ok(groups.into_values().collect())
}

fn row_of((subject, issuer): &Identity) -> Sql {
    sql!(" WHERE subject = ? AND issuer = ?", subject.as_str(), issuer.as_deref().unwrap_or_default())
}
