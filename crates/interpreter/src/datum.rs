//! A value in a register: its lanes, and what they depend on.

use std::ops::Deref;
use std::rc::Rc;

use ir::Type;

use crate::stop::Result;
use crate::taint::Taint;
use crate::trace::NodeId;
use crate::value::Scalar;
use crate::verdict::Typed;

#[derive(Clone, Debug)]
pub(crate) struct Datum {
    pub(crate) ty: Type,
    pub(crate) lanes: Lanes,
    pub(crate) taint: Taint,
    /// How the input led to it. The lanes of an aggregate have consecutive nodes.
    pub(crate) node: NodeId,
}

/// A value of any type, flattened to the scalars of its [`Shape`](crate::shape::Shape).
#[derive(Clone, Debug)]
pub(crate) enum Lanes {
    None,
    One(Scalar),
    Many(Rc<[Scalar]>),
}

impl Datum {
    pub(crate) const VOID: Self =
        Self { ty: Type::VOID, lanes: Lanes::None, taint: Taint::empty(), node: NodeId::NONE };

    pub(crate) fn new(ty: Type, lanes: impl Into<Lanes>) -> Self {
        Self { ty, lanes: lanes.into(), taint: Taint::empty(), node: NodeId::NONE }
    }

    /// The first lane.
    #[inline]
    pub(crate) fn scalar(&self) -> &Scalar {
        self.lanes.lane(0)
    }

    pub(crate) fn typed(&self) -> Typed {
        Typed { ty: self.ty, lanes: self.lanes.to_vec() }
    }
}

impl Lanes {
    #[inline]
    pub(crate) fn build(
        count: usize,
        mut lane: impl FnMut(usize) -> Result<Scalar>,
    ) -> Result<Self> {
        match count {
            0 => Ok(Self::None),
            1 => lane(0).map(Self::One),
            _ => (0..count).map(lane).collect::<Result<_>>().map(Self::Many),
        }
    }

    /// A lone scalar stands for every lane, as the condition of a `select` does.
    #[inline]
    pub(crate) fn lane(&self, index: usize) -> &Scalar {
        match self {
            Self::One(scalar) => scalar,
            Self::None => &Scalar::Unknown,
            Self::Many(lanes) => lanes.get(index).unwrap_or(&Scalar::Unknown),
        }
    }
}

impl From<Scalar> for Lanes {
    fn from(scalar: Scalar) -> Self {
        Self::One(scalar)
    }
}

impl From<Vec<Scalar>> for Lanes {
    fn from(mut lanes: Vec<Scalar>) -> Self {
        match lanes.len() {
            0 => Self::None,
            1 => Self::One(lanes.remove(0)),
            _ => Self::Many(lanes.into()),
        }
    }
}

impl Deref for Lanes {
    type Target = [Scalar];

    #[inline]
    fn deref(&self) -> &[Scalar] {
        match self {
            Self::None => &[],
            Self::One(scalar) => std::slice::from_ref(scalar),
            Self::Many(lanes) => lanes,
        }
    }
}
