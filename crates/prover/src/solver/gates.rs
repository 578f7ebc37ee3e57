//! A hash-consed Boolean circuit. A gate becomes clauses only once a query depends on it.

use std::ops::Not;

use rustc_hash::FxHashMap;

/// A gate's number, negative for its complement, as in DIMACS.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Bit(i32);

pub(super) const TRUE: Bit = Bit(1);
pub(super) const FALSE: Bit = Bit(-1);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Gate {
    Input,
    And(Bit, Bit),
    Xor(Bit, Bit),
    Select(Bit, Bit, Bit),
    Majority(Bit, Bit, Bit),
}

pub(super) struct Gates {
    /// Each with its variable in the SAT solver, or 0 while it has none. The first two stand for
    /// nothing and for `TRUE`.
    gates: Vec<(Gate, i32)>,
    known: FxHashMap<Gate, Bit>,
    variables: i32,
}

impl Not for Bit {
    type Output = Self;

    fn not(self) -> Self {
        Self(-self.0)
    }
}

impl Bit {
    fn index(self) -> usize {
        self.0.unsigned_abs() as usize
    }

    fn negated_if(self, condition: bool) -> Self {
        if condition { !self } else { self }
    }
}

impl Gates {
    pub(super) fn new() -> Self {
        Self { gates: vec![(Gate::Input, 0); 2], known: FxHashMap::default(), variables: 0 }
    }

    pub(super) fn len(&self) -> usize {
        self.gates.len()
    }

    pub(super) fn input(&mut self) -> Bit {
        self.gates.push((Gate::Input, 0));
        Bit(self.gates.len() as i32 - 1)
    }

    fn add(&mut self, gate: Gate) -> Bit {
        *self.known.entry(gate).or_insert_with(|| {
            self.gates.push((gate, 0));
            Bit(self.gates.len() as i32 - 1)
        })
    }

    pub(super) fn and(&mut self, left: Bit, right: Bit) -> Bit {
        let (low, high) = if left.index() <= right.index() { (left, right) } else { (right, left) };
        match low {
            TRUE => high,
            _ if low == FALSE || low == !high => FALSE,
            _ if low == high => low,
            _ => self.add(Gate::And(low, high)),
        }
    }

    pub(super) fn or(&mut self, left: Bit, right: Bit) -> Bit {
        !self.and(!left, !right)
    }

    pub(super) fn xor(&mut self, left: Bit, right: Bit) -> Bit {
        let (low, high) = (left.0.abs().min(right.0.abs()), left.0.abs().max(right.0.abs()));
        let of_gates = match Bit(low) {
            _ if low == high => FALSE,
            TRUE => !Bit(high),
            _ => self.add(Gate::Xor(Bit(low), Bit(high))),
        };
        of_gates.negated_if((left.0 < 0) != (right.0 < 0))
    }

    pub(super) fn select(&mut self, condition: Bit, yes: Bit, no: Bit) -> Bit {
        if condition.0 < 0 {
            self.select(!condition, no, yes)
        } else if condition == TRUE || yes == no {
            yes
        } else if yes == !no {
            self.xor(condition, no)
        } else if yes == TRUE || yes == condition {
            self.or(condition, no)
        } else if yes == FALSE || yes == !condition {
            self.and(!condition, no)
        } else if no == FALSE || no == condition {
            self.and(condition, yes)
        } else if no == TRUE || no == !condition {
            self.or(!condition, yes)
        } else {
            let flip = yes.0 < 0;
            let gate = Gate::Select(condition, yes.negated_if(flip), no.negated_if(flip));
            self.add(gate).negated_if(flip)
        }
    }

    pub(super) fn majority(&mut self, mut bits: [Bit; 3]) -> Bit {
        bits.sort_unstable_by_key(|bit| bit.index());
        match bits {
            [a, b, c] | [c, a, b] if a.index() == b.index() => {
                if a == b {
                    a
                } else {
                    c
                }
            }
            [TRUE, b, c] => self.or(b, c),
            [FALSE, b, c] => self.and(b, c),
            [a, ..] => {
                let [first, second, third] = bits.map(|bit| bit.negated_if(a.0 < 0));
                self.add(Gate::Majority(first, second, third)).negated_if(a.0 < 0)
            }
        }
    }

    /// The bit's literal in the SAT solver, if it has one.
    pub(super) fn literal(&self, bit: Bit) -> Option<i32> {
        Some(self.gates[bit.index()].1 * bit.0.signum()).filter(|&literal| literal != 0)
    }

    /// The bit's literal, once `add_clause` has been given the gates that it depends on.
    pub(super) fn emit(&mut self, bit: Bit, mut add_clause: impl FnMut(&[i32])) -> i32 {
        let (mut pending, mut new) = (vec![bit], Vec::new());
        while let Some(bit) = pending.pop() {
            let (gate, variable) = &mut self.gates[bit.index()];
            if std::mem::replace(variable, if *variable == 0 { -1 } else { *variable }) == 0 {
                new.push(bit.index());
                match *gate {
                    Gate::Input => {}
                    Gate::And(a, b) | Gate::Xor(a, b) => pending.extend([a, b]),
                    Gate::Select(a, b, c) | Gate::Majority(a, b, c) => pending.extend([a, b, c]),
                }
            }
        }
        new.sort_unstable();
        for index in new {
            self.variables += 1;
            self.gates[index].1 = self.variables;
            self.define(index, &mut add_clause);
        }
        self.literal(bit).expect("it was just emitted")
    }

    fn define(&self, index: usize, add_clause: &mut impl FnMut(&[i32])) {
        let (gate, out) = self.gates[index];
        let of = |bit| self.literal(bit).expect("operands come first");
        let mut both_ways = |clause: [i32; 3]| {
            add_clause(&clause);
            add_clause(&clause.map(|literal| -literal));
        };
        match gate {
            Gate::Input if index == TRUE.index() => add_clause(&[out]),
            Gate::Input => {}
            Gate::And(a, b) => {
                add_clause(&[-out, of(a)]);
                add_clause(&[-out, of(b)]);
                add_clause(&[out, -of(a), -of(b)]);
            }
            Gate::Xor(a, b) => {
                let (a, b) = (of(a), of(b));
                for clause in [[-out, a, b], [-out, -a, -b], [out, -a, b], [out, a, -b]] {
                    add_clause(&clause);
                }
            }
            Gate::Select(condition, yes, no) => {
                let (condition, yes, no) = (of(condition), of(yes), of(no));
                both_ways([out, -yes, -no]);
                for (guard, value) in [(-condition, yes), (condition, no)] {
                    add_clause(&[guard, -value, out]);
                    add_clause(&[guard, value, -out]);
                }
            }
            Gate::Majority(a, b, c) => {
                for (first, second) in [(a, b), (a, c), (b, c)] {
                    both_ways([out, -of(first), -of(second)]);
                }
            }
        }
    }
}
