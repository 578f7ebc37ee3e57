use std::cmp::Ordering;

use crate::Opcode;
use crate::keywords::keywords;

keywords! {
    /// `ugt` and its kin mean unsigned to `icmp`, and unordered to `fcmp`.
    Predicate {
        Eq = "eq",
        Ne = "ne",
        Sgt = "sgt",
        Sge = "sge",
        Slt = "slt",
        Sle = "sle",
        Ugt = "ugt",
        Uge = "uge",
        Ult = "ult",
        Ule = "ule",
        Ueq = "ueq",
        Une = "une",
        Uno = "uno",
        Oeq = "oeq",
        One = "one",
        Ogt = "ogt",
        Oge = "oge",
        Olt = "olt",
        Ole = "ole",
        Ord = "ord",
        False = "false",
        True = "true",
    }
}

impl Predicate {
    /// Whether it goes with `icmp` or `fcmp`, whichever is given.
    pub fn suits(self, opcode: Opcode) -> bool {
        if opcode == Opcode::ICmp { self <= Self::Ule } else { self >= Self::Ugt }
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Self::Sgt | Self::Sge | Self::Slt | Self::Sle)
    }

    /// The predicate of `icmp` or `fcmp`, whichever is given, that holds when this one does not.
    pub fn inverse(self, opcode: Opcode) -> Self {
        use Predicate::*;
        self.other_of(match opcode {
            Opcode::ICmp => &[(Eq, Ne), (Slt, Sge), (Sgt, Sle), (Ult, Uge), (Ugt, Ule)],
            _ => &[
                (Oeq, Une),
                (One, Ueq),
                (Ogt, Ule),
                (Oge, Ult),
                (Olt, Uge),
                (Ole, Ugt),
                (Ord, Uno),
                (False, True),
            ],
        })
    }

    /// The predicate that says the same of the operands in the other order.
    pub fn swapped(self) -> Self {
        use Predicate::*;
        self.other_of(&[(Slt, Sgt), (Sle, Sge), (Ult, Ugt), (Ule, Uge), (Olt, Ogt), (Ole, Oge)])
    }

    fn other_of(self, pairs: &[(Self, Self)]) -> Self {
        let mut both_ways = pairs.iter().flat_map(|&(one, other)| [(one, other), (other, one)]);
        both_ways.find(|pair| pair.0 == self).map_or(self, |pair| pair.1)
    }

    /// Whether it holds of operands that are in `order`. `None` means that one of them is NaN.
    pub fn holds(self, order: Option<Ordering>) -> bool {
        use Predicate::*;
        let Some(order) = order else {
            return matches!(self, Ueq | Une | Ugt | Uge | Ult | Ule | Uno | True);
        };
        match self {
            Eq | Oeq | Ueq => order.is_eq(),
            Ne | One | Une => order.is_ne(),
            Sgt | Ugt | Ogt => order.is_gt(),
            Sge | Uge | Oge => order.is_ge(),
            Slt | Ult | Olt => order.is_lt(),
            Sle | Ule | Ole => order.is_le(),
            Ord | True => true,
            Uno | False => false,
        }
    }
}

#[test]
fn inverse_and_swapped_agree_with_every_order() {
    let orders = [Some(Ordering::Less), Some(Ordering::Equal), Some(Ordering::Greater), None];
    for (opcode, orders) in [(Opcode::ICmp, &orders[..3]), (Opcode::FCmp, &orders[..])] {
        for &predicate in Predicate::ALL.iter().filter(|it| it.suits(opcode)) {
            let (inverse, swapped) = (predicate.inverse(opcode), predicate.swapped());
            assert!(inverse.suits(opcode) && inverse.is_signed() == predicate.is_signed());
            for &order in orders {
                assert_ne!(inverse.holds(order), predicate.holds(order), "{predicate}");
                assert_eq!(swapped.holds(order.map(Ordering::reverse)), predicate.holds(order));
            }
        }
    }
}
