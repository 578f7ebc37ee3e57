//! The line above a dump.

/// Such as `*** IR Dump After GVNPass on f ***`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Banner {
    pub when: When,
    /// Its class, or in the legacy pass manager its title.
    pub pass: String,
    pub unit: Unit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum When {
    Start,
    Before,
    After,
    /// The pass changed nothing, and no dump follows.
    Unchanged,
    /// The pass deleted what it ran on, or a filter hides it. No dump follows.
    Hidden,
}

/// What a pass ran on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unit {
    /// A function or one of its loops. The name has no `@` and no quotes; not all releases give it.
    Function(Option<String>),
    /// A module, a cycle of the call graph, or something that the banner does not state.
    Wider,
    MachineCode,
}

impl Banner {
    /// Reads what follows `*** IR `: `Dump After GVNPass on f ***`, or from the legacy pass manager
    /// `Dump After Global Value Numbering *** (function: f)`. `None` for a pass manager.
    pub(super) fn parse(text: &str) -> Option<Self> {
        let (text, suffix) = text.split_once(" ***")?;
        let (when, rest) = match text.split_once(' ')? {
            ("Dump", "At Start" | "At Start:") => (When::Start, ""),
            ("Dump", rest) => match rest.split_once(' ')? {
                ("Before", rest) => (When::Before, rest),
                ("After", rest) => {
                    let ending = |ending, when| Some((when, rest.strip_suffix(ending)?));
                    ending(" omitted because no change", When::Unchanged)
                        .or(ending(" filtered out", When::Hidden))
                        .or(ending(" (invalidated)", When::After))
                        .unwrap_or((When::After, rest))
                }
                _ => return None,
            },
            ("Deleted", rest) => (When::Hidden, rest.strip_prefix("After ")?),
            ("Pass", rest) => (When::Hidden, rest.strip_suffix(" invalidated")?),
            _ => return None,
        };
        let (pass, unit) = match rest.split_once(" on ") {
            Some((class, unit)) if is_class(class) => (class, unit_of(class, unit)),
            // Of the legacy manager's passes, `-print-changed` shows only those on machine code.
            Some((title, _)) if title.ends_with(')') => (title, Unit::MachineCode),
            _ if suffix.starts_with(':') => (rest, Unit::MachineCode),
            _ if suffix.starts_with(" (loop: ") || is_class(rest) && is_loop_pass(rest) => {
                (rest, Unit::Function(None))
            }
            _ => match suffix.strip_prefix(" (function: ").and_then(|it| it.strip_suffix(')')) {
                Some(name) => (rest, function_named(name)),
                None => (rest, Unit::Wider),
            },
        };
        let is_manager = ["PassManager", "PassAdaptor"].iter().any(|it| pass.contains(it));
        (!is_manager).then(|| Self { when, pass: without_number(pass).into(), unit })
    }
}

fn unit_of(class: &str, unit: &str) -> Unit {
    match unit.split_once(" in function ") {
        Some((_, function)) => function_named(function),
        None if unit.starts_with(['[', '(']) => Unit::Wider,
        // Up to LLVM 17 a loop goes by its header, which may be the name of a function too.
        None if is_loop_pass(class) => Unit::Function(None),
        None => function_named(unit),
    }
}

/// A function that has only a number goes by the empty name.
fn function_named(name: &str) -> Unit {
    Unit::Function((!name.is_empty()).then(|| name.into()))
}

fn is_class(text: &str) -> bool {
    let name = text.split('<').next().unwrap_or(text);
    !name.replace("(anonymous namespace)", "").contains(' ')
}

fn is_loop_pass(class: &str) -> bool {
    ["Loop", "ICMPass", "IndVar"].iter().any(|it| class.contains(it))
}

/// `-print-after-pass-number` writes `7-GVNPass`.
fn without_number(pass: &str) -> &str {
    match pass.split_once('-') {
        Some((number, class)) if number.parse::<u32>().is_ok() => class,
        _ => pass,
    }
}
