//! Texts that wait on disk, because together they may not fit into memory.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::{Mutex, PoisonError};

use crate::Error;

/// A temporary file without a name, which the system removes however the process ends.
pub struct Spool(Mutex<File>);

/// Where a [`Spool`] has a text.
#[derive(Clone, Copy)]
pub struct Spooled {
    start: u64,
    length: usize,
}

impl Spool {
    pub fn new() -> Result<Self, Error> {
        Ok(Self(Mutex::new(tempfile::tempfile().map_err(failure)?)))
    }

    pub fn push(&self, text: &str) -> Result<Spooled, Error> {
        let mut file = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let start = file.seek(SeekFrom::End(0)).map_err(failure)?;
        file.write_all(text.as_bytes()).map_err(failure)?;
        Ok(Spooled { start, length: text.len() })
    }

    pub fn read(&self, Spooled { start, length }: Spooled) -> Result<String, Error> {
        let mut file = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(start)).map_err(failure)?;
        let mut text = String::with_capacity(length);
        (&*file).take(length as u64).read_to_string(&mut text).map_err(failure)?;
        Ok(text)
    }
}

fn failure(error: io::Error) -> Error {
    Error::Refused(format!("cannot use a temporary file: {error}"))
}
