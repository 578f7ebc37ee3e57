//! Which LLVM a file gets.

use std::path::PathBuf;

use crate::discovery::{self, find_in};
use crate::{Error, Limits, Opt};

/// What the user has said about `opt`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct OptSettings {
    /// A path or a name on `PATH`. `None` leaves the choice to the file.
    pub opt: Option<String>,
    /// For every run, such as a plugin to load.
    pub arguments: Vec<String>,
    /// Where `opt` starts, and relative paths lead from. `None` for our own working directory.
    pub folder: Option<PathBuf>,
}

/// How far an LLVM gets with a file, from worst to best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Progress {
    Failed,
    /// The parser stops at this line and column.
    ParsedUpTo(u32, u32),
    Parsed,
    Verified,
}

impl OptSettings {
    /// The `opt` that is set. Without one: `opt` on `PATH`, or else the newest there.
    pub fn find(&self) -> Result<Opt, Error> {
        find_in(self.opt.as_deref(), self.folder.as_deref()).map(|opt| self.apply(opt))
    }

    /// The `opt` that is set. Without one: plain `opt` if it reads `module` as it is, or else the
    /// newest on `PATH` that does. If none does, the one that gets furthest, since its complaint
    /// is about the file's mistake and not about its syntax being too new.
    pub fn find_for(&self, module: &str, limits: &Limits<'_>) -> Result<Opt, Error> {
        let first = self.find();
        if self.opt.is_some() {
            return first;
        }
        let mut others = discovery::newest_first(first.as_ref().ok().map(Opt::path)).peekable();
        let mut best = match first {
            Ok(opt) => (progress(&opt, module, limits)?, opt),
            Err(error) if others.peek().is_none() => return Err(error),
            Err(_) => {
                let opt = self.apply(others.next().expect("just seen"));
                (progress(&opt, module, limits)?, opt)
            }
        };
        while best.0 != Progress::Verified
            && let Some(opt) = others.next()
        {
            let opt = self.apply(opt);
            let progress = progress(&opt, module, limits)?;
            if progress > best.0 {
                best = (progress, opt);
            }
        }
        Ok(best.1)
    }

    /// The `opt` of `release` on `PATH`, whatever is set.
    pub fn find_release(&self, release: u32) -> Option<Opt> {
        let mut not_older =
            discovery::newest_first(None).take_while(|opt| opt.release() >= release);
        not_older.find(|opt| opt.release() == release).map(|opt| self.apply(opt))
    }

    fn apply(&self, opt: Opt) -> Opt {
        opt.with_arguments(self.arguments.clone()).in_folder(self.folder.clone())
    }
}

fn progress(opt: &Opt, module: &str, limits: &Limits<'_>) -> Result<Progress, Error> {
    Ok(match opt.verify(module, limits) {
        Ok(()) => Progress::Verified,
        Err(Error::Rejected { rejections, .. }) => match rejections[0].position {
            Some((line, column)) => Progress::ParsedUpTo(line, column),
            None => Progress::Parsed,
        },
        Err(Error::Cancelled) => return Err(Error::Cancelled),
        Err(_) => Progress::Failed,
    })
}
