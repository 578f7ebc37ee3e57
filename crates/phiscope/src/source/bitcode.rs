//! Bitcode, which is read as the text that `llvm-dis` makes of it and is never written.

use std::io;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use db::Document;
use toolchain::{Limits, OptSettings};

use super::{MAX_FILE_BYTES, Source, failure};

/// Enough for a module whose text is as long as a file may be.
const TIMEOUT: Duration = Duration::from_secs(300);

impl Source {
    /// Turns bitcode into text, and leaves anything else as it is. The `llvm-dis` beside `opt` is
    /// the first choice.
    pub(crate) fn disassemble(self, opt: Option<&str>) -> io::Result<Self> {
        if !toolchain::is_bitcode(&self.bytes) {
            return Ok(self);
        }
        let settings = OptSettings { opt: opt.map(Into::into), ..OptSettings::default() };
        let limits = Limits { timeout: TIMEOUT, cancel: &AtomicBool::new(false) };
        let module = (settings.disassemble(&self.bytes, MAX_FILE_BYTES as usize, &limits))
            .map_err(|error| failure("read", &self.path, &io::Error::other(error)))?;
        Ok(Self { bytes: module.text.into_bytes(), disassembled_by: Some(module.release), ..self })
    }

    pub(crate) fn refuse_bitcode(&self) -> io::Result<()> {
        if self.disassembled_by.is_none() && !toolchain::is_bitcode(&self.bytes) {
            return Ok(());
        }
        let why = "it is bitcode, which phiscope only reads; `llvm-dis` turns it into a `.ll` file";
        Err(failure("write", &self.path, &io::Error::other(why)))
    }

    /// What of `target` applies. A release reads the bitcode of every earlier one although it may
    /// reject that one's text, so a later target does not apply to bitcode.
    pub(crate) fn target(&self, target: Option<u32>) -> Option<u32> {
        target.filter(|&target| self.disassembled_by.is_none_or(|by| target < by))
    }

    /// The document, for [`Self::target`].
    pub(crate) fn into_document(self, target: Option<u32>) -> Document {
        let target = self.target(target);
        Document::new(self.into_text()).with_target(target)
    }
}
