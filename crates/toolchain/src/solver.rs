//! The user's SMT solver.

use std::path::Path;

use crate::{Error, Limits, Program};

/// In the order in which they are looked for, each with what makes it read SMT-LIB from standard
/// input within 2 GB, where it has such a limit.
const SOLVERS: &[(&str, &[&str])] = &[
    ("bitwuzla", &["--lang", "smt2", "--memory-limit", "2048"]),
    ("z3", &["-smt2", "-in", "-memory:2048"]),
    ("cvc5", &["--lang=smt2", "--fp-exp"]),
];

pub struct Solver(Program);

impl Solver {
    /// `choice` is a path, a name on `PATH`, or `none`. Without one, it is the first that is found.
    pub fn find(choice: Option<&str>) -> Result<Option<Self>, Error> {
        let Some(choice) = choice else {
            return Ok(SOLVERS.iter().find_map(|(name, _)| Self::find(Some(name)).ok()?));
        };
        if choice == "none" {
            return Ok(None);
        }
        let name = Path::new(choice).file_name().unwrap_or_default().to_string_lossy();
        let Some((_, arguments)) = SOLVERS.iter().find(|(known, _)| name.contains(known)) else {
            return Err(Error::Refused(format!(
                "the solver `{choice}` is not bitwuzla, z3, cvc5 or none"
            )));
        };
        Ok(Some(Self(Program::find(choice)?.arguments(arguments.iter()))))
    }

    /// What it prints for an SMT-LIB script.
    pub fn answer(&self, script: &str, limits: &Limits<'_>) -> Result<String, Error> {
        let finished = self.0.run(script, limits)?;
        let printed = if finished.stdout.is_empty() { finished.stderr } else { finished.stdout };
        Ok(String::from_utf8_lossy(printed.as_ref()).into_owned())
    }
}
