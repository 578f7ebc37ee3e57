//! Sizes, alignments and offsets under a module's data layout.

use crate::data_layout::Alignments;
use crate::{DataLayout, Module, Name, Type, TypeKind};

/// In bytes. The sizes of a scalable type are those at `vscale` 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    /// The distance between two of them in an array.
    pub size: u64,
    /// What a `store` writes.
    pub store_size: u64,
    pub align: u64,
    pub preferred_align: u64,
    pub scalable: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoLayout {
    /// A function, `void`, `token`, `label`, or what holds an opaque struct.
    Unsized,
    /// It holds a struct that holds itself.
    Recursive,
    /// It is broken, undefined, or up to a target.
    Unknown,
    /// It has a size, but the module has no data layout and its triple is not known.
    UnknownTarget,
}

impl Module {
    pub fn layout(&self, ty: Type) -> Result<Layout, NoLayout> {
        let found = self.assumed_layout(ty)?;
        if self.has_known_layout() { Ok(found) } else { Err(NoLayout::UnknownTarget) }
    }

    /// Whether its size is a multiple of `vscale`, which no target changes.
    #[inline]
    pub fn is_scalable(&self, ty: Type) -> bool {
        !ty.is_int()
            && !ty.is_pointer()
            && self.assumed_layout(ty).is_ok_and(|layout| layout.scalable)
    }

    fn assumed_layout(&self, ty: Type) -> Result<Layout, NoLayout> {
        layout(self.data_layout(), ty, &|name| self.struct_layout(name))
    }

    /// [`Layout::size`], where that is known and fixed.
    pub fn size_of(&self, ty: Type) -> Option<u64> {
        self.layout(ty).ok().filter(|layout| !layout.scalable).map(|layout| layout.size)
    }

    /// The offset of each field of a struct, identified or literal.
    pub fn field_offsets(&self, ty: Type) -> Option<Vec<u64>> {
        let TypeKind::Struct { packed, fields } = self.resolve(ty).kind() else { return None };
        let mut end = 0;
        fields
            .iter()
            .map(|&field| Some(place(&mut end, self.layout(field).ok()?, packed)))
            .collect()
    }

    /// One of [`Self::field_offsets`], for less work.
    pub(crate) fn field_offset(&self, ty: Type, index: usize) -> Option<u64> {
        let TypeKind::Struct { packed, fields } = self.resolve(ty).kind() else { return None };
        let mut end = 0;
        let mut fields = fields.get(..=index)?.iter();
        fields.try_fold(0, |_, &field| Some(place(&mut end, self.layout(field).ok()?, packed)))
    }

    /// The width of a scalar, or of a vector at `vscale` 1.
    pub fn bit_width(&self, ty: Type) -> Option<u64> {
        bit_width(self.data_layout(), ty)
            .filter(|_| self.has_known_layout() || !ty.scalar().is_pointer())
    }
}

fn bit_width(data_layout: &DataLayout, ty: Type) -> Option<u64> {
    let scalar = match ty.scalar().kind() {
        TypeKind::Int(bits) | TypeKind::Byte(bits) => bits,
        TypeKind::Float(format) => format.bits(),
        TypeKind::Pointer { address_space, .. } => data_layout.pointer_bits(address_space),
        TypeKind::X86Mmx => 64,
        TypeKind::X86Amx => 8192,
        _ => return None,
    };
    Some(u64::from(scalar) * u64::from(ty.lanes().map_or(1, |(len, _)| len)))
}

/// Gives the field's offset, and moves `end` past it.
fn place(end: &mut u64, field: Layout, packed: bool) -> u64 {
    let offset = if packed { *end } else { align_up(*end, field.align) };
    *end = offset.wrapping_add(field.size);
    offset
}

fn align_up(size: u64, align: u64) -> u64 {
    size.wrapping_add(align - 1) & !(align - 1)
}

pub(crate) fn layout(
    data_layout: &DataLayout,
    ty: Type,
    of_struct: &impl Fn(Name) -> Result<Layout, NoLayout>,
) -> Result<Layout, NoLayout> {
    let scalar = |alignments: &dyn Fn(u64) -> Alignments| {
        let bits = bit_width(data_layout, ty).ok_or(NoLayout::Unknown)?;
        let (store_size, Alignments { abi, preferred }) = (bits.div_ceil(8), alignments(bits));
        let (size, scalable) = (align_up(store_size, abi), matches!(ty.lanes(), Some((_, true))));
        Ok(Layout { size, store_size, align: abi, preferred_align: preferred, scalable })
    };
    let by_letter = |letter| scalar(&|bits| data_layout.scalar_alignments(letter, bits));
    match ty.kind() {
        TypeKind::Int(_) | TypeKind::Byte(_) => by_letter(b'i'),
        TypeKind::Float(_) => by_letter(b'f'),
        TypeKind::Vector { .. } | TypeKind::X86Mmx => by_letter(b'v'),
        TypeKind::X86Amx => scalar(&|_| Alignments { abi: 64, preferred: 64 }),
        TypeKind::Pointer { address_space, .. } => {
            scalar(&|_| data_layout.pointer_alignments(address_space))
        }
        TypeKind::Array { len, element } => {
            let element = layout(data_layout, element, of_struct)?;
            let size = element.size.wrapping_mul(len);
            Ok(Layout { size, store_size: size, ..element })
        }
        TypeKind::Struct { packed, fields } => {
            let (mut end, mut widest, mut scalable) = (0, 1, false);
            for &field in fields {
                let field = layout(data_layout, field, of_struct)?;
                place(&mut end, field, packed);
                widest = widest.max(if packed { 1 } else { field.align });
                scalable |= field.scalable;
            }
            let floor = data_layout.scalar_alignments(b'a', 0);
            let align = if packed { 1 } else { widest.max(floor.abi) };
            let store_size = align_up(end, widest);
            let (size, preferred_align) =
                (align_up(store_size, align), widest.max(floor.preferred));
            Ok(Layout { size, store_size, align, preferred_align, scalable })
        }
        TypeKind::Named(name) => of_struct(name),
        TypeKind::Unknown | TypeKind::Target { .. } => Err(NoLayout::Unknown),
        TypeKind::Void
        | TypeKind::Label
        | TypeKind::Token
        | TypeKind::Metadata
        | TypeKind::Function(_) => Err(NoLayout::Unsized),
    }
}
