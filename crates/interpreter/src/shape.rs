//! A type as the flat list of its scalars.

use ir::{Layout, Module, Type, TypeKind};

use crate::stop::{Result, Stop};
use crate::value::Scalar;

const MAX_LEAVES: usize = 4096;
const MAX_WIDTH: u64 = 1 << 16;
/// For tokens and a target's own types, which are only ever passed along.
const HANDLE_WIDTH: u64 = 64;

pub(crate) struct Shape {
    pub(crate) leaves: Vec<Leaf>,
    /// Whether each leaf has bytes of its own in memory, unlike the lanes of `<8 x i1>`.
    pub(crate) is_addressable: bool,
    /// `None` for a type that cannot be in memory.
    pub(crate) layout: Option<Layout>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Leaf {
    pub(crate) ty: Type,
    pub(crate) width: u32,
    pub(crate) offset: i64,
}

impl Shape {
    /// A scalable vector has its least length.
    pub(crate) fn of(module: &Module, whole: Type) -> Result<Self> {
        let refuse = || Stop::unsupported(format_args!("the type `{whole}`"));
        let layout = module.layout(whole).ok();
        let mut shape = Self { leaves: Vec::new(), is_addressable: true, layout };
        let mut pending = vec![(whole, 0u64)];
        // The count of visits also ends a struct that holds itself.
        for _ in 0..4 * MAX_LEAVES {
            let Some((ty, offset)) = pending.pop() else { return Ok(shape) };
            let (len, element, stride) = match module.resolve(ty).kind() {
                TypeKind::Void => continue,
                TypeKind::Unknown => return Err(Stop::invalid()),
                TypeKind::Struct { fields, .. } => {
                    let offsets = module.field_offsets(ty);
                    shape.is_addressable &= offsets.is_some();
                    let place = |index: usize| offsets.as_ref().map_or(0, |offsets| offsets[index]);
                    let fields = fields.iter().enumerate().rev();
                    pending.extend(fields.map(|(at, &ty)| (ty, offset.wrapping_add(place(at)))));
                    (0, ty, 0)
                }
                TypeKind::Array { len, element } => {
                    (len, element, module.layout(element).map_err(|_| refuse())?.size)
                }
                TypeKind::Vector { len, element, .. } => {
                    let width = module.bit_width(element).ok_or_else(refuse)?;
                    shape.is_addressable &= width % 8 == 0;
                    (len.into(), element, width / 8)
                }
                _ => {
                    let width = module.bit_width(ty).unwrap_or(HANDLE_WIDTH);
                    if !(1..=MAX_WIDTH).contains(&width) {
                        break;
                    }
                    shape.leaves.push(Leaf { ty, width: width as u32, offset: offset as i64 });
                    continue;
                }
            };
            if len.saturating_add((shape.leaves.len() + pending.len()) as u64) > MAX_LEAVES as u64 {
                break;
            }
            let place = |index: u64| offset.wrapping_add(index.wrapping_mul(stride));
            pending.extend((0..len).rev().map(|index| (element, place(index))));
        }
        Err(refuse())
    }

    /// Whether `lanes` are a value of this shape.
    pub(crate) fn fits(&self, lanes: &[Scalar]) -> bool {
        let fits = |(leaf, lane): (&Leaf, &Scalar)| match lane {
            Scalar::Bits(bits) => bits.width() == leaf.width && !leaf.ty.is_pointer(),
            Scalar::Pointer(_) => leaf.ty.is_pointer(),
            Scalar::Undef | Scalar::Poison => true,
            Scalar::Partial(_) | Scalar::Unknown => false,
        };
        self.leaves.len() == lanes.len() && self.leaves.iter().zip(lanes).all(fits)
    }
}

impl Leaf {
    /// A scalar, or a lane of a vector.
    #[inline]
    pub(crate) fn of(module: &Module, ty: Type) -> Result<Self> {
        let ty = if ty.is_int() { ty } else { ty.scalar() };
        match ty.int_bits().map(u64::from).or_else(|| module.bit_width(ty)) {
            Some(width @ 1..=MAX_WIDTH) => Ok(Self { ty, width: width as u32, offset: 0 }),
            _ => Err(Stop::unsupported(format_args!("the type `{ty}`"))),
        }
    }

    pub(crate) fn int(width: u32) -> Self {
        Self { ty: Type::int(width), width, offset: 0 }
    }

    pub(crate) fn size(self) -> usize {
        self.width.div_ceil(8) as usize
    }
}
