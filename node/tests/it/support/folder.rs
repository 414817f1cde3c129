//! Where a test's Node lives, and a way behind its back. With MAILDA_TEST_POSTGRES set to a database's URL, each Node
//! gets a schema there.

use mailda::{Location, Node};
use postgres::{NoTls, SimpleQueryMessage};
use rusqlite::types::ValueRef;
use sha2::{Digest, Sha256};
use std::{fs, path::Path};
use tempfile::TempDir;

/// The file in which a folder names its database, for the binary.
const URL_FILE: &str = "database.url";

pub(crate) fn test_postgres() -> Option<String> {
    std::env::var("MAILDA_TEST_POSTGRES").ok().filter(|url| !url.is_empty())
}

pub(crate) fn database_url(folder: &Path) -> Option<String> {
    fs::read_to_string(folder.join(URL_FILE)).ok()
}

pub(crate) struct Folder {
    files: TempDir,
    pub(crate) schema: Option<String>,
}

impl Folder {
    /// In whichever store is under test.
    pub(crate) fn new() -> Self {
        let mut folder = Self::on_sqlite();
        let Some(url) = test_postgres() else { return folder };
        let schema = format!("test_{:x}", rand::random::<u64>());
        let joint = if url.contains('?') { '&' } else { '?' };
        folder.set_url(&format!("{url}{joint}application_name={schema}&options=-csearch_path%3D{schema}"));
        folder.database().run(&format!("CREATE SCHEMA {schema}"));
        folder.schema = Some(schema);
        folder
    }

    pub(crate) fn on_sqlite() -> Self {
        Self { files: tempfile::tempdir().unwrap(), schema: None }
    }

    pub(crate) fn path(&self) -> &Path {
        self.files.path()
    }

    /// From now on the binary, and a Node that is opened anew, use this URL.
    pub(crate) fn set_url(&self, url: &str) {
        fs::write(self.path().join(URL_FILE), url).unwrap();
    }

    pub(crate) fn url(&self) -> String {
        database_url(self.path()).expect("MAILDA_TEST_POSTGRES is not set; run `cargo xtask test:postgres`")
    }

    pub(crate) fn location(&self) -> Location {
        database_url(self.path()).into_iter().fold(Location::new(self.path()), Location::with_database)
    }

    pub(crate) fn open(&self) -> Node {
        Node::open_at(&self.location()).unwrap()
    }

    pub(crate) fn database(&self) -> Database {
        match database_url(self.path()) {
            Some(url) => Database::Postgres(postgres::Client::connect(&url, NoTls).unwrap()),
            None => Database::Sqlite(rusqlite::Connection::open(self.path().join("mailda.db")).unwrap()),
        }
    }

    /// Of two spellings, the one for this store.
    pub(crate) fn either<T>(&self, sqlite: T, postgres: T) -> T {
        if self.schema.is_some() { postgres } else { sqlite }
    }

    /// A literal for these bytes.
    pub(crate) fn bytes(&self, hex: &str) -> String {
        self.either(format!("x'{hex}'"), format!("'\\x{hex}'"))
    }

    pub(crate) fn drop_trigger(&self, name: &str, table: &str) {
        self.database().run(&self.either(format!("DROP TRIGGER {name}"), format!("DROP TRIGGER {name} ON {table}")));
    }

    pub(crate) fn set_format(&self, format: u32) {
        let statement = self.either("PRAGMA user_version", "UPDATE stored_format SET format");
        self.database().run(&format!("{statement} = {format}"));
    }

    /// Holds a lock until the result is dropped: `node`, or a mailbox's id. SQLite has only the one.
    pub(crate) fn hold(&self, lock: &str) -> Database {
        let mut database = self.database();
        database.run(&self.schema.as_ref().map_or("BEGIN IMMEDIATE".into(), |schema| {
            let key = i64::from_be_bytes(*Sha256::digest(format!("mailda\0{schema}\0{lock}")).first_chunk().unwrap());
            format!("BEGIN; SELECT pg_advisory_xact_lock({key})")
        }));
        database
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        if let (Some(schema), Some(url)) = (&self.schema, test_postgres()) {
            let client = postgres::Client::connect(&url, NoTls);
            _ = client.and_then(|mut client| client.batch_execute(&format!("DROP SCHEMA {schema} CASCADE")));
        }
    }
}

#[allow(clippy::large_enum_variant)]
pub(crate) enum Database {
    Sqlite(rusqlite::Connection),
    Postgres(postgres::Client),
}

impl Database {
    /// An error is the database's own words.
    pub(crate) fn attempt(&mut self, script: &str) -> Result<(), String> {
        match self {
            Self::Sqlite(connection) => connection.execute_batch(script).map_err(|error| error.to_string()),
            Self::Postgres(client) => {
                client.batch_execute(script).map_err(|error| error.as_db_error().unwrap().message().into())
            }
        }
    }

    pub(crate) fn run(&mut self, script: &str) {
        self.attempt(script).unwrap();
    }

    /// The first cell of each row, as text.
    pub(crate) fn column(&mut self, query: &str) -> Vec<String> {
        match self {
            Self::Sqlite(connection) => {
                let cell = |row: &rusqlite::Row| match row.get_ref(0)? {
                    ValueRef::Integer(number) => Ok(number.to_string()),
                    ValueRef::Blob(bytes) => Ok(format!("\\x{}", hex::encode(bytes))),
                    _ => row.get(0),
                };
                connection.prepare(query).unwrap().query_map([], cell).unwrap().map(Result::unwrap).collect()
            }
            Self::Postgres(client) => {
                let cell = |message| {
                    if let SimpleQueryMessage::Row(row) = message { row.get(0).map(String::from) } else { None }
                };
                client.simple_query(query).unwrap().into_iter().filter_map(cell).collect()
            }
        }
    }
}

pub(crate) fn literal(text: &str) -> String {
    format!("'{}'", text.replace('\'', "''"))
}
