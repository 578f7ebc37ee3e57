//! The type of each result, and whether the written types of a statement suit its opcode.
//! Instructions and constant expressions share these rules.

use ir::{Feature, Flags, InstData, NoLayout, Opcode, Operand, Span, Type, TypeKind, ValueKind};

use super::Parser;

/// The mismatch has been reported, or a type that it depends on is unknown.
type Typed = Option<Type>;

impl Parser<'_> {
    /// Unknown when the operands do not suit the opcode.
    #[inline]
    pub(super) fn result_of(&mut self, inst: &InstData, operands: &[Operand]) -> Type {
        let opcode = inst.opcode;
        let ty = match opcode {
            Opcode::Load => self.access(operands[0], inst.ty, inst.type_span),
            Opcode::Store => self
                .access(operands[1], operands[0].ty, operands[0].full_span())
                .and(Some(Type::VOID)),
            Opcode::GetElementPtr => self.address(inst, operands),
            Opcode::Alloca => self.allocation(inst, operands.first()),
            Opcode::ICmp | Opcode::FCmp => self.comparison(opcode, operands),
            Opcode::Select => self.selection(operands),
            Opcode::VaArg if inst.ty.signature().is_some() || inst.ty == Type::METADATA => {
                self.fail(inst.type_span, format!("`va_arg` cannot give `{}`", inst.ty))
            }
            Opcode::Phi if inst.ty.signature().is_some() => self.fail(
                inst.type_span,
                format!("a `phi` cannot be of the function type `{}`", inst.ty),
            ),
            Opcode::Freeze => Some(operands[0].ty),
            Opcode::ExtractValue | Opcode::InsertValue => self.aggregate_access(opcode, operands),
            Opcode::ExtractElement | Opcode::InsertElement => self.vector_access(operands),
            Opcode::ShuffleVector => self.shuffle(operands),
            Opcode::CmpXchg => self.exchange(operands),
            Opcode::AtomicRmw => self.access(operands[0], operands[1].ty, operands[1].full_span()),
            _ if opcode.is_cast() => self.cast(inst, operands[0]),
            _ if opcode.is_int_binary() => {
                self.arithmetic(opcode, operands, Type::is_int, "integers")
            }
            _ if opcode.is_float_binary() || opcode == Opcode::FNeg => {
                self.arithmetic(opcode, operands, Type::is_float, "floating-point values")
            }
            _ => {
                self.control_flow(opcode, operands);
                Some(inst.ty)
            }
        };
        let ty = ty.unwrap_or(if opcode == Opcode::Store { Type::VOID } else { Type::UNKNOWN });
        if inst.flags.intersects(Flags::FAST) && opcode != Opcode::FCmp && !opcode.is_cast() {
            self.fast_math(inst, ty);
        }
        ty
    }

    #[cold]
    fn fail<T>(&mut self, span: Span, message: String) -> Option<T> {
        self.mismatch(span, message);
        None
    }

    #[inline]
    pub(super) fn require_type(&mut self, operand: &Operand, expected: Type) -> Option<()> {
        if operand.ty.matches(expected) {
            return Some(());
        }
        self.fail(operand.full_span(), format!("expected `{expected}`, found `{}`", operand.ty))
    }

    #[inline]
    fn require(&mut self, operand: Operand, holds: bool, what: &str) -> Option<()> {
        match holds {
            true => Some(()),
            false if self.module.resolve(operand.ty).is_unknown() => None,
            false => {
                self.fail(operand.full_span(), format!("expected {what}, found `{}`", operand.ty))
            }
        }
    }

    #[inline]
    fn require_sized(&mut self, ty: Type, span: Span) -> Option<()> {
        if ty.is_int() || ty == Type::PTR || ty.is_float() {
            return Some(());
        }
        match self.module.layout(ty) {
            Err(NoLayout::Unsized) => self.fail(span, format!("`{ty}` has no size")),
            Err(NoLayout::Recursive) => {
                self.fail(span, format!("`{ty}` has no size, since a struct in it holds itself"))
            }
            _ => Some(()),
        }
    }

    fn fast_math(&mut self, inst: &InstData, ty: Type) {
        match ty.kind() {
            TypeKind::Array { .. } => self.note(Feature::FastMathOnArray, inst.opcode_span),
            TypeKind::Struct { .. } => self.note(Feature::FastMathOnStruct, inst.opcode_span),
            _ => {}
        }
        let mut element = ty;
        while let TypeKind::Array { element: inner, .. } = element.kind() {
            element = inner;
        }
        if let TypeKind::Struct { fields: [first, rest @ ..], .. } = element.kind()
            && rest.iter().all(|it| it == first)
        {
            element = *first;
        }
        if !element.scalar().is_float() && !element.is_unknown() {
            self.mismatch(
                inst.opcode_span,
                format!("fast-math flags need a floating-point result, not `{ty}`"),
            );
        }
    }

    #[inline]
    fn arithmetic(
        &mut self,
        opcode: Opcode,
        operands: &[Operand],
        suits: fn(Type) -> bool,
        what: &str,
    ) -> Typed {
        let ty = operands[0].ty;
        if !suits(ty.scalar()) && !ty.is_unknown() {
            return self
                .fail(operands[0].full_span(), format!("`{opcode}` works on {what}, not `{ty}`"));
        }
        self.require_type(operands.last()?, ty)?;
        Some(ty)
    }

    fn comparison(&mut self, opcode: Opcode, operands: &[Operand]) -> Typed {
        let ty = if opcode == Opcode::ICmp {
            self.arithmetic(
                opcode,
                operands,
                |ty| ty.is_int() || ty.is_pointer(),
                "integers and pointers",
            )
        } else {
            self.arithmetic(opcode, operands, Type::is_float, "floating-point values")
        };
        ty.filter(|ty| !ty.is_unknown()).map(|ty| ty.with_scalar(Type::I1))
    }

    fn selection(&mut self, operands: &[Operand]) -> Typed {
        let &[condition, first, second] = operands else { return None };
        self.require_type(&second, first.ty)?;
        self.require(first, first.ty != Type::TOKEN, "a type that can be selected")?;
        if condition.ty != Type::I1 && !first.ty.is_unknown() {
            self.require_type(&condition, first.ty.with_scalar(Type::I1))?;
        }
        Some(first.ty)
    }

    #[inline]
    fn access(&mut self, address: Operand, ty: Type, span: Span) -> Typed {
        self.require_sized(ty, span)?;
        // The loaded type holds, whatever the address is.
        self.require(address, address.ty.is_pointer(), "a pointer");
        Some(ty)
    }

    fn exchange(&mut self, operands: &[Operand]) -> Typed {
        self.require_type(&operands[2], operands[1].ty)?;
        let ty = self.access(operands[0], operands[1].ty, operands[1].full_span())?;
        Some(Type::new(TypeKind::Struct { packed: false, fields: &[ty, Type::I1] }))
    }

    fn allocation(&mut self, inst: &InstData, count: Option<&Operand>) -> Typed {
        self.require_sized(inst.subject_type, inst.type_span)?;
        if let Some(&count) = count {
            self.require(count, count.ty.is_int(), "an integer");
        }
        Some(inst.ty)
    }

    fn address(&mut self, inst: &InstData, operands: &[Operand]) -> Typed {
        let (base, indices) = operands.split_first()?;
        let pointer = base.ty.scalar();
        self.require(*base, pointer.is_pointer(), "a pointer")?;
        let (mut shape, mut pointee) = (base.ty, inst.subject_type);
        if !indices.is_empty() {
            self.require_sized(pointee, inst.type_span)?;
        }
        for (position, &index) in indices.iter().enumerate() {
            if !index.ty.is_int() {
                self.require(index, index.ty.scalar().is_int(), "an integer")?;
                let lanes = shape.lanes().or(index.ty.lanes());
                self.require(
                    index,
                    lanes == index.ty.lanes(),
                    "as many elements as the other vectors have",
                )?;
                shape = index.ty;
            }
            if position > 0 {
                pointee = self.indexed_type(pointee, index)?;
            }
        }
        if pointer.pointee().is_none() || pointee.is_unknown() {
            return Some(shape.with_scalar(pointer.erased()));
        }
        let address_space = pointer.address_space()?;
        Some(
            shape.with_scalar(Type::new(TypeKind::Pointer {
                address_space,
                pointee: Some(pointee),
            })),
        )
    }

    fn indexed_type(&mut self, container: Type, index: Operand) -> Typed {
        let fields = match self.module.resolve(container).kind() {
            TypeKind::Array { element, .. } | TypeKind::Vector { element, .. } => {
                return Some(element);
            }
            TypeKind::Unknown => return Some(Type::UNKNOWN),
            TypeKind::Struct { fields, .. } => fields,
            _ => {
                return self
                    .fail(index.full_span(), format!("`{container}` cannot be indexed into"));
            }
        };
        let field = match self.function.kind(index.value) {
            _ if matches!(index.ty.lanes(), Some((_, true))) => None,
            ValueKind::Zero => Some(0),
            &ValueKind::Splat(element) => self.function.as_unsigned(element),
            ValueKind::Aggregate(lanes) if lanes.iter().all(|lane| *lane == lanes[0]) => {
                lanes.first().and_then(|&lane| self.function.as_unsigned(lane))
            }
            // LLVM folds these as it reads them.
            ValueKind::Expression(_) | ValueKind::Invalid => return Some(Type::UNKNOWN),
            _ => self.function.as_unsigned(index.value),
        };
        let Some(field) = field.filter(|_| index.ty.scalar() == Type::I32) else {
            return self.fail(
                index.full_span(),
                format!("an index into the struct `{container}` must be an `i32` constant"),
            );
        };
        let found = fields.get(field as usize).copied();
        found.or_else(|| {
            self.fail(index.span, format!("`{container}` has only {} fields", fields.len()))
        })
    }

    fn aggregate_access(&mut self, opcode: Opcode, operands: &[Operand]) -> Typed {
        let aggregate = operands[0];
        self.require(aggregate, aggregate.ty.is_aggregate(), "a struct or an array")?;
        let inserts = opcode == Opcode::InsertValue;
        let mut ty = aggregate.ty;
        for index in &operands[1 + usize::from(inserts)..] {
            let position = self.function.as_unsigned(index.value)?;
            let element = match ty.kind() {
                TypeKind::Array { len, .. } if position >= len => None,
                TypeKind::Vector { .. } => None,
                _ => self.module.element_type(ty, position),
            };
            ty = element
                .or_else(|| self.fail(index.span, format!("`{ty}` has no element {position}")))?;
        }
        if inserts {
            self.require_type(&operands[1], ty);
        }
        Some(if inserts { aggregate.ty } else { ty })
    }

    fn vector_access(&mut self, operands: &[Operand]) -> Typed {
        let (vector, index) = (operands[0], *operands.last()?);
        self.require(vector, vector.ty.lanes().is_some(), "a vector")?;
        self.require(index, index.ty.is_int(), "an integer");
        let [_, element, _] = operands else { return Some(vector.ty.scalar()) };
        self.require_type(element, vector.ty.scalar());
        Some(vector.ty)
    }

    fn shuffle(&mut self, operands: &[Operand]) -> Typed {
        let &[first, second, mask] = operands else { return None };
        self.require(first, first.ty.lanes().is_some(), "a vector")?;
        self.require_type(&second, first.ty)?;
        let (len, scalable) = first.ty.lanes()?;
        let suits = mask.ty.scalar() == Type::I32
            && mask.ty.lanes().is_some_and(|lanes| lanes.1 == scalable);
        self.require(mask, suits, "a mask that is a vector of `i32`")?;
        let kind = self.function.kind(mask.value);
        let lanes = if matches!(kind, ValueKind::Expression(_)) { &[] } else { kind.parts() };
        let mut chosen = lanes.iter().filter_map(|&lane| self.function.as_unsigned(lane));
        if kind.is_local() {
            return self.fail(mask.span, "the mask must be a constant".into());
        } else if scalable && chosen.clone().any(|lane| lane != 0) {
            return self
                .fail(mask.span, "the mask of scalable vectors is zero or undefined".into());
        } else if let Some(lane) = chosen.find(|&lane| lane >= 2 * u64::from(len)) {
            let message = format!(
                "the mask chooses element {lane}, but the two vectors have {}",
                2 * u64::from(len)
            );
            return self.fail(mask.span, message);
        }
        Some(mask.ty.with_scalar(first.ty.scalar()))
    }

    fn cast(&mut self, inst: &InstData, source: Operand) -> Typed {
        let (from, to) = (source.ty, inst.ty);
        if from.is_unknown() || to.is_unknown() {
            return Some(to);
        }
        let (a, b) = (from.scalar(), to.scalar());
        let bits = |ty| self.module.bit_width(ty);
        let (suits, needs) = match inst.opcode {
            Opcode::Trunc => {
                (a.is_int() && b.is_int() && bits(a) > bits(b), "an integer into a narrower one")
            }
            Opcode::ZExt | Opcode::SExt => {
                (a.is_int() && b.is_int() && bits(a) < bits(b), "an integer into a wider one")
            }
            Opcode::FpTrunc => {
                (a.is_float() && b.is_float() && bits(a) > bits(b), "a float into a narrower one")
            }
            Opcode::FpExt => {
                (a.is_float() && b.is_float() && bits(a) < bits(b), "a float into a wider one")
            }
            Opcode::FpToUi | Opcode::FpToSi => {
                (a.is_float() && b.is_int(), "a float into an integer")
            }
            Opcode::UiToFp | Opcode::SiToFp => {
                (a.is_int() && b.is_float(), "an integer into a float")
            }
            Opcode::PtrToInt => (a.is_pointer() && b.is_int(), "a pointer into an integer"),
            Opcode::PtrToAddr => {
                let is_as_wide = |space| {
                    !self.module.has_known_layout()
                        || b == Type::int(self.module.data_layout().index_bits(space))
                };
                (
                    b.is_int() && a.address_space().is_some_and(is_as_wide),
                    "a pointer into an integer as wide as its address",
                )
            }
            Opcode::IntToPtr => (a.is_int() && b.is_pointer(), "an integer into a pointer"),
            Opcode::AddrSpaceCast => (
                a.is_pointer() && b.is_pointer() && a.address_space() != b.address_space(),
                "a pointer into one of another address space",
            ),
            _ if is_byte(a) && b.is_pointer() || a.is_pointer() && is_byte(b) => (true, ""),
            _ if a.is_pointer() || b.is_pointer() => {
                let lanes = |ty: Type| ty.lanes().unwrap_or((1, false));
                (
                    a.address_space() == b.address_space() && lanes(from) == lanes(to),
                    "a pointer into one of the same address space",
                )
            }
            _ => {
                let scalable = |ty: Type| ty.lanes().is_some_and(|lanes| lanes.1);
                let same_width = bits(from) == bits(to) && scalable(from) == scalable(to);
                (
                    same_width && !from.is_aggregate() && !to.is_aggregate(),
                    "a scalar or vector into one of the same size",
                )
            }
        };
        let opcode = inst.opcode;
        let span = Span::new(source.start, inst.type_span.end);
        if !suits {
            self.mismatch(
                span,
                format!("`{opcode}` cannot turn `{from}` into `{to}`: it turns {needs}"),
            );
        } else if opcode != Opcode::BitCast && from.lanes() != to.lanes() {
            self.mismatch(span, format!("`{from}` and `{to}` differ in their number of elements"));
        }
        Some(to)
    }

    #[inline]
    fn control_flow(&mut self, opcode: Opcode, operands: &[Operand]) -> Option<()> {
        match (opcode, operands) {
            (Opcode::Br, [condition, _, _]) => self.require_type(condition, Type::I1),
            (Opcode::IndirectBr, [address, ..]) => {
                self.require(*address, address.ty.is_pointer(), "a pointer")
            }
            (Opcode::Switch, [value, _, cases @ ..]) => {
                self.require(*value, value.ty.is_int() || is_byte(value.ty), "an integer")?;
                cases.iter().step_by(2).try_for_each(|case| self.require_type(case, value.ty))
            }
            _ => Some(()),
        }
    }
}

fn is_byte(ty: Type) -> bool {
    matches!(ty.kind(), TypeKind::Byte(_))
}
