//! Reads what scalar evolution prints: an expression below each instruction, and then some lines
//! on each loop.
//!
//! ```text
//!   %i = phi i32 [ 0, %entry ], [ %next, %loop ]
//!   -->  {0,+,1}<%loop> U: [0,10) S: [0,10)    Exits: 9    LoopDispositions: { %loop: Computable }
//! Loop %loop: backedge-taken count is i32 9
//! Loop %loop: constant max backedge-taken count is i32 9
//! ```

use ir::Value;
use toolchain::Opt;

use super::{Annotation, Annotations, Subject};
use crate::merge::tokens;
use crate::plural::counted;

pub(super) fn read(lines: &[String], subject: &Subject<'_>, opt: &Opt) -> Annotations {
    let end_of_values = lines.iter().position(|line| line.starts_with("Determining loop"));
    let (of_values, of_loops) = lines.split_at(end_of_values.unwrap_or(lines.len()));
    let (mut list, loops) = (expressions(of_values, subject), trip_counts(of_loops, subject));
    let summary = format!(
        "{} has an expression for {} of @{}, and finds {}.",
        opt.engine(),
        counted(list.len() as u64, "value"),
        subject.function.header.name,
        counted(loops.len() as u64, "loop"),
    );
    list.extend(loops);
    Annotations { list, summary }
}

fn expressions(lines: &[String], subject: &Subject<'_>) -> Vec<Annotation> {
    let (mut list, mut defined) = (Vec::new(), None);
    for line in lines {
        let Some(answer) = line.strip_prefix("  -->  ") else {
            defined = subject.defined_by(line).or(defined);
            continue;
        };
        let Some(value) = defined.take() else { continue };
        let expression = answer.split(" U: ").next().unwrap_or(answer);
        // What it knows nothing about stands for itself.
        if subject.local(expression) != Some(value) {
            let details = answer.replace("\t\t", "\n");
            list.push(Annotation {
                offset: subject.after(value),
                label: expression.into(),
                details,
            });
        }
    }
    list
}

fn trip_counts(lines: &[String], subject: &Subject<'_>) -> Vec<Annotation> {
    let mut loops: Vec<(Value, Vec<&str>)> = Vec::new();
    for line in lines.iter().filter(|line| !line.trim().is_empty()) {
        let fact = line.strip_prefix("Loop ").and_then(|rest| {
            let header = tokens::words(rest).next()?;
            Some((subject.local(header)?, rest[header.len()..].trim_start_matches(':').trim()))
        });
        match (fact, loops.last_mut()) {
            (Some((header, fact)), Some((last, facts))) if header == *last => facts.push(fact),
            (Some((header, fact)), _) => loops.push((header, vec![fact])),
            (None, Some((_, facts))) => facts.push(line.trim_end()),
            (None, None) => {}
        }
    }
    let annotation = |(header, facts): (Value, Vec<&str>)| Annotation {
        offset: subject.after(header),
        label: trip_count(&facts),
        details: facts.join("\n"),
    };
    loops.into_iter().map(annotation).collect()
}

/// The header runs once more often than the back edge is taken.
fn trip_count(facts: &[&str]) -> String {
    let count = |kind: &str| {
        facts.iter().find_map(|fact| {
            let fact = fact.trim_start_matches("<multiple exits> ").strip_prefix(kind)?;
            fact.strip_prefix("backedge-taken count is ")
        })
    };
    match (count(""), count("constant max ").or(count("max ")).and_then(trips)) {
        (Some(taken), _) => match trips(taken) {
            Some(trips) => format!("trip count {trips}"),
            None => format!("backedge-taken count {taken}"),
        },
        (None, Some(most)) => format!("trip count unknown, at most {most}"),
        (None, None) => "trip count unknown".into(),
    }
}

/// `None` unless `taken` is a constant. LLVM prints it signed, and with its type from 19 on.
fn trips(taken: &str) -> Option<u128> {
    let (bits, number) = match taken.split_once(' ') {
        Some((ty, number)) => (Some(ty.strip_prefix('i')?.parse::<u32>().ok()?), number),
        None => (None, taken),
    };
    match number.parse::<i128>().ok()? {
        count @ 0.. => Some(count as u128 + 1),
        negative => Some(1u128.checked_shl(bits?)? - negative.unsigned_abs() + 1),
    }
}

#[test]
fn a_trip_count_is_one_more_than_the_back_edges_taken() {
    let taken = |count: &str| trip_count(&[&format!("backedge-taken count is {count}")]);
    assert_eq!(taken("i32 9"), "trip count 10");
    assert_eq!(taken("9"), "trip count 10");
    assert_eq!(taken("i8 -56"), "trip count 201");
    // These wrap, and only LLVM's own form says so.
    assert_eq!(taken("-56"), "backedge-taken count -56");
    assert_eq!(taken("(-1 + %n)"), "backedge-taken count (-1 + %n)");
    let unknown = "<multiple exits> Unpredictable backedge-taken count.";
    let most = "constant max backedge-taken count is i32 6";
    assert_eq!(trip_count(&[unknown, most]), "trip count unknown, at most 7");
    assert_eq!(trip_count(&[unknown]), "trip count unknown");
}
