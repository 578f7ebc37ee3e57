//! Queries in SMT-LIB 2, for `z3`, `bitwuzla` or `cvc5`. Floats are exact here.

use std::fmt::Write;
use std::time::Instant;

use num_bigint::BigUint;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Clock, Solver};
use crate::term::{FloatOp, Format, Model, Op, Rounding, Term, postorder};
use crate::{RunSolver, Unknown};

pub(crate) struct External<'g> {
    run: &'g RunSolver<'g>,
    clock: Clock<'g>,
    asserted: Vec<Term<'g>>,
}

impl<'g> External<'g> {
    pub(crate) fn new(run: &'g RunSolver<'g>, clock: Clock<'g>) -> Self {
        Self { run, clock, asserted: Vec::new() }
    }
}

impl<'g> Solver<'g> for External<'g> {
    fn assert(&mut self, condition: Term<'g>) {
        self.asserted.push(condition);
    }

    fn set_deadline(&mut self, deadline: Instant) {
        self.clock.deadline = deadline;
    }

    fn solve(&mut self, assumptions: &[Term<'g>]) -> Result<Option<Model<'g>>, Unknown> {
        let conditions = [&self.asserted[..], assumptions].concat();
        if conditions.iter().any(|condition| condition.is_zero()) {
            return Ok(None);
        }
        self.clock.check()?;
        let terms = postorder(conditions.iter().copied(), |_| true);
        let is_free = |term: &Term<'_>| matches!(term.op(), Op::Variable(..) | Op::Apply(..));
        let free: Vec<_> = terms.iter().copied().filter(is_free).collect();
        let answer = (self.run)(&script(&terms, &conditions, &free), self.clock.deadline);
        self.clock.check()?;
        let answer = answer.map_err(Unknown::Solver)?;
        let first_line = answer.lines().next().unwrap_or_default().trim();
        match first_line {
            "unsat" => return Ok(None),
            "sat" => {}
            _ => return Err(Unknown::Solver(format!("it answered `{first_line}`"))),
        }
        let words = answer.split(|it: char| it.is_whitespace() || it == '(' || it == ')');
        let values = words.filter_map(|word| match word.split_at_checked(2)? {
            ("#b", digits) => BigUint::parse_bytes(digits.as_bytes(), 2),
            ("#x", digits) => BigUint::parse_bytes(digits.as_bytes(), 16),
            _ => None,
        });
        let mut model = Model::new(free.into_iter().zip(values).collect::<FxHashMap<_, _>>());
        match conditions.iter().all(|&condition| model.holds(condition)) {
            true => Ok(Some(model)),
            false => Err(Unknown::Solver("its model does not satisfy the query".into())),
        }
    }
}

/// Every term gets a name, and conditions are bit-vectors too.
fn script(terms: &[Term<'_>], conditions: &[Term<'_>], wanted: &[Term<'_>]) -> String {
    let has_floats = terms.iter().any(|term| matches!(term.op(), Op::Float(_)));
    let logic = if has_floats { "ALL" } else { "QF_UFBV" };
    let mut text = format!("(set-option :produce-models true)\n(set-logic {logic})\n");
    let mut functions = FxHashSet::default();
    for &term in terms {
        let (name, sort) = (name(term), sort(term));
        if let Op::Apply(..) = term.op()
            && functions.insert(function_name(term))
        {
            let sorts: Vec<_> = term.operands().into_iter().map(self::sort).collect();
            _ = writeln!(
                text,
                "(declare-fun {} ({}) {sort})",
                function_name(term),
                sorts.join(" ")
            );
        }
        _ = match (term.op(), expression(term)) {
            (_, Some(body)) => writeln!(text, "(define-fun {name} () {sort} {body})"),
            (&Op::Float(op), None) => {
                writeln!(text, "(declare-fun {name} () {sort})\n(assert {})", float(op, term))
            }
            (_, None) => writeln!(text, "(declare-fun {name} () {sort})"),
        };
    }
    for &condition in conditions {
        _ = writeln!(text, "(assert (= {} #b1))", name(condition));
    }
    text.push_str("(check-sat)\n");
    if !wanted.is_empty() {
        let names: Vec<_> = wanted.iter().copied().map(name).collect();
        _ = writeln!(text, "(get-value ({}))", names.join(" "));
    }
    text
}

fn name(term: Term<'_>) -> String {
    format!("t{}", term.id())
}

fn sort(term: Term<'_>) -> String {
    format!("(_ BitVec {})", term.width())
}

fn function_name(term: Term<'_>) -> String {
    let Op::Apply(name, number) = term.op() else { return String::new() };
    let widths: String = term.operands().iter().map(|it| format!(" {}", it.width())).collect();
    format!("|{name} {number}{widths} to {}|", term.width())
}

/// `None` for a term that is declared instead.
fn expression(term: Term<'_>) -> Option<String> {
    let operands = term.operands();
    let names: Vec<_> = operands.iter().copied().map(name).collect();
    let apply = |function: &str| format!("({function} {})", names.join(" "));
    let nest = |function: &str, all: String, next: &str| format!("({function} {all} {next})");
    Some(match term.op() {
        Op::Variable(..) | Op::Float(_) => return None,
        Op::Constant(value) => format!("(_ bv{value} {})", term.width()),
        Op::Apply(..) if names.is_empty() => function_name(term),
        Op::Apply(..) => apply(&function_name(term)),
        Op::Not => apply("bvnot"),
        Op::And => apply("bvand"),
        Op::Xor => apply("bvxor"),
        Op::Sum => names[1..].chunks_exact(2).fold(names[0].clone(), |all, addend| {
            nest("bvadd", all, &nest("bvmul", addend[0].clone(), &addend[1]))
        }),
        Op::Product => names[1..].iter().fold(names[0].clone(), |all, it| nest("bvmul", all, it)),
        Op::Quotient => apply("bvudiv"),
        Op::Remainder => apply("bvurem"),
        Op::ShiftLeft => apply("bvshl"),
        Op::ShiftRight => apply("bvlshr"),
        Op::ShiftRightSigned => apply("bvashr"),
        Op::Concat => apply("concat"),
        Op::Extract(low) => apply(&format!("(_ extract {} {low})", low + term.width() - 1)),
        Op::SignExtend => apply(&format!("(_ sign_extend {})", term.width() - operands[0].width())),
        Op::Equal => format!("(ite {} #b1 #b0)", apply("=")),
        Op::UnsignedLess => format!("(ite {} #b1 #b0)", apply("bvult")),
        Op::IfThenElse => format!("(ite (= {} #b1) {} {})", names[0], names[1], names[2]),
    })
}

fn to_float(format: Format) -> String {
    format!("(_ to_fp {} {})", format.exponent_bits(), format.fraction_bits() + 1)
}

/// SMT-LIB cannot turn a float into its bits, so this says what the bits of `term` stand for.
fn float(op: FloatOp, term: Term<'_>) -> String {
    let (operands, bits) = (term.operands(), name(term));
    let floats = |format| {
        let each = operands.iter().map(|&it| format!("({} {})", to_float(format), name(it)));
        each.collect::<Vec<_>>().join(" ")
    };
    let rounded = |function: &str, format| (format, format!("({function} RNE {})", floats(format)));
    let (format, value) = match op {
        FloatOp::Add(format) => rounded("fp.add", format),
        FloatOp::Multiply(format) => rounded("fp.mul", format),
        FloatOp::Divide(format) => rounded("fp.div", format),
        FloatOp::FusedMultiplyAdd(format) => rounded("fp.fma", format),
        FloatOp::SquareRoot(format) => rounded("fp.sqrt", format),
        FloatOp::RoundToIntegral(format, rounding) => {
            let mode = match rounding {
                Rounding::NearestEven => "RNE",
                Rounding::NearestAway => "RNA",
                Rounding::Up => "RTP",
                Rounding::Down => "RTN",
                Rounding::TowardZero => "RTZ",
            };
            (format, format!("(fp.roundToIntegral {mode} {})", floats(format)))
        }
        FloatOp::Convert { from, to } => (to, rounded(&to_float(to), from).1),
        FloatOp::FromInteger { format, signed } => {
            let extend = if signed { "sign_extend" } else { "zero_extend" };
            (format, format!("({} RNE ((_ {extend} 1) {}))", to_float(format), name(operands[0])))
        }
        FloatOp::ToInteger { format, signed } => {
            return to_integer(&floats(format), format, signed, term);
        }
    };
    format!(
        "(and (= ({} {bits}) {value}) (=> (fp.isNaN {value}) (= {bits} (_ bv{} {}))))",
        to_float(format),
        format.preferred_nan(),
        format.width(),
    )
}

fn to_integer(float: &str, format: Format, signed: bool, term: Term<'_>) -> String {
    let width = term.width() - 1;
    // A power of two is exact in any format, or else infinite, and either will do as a limit.
    let power = BigUint::from(1u8) << (width - u32::from(signed));
    let limit = format!("({} RNE (_ bv{power} {}))", to_float(format), width + 2);
    let whole = format!("(fp.roundToIntegral RTZ {float})");
    let (not_too_low, convert) = match signed {
        true => (format!("(fp.geq {whole} (fp.neg {limit}))"), "fp.to_sbv"),
        false => (format!("(or (fp.isZero {whole}) (fp.isPositive {whole}))"), "fp.to_ubv"),
    };
    let fits = format!("(and (not (fp.isInfinite {float})) {not_too_low} (fp.lt {whole} {limit}))");
    let value = format!("(concat #b1 ((_ {convert} {width}) RTZ {whole}))");
    format!("(= {} (ite {fits} {value} (_ bv0 {})))", name(term), width + 1)
}
