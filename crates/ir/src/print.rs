//! Types and operands as text.

use std::fmt::{self, Display, Formatter};

use crate::name::write_quoted_if_needed;
use crate::{
    ConstantExpression, Flags, FloatType, LocalName, Metadata, Module, Name, Opcode, Pool,
    Signature, Type, TypeKind, Value, ValueKind,
};

impl Display for Type {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.kind() {
            TypeKind::Unknown => f.write_str("?"),
            TypeKind::Void => f.write_str("void"),
            TypeKind::Label => f.write_str("label"),
            TypeKind::Token => f.write_str("token"),
            TypeKind::Metadata => f.write_str("metadata"),
            TypeKind::X86Mmx => f.write_str("x86_mmx"),
            TypeKind::X86Amx => f.write_str("x86_amx"),
            TypeKind::Float(format) => format.fmt(f),
            TypeKind::Int(bits) => write!(f, "i{bits}"),
            TypeKind::Byte(bits) => write!(f, "b{bits}"),
            TypeKind::Pointer { address_space, pointee } => match (pointee, address_space) {
                (None, 0) => f.write_str("ptr"),
                (None, _) => write!(f, "ptr addrspace({address_space})"),
                (Some(pointee), 0) => write!(f, "{pointee}*"),
                (Some(pointee), _) => write!(f, "{pointee} addrspace({address_space})*"),
            },
            TypeKind::Vector { len, scalable, element } => {
                write!(f, "<{}{len} x {element}>", if scalable { "vscale x " } else { "" })
            }
            TypeKind::Array { len, element } => write!(f, "[{len} x {element}]"),
            TypeKind::Struct { packed, fields } => write_struct(f, packed, fields.iter()),
            TypeKind::Named(name) => write!(f, "%{name}"),
            TypeKind::Function(signature) => {
                write!(f, "{} ({})", signature.result, signature.parameter_list())
            }
            TypeKind::Target { name, types, integers } => {
                write!(f, "target(\"{}\"", name.as_str())?;
                types.iter().try_for_each(|ty| write!(f, ", {ty}"))?;
                integers.iter().try_for_each(|int| write!(f, ", {int}"))?;
                f.write_str(")")
            }
        }
    }
}

impl fmt::Debug for Type {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}

impl Signature<'_> {
    /// The `declare` of a function of this type.
    pub fn declaration(self, name: Name) -> String {
        format!("declare {} @{name}({})", self.result, self.parameter_list())
    }

    fn parameter_list(self) -> impl Display {
        let parameters = self.parameters.iter().map(|ty| ty as &dyn Display);
        commas(parameters.chain(self.variadic.then_some(&"..." as &dyn Display)))
    }
}

impl Display for LocalName<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => write!(f, "{number}"),
            Self::Text(text) => write_quoted_if_needed(f, text),
        }
    }
}

/// The flags that follow an opcode, each after a space.
impl Display for Flags {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut left = *self;
        for &(keyword, flag) in Self::KEYWORDS {
            if left.contains(flag) {
                left -= flag;
                write!(f, " {keyword}")?;
            }
        }
        Ok(())
    }
}

impl Pool {
    /// A local's name with its `%`, for messages.
    pub fn local(&self, value: Value) -> impl Display {
        fmt::from_fn(move |f| match self.name(value) {
            Some(name) => write!(f, "%{name}"),
            None => f.write_str("%?"),
        })
    }

    /// A value as an operand, without its type. Metadata that is not a reference, and `inrange`,
    /// are only in the text.
    pub fn display(&self, module: &Module, value: Value) -> impl Display {
        fmt::from_fn(move |f| self.write_value(f, module, value))
    }

    fn write_value(&self, f: &mut Formatter<'_>, module: &Module, value: Value) -> fmt::Result {
        let ty = self.type_of(value);
        match self.kind(value) {
            ValueKind::Parameter(_)
            | ValueKind::Result(_)
            | ValueKind::Block(_)
            | ValueKind::Undefined => self.local(value).fmt(f),
            ValueKind::Global(name) => write!(f, "@{name}"),
            ValueKind::Int(int) if ty == Type::I1 => write!(f, "{}", *int != 0),
            ValueKind::Int(int) => write!(f, "{int}"),
            ValueKind::WideInt(words) => {
                f.write_str("u0x")?;
                words.iter().rev().try_for_each(|word| write!(f, "{word:016X}"))
            }
            ValueKind::Float(_) | ValueKind::WideFloat(_) => {
                let format = ty.float_type().unwrap_or(FloatType::Double);
                f.write_str(&format.literal(self.float_bits(value).unwrap_or_default()))
            }
            ValueKind::Null => f.write_str("null"),
            ValueKind::None => f.write_str("none"),
            ValueKind::Zero => f.write_str("zeroinitializer"),
            ValueKind::Undef => f.write_str("undef"),
            ValueKind::Poison => f.write_str("poison"),
            ValueKind::Bytes(bytes) => write!(f, "c\"{}\"", crate::escape(bytes)),
            ValueKind::Aggregate(elements) => {
                let elements = self.typed(module, elements);
                match module.resolve(ty).kind() {
                    TypeKind::Vector { .. } => write!(f, "<{}>", commas(elements)),
                    TypeKind::Struct { packed, .. } => write_struct(f, packed, elements),
                    _ => write!(f, "[{}]", commas(elements)),
                }
            }
            kind @ ValueKind::Splat(_) => {
                write!(f, "splat ({})", commas(self.typed(module, kind.parts())))
            }
            ValueKind::PtrAuth(parts) => {
                write!(f, "ptrauth ({})", commas(self.typed(module, parts)))
            }
            ValueKind::Expression(expression) => self.write_expression(f, module, expression, ty),
            ValueKind::BlockAddress { function, block } => {
                write!(f, "blockaddress(@{function}, %{block})")
            }
            ValueKind::DsoLocalEquivalent(name) => write!(f, "dso_local_equivalent @{name}"),
            ValueKind::NoCfi(name) => write!(f, "no_cfi @{name}"),
            ValueKind::Assembly(assembly) => f.write_str(&assembly.text),
            ValueKind::Metadata(Metadata::Reference(id)) => write!(f, "!{id}"),
            ValueKind::Metadata(_) | ValueKind::Invalid => f.write_str("?"),
        }
    }

    fn write_expression(
        &self,
        f: &mut Formatter<'_>,
        module: &Module,
        expression: &ConstantExpression,
        ty: Type,
    ) -> fmt::Result {
        write!(f, "{}{}", expression.opcode, expression.flags)?;
        expression.predicate.iter().try_for_each(|predicate| write!(f, " {predicate}"))?;
        f.write_str(" (")?;
        let typed_count = match expression.opcode {
            Opcode::ExtractValue => 1,
            Opcode::InsertValue => 2,
            _ => expression.operands.len(),
        };
        let (operands, indices) = expression.operands.split_at(typed_count);
        if expression.opcode == Opcode::GetElementPtr {
            write!(f, "{}, ", expression.subject_type)?;
        }
        commas(self.typed(module, operands)).fmt(f)?;
        indices.iter().try_for_each(|&index| write!(f, ", {}", self.display(module, index)))?;
        if expression.opcode.is_cast() { write!(f, " to {ty})") } else { f.write_str(")") }
    }

    fn typed(
        &self,
        module: &Module,
        values: &[Value],
    ) -> impl ExactSizeIterator<Item = impl Display> + Clone {
        values.iter().map(move |&value| {
            fmt::from_fn(move |f| {
                write!(f, "{} ", self.type_of(value))?;
                self.write_value(f, module, value)
            })
        })
    }
}

fn commas(elements: impl Iterator<Item = impl Display> + Clone) -> impl Display {
    fmt::from_fn(move |f| {
        let mut separator = "";
        elements.clone().try_for_each(|element| {
            write!(f, "{}{element}", std::mem::replace(&mut separator, ", "))
        })
    })
}

fn write_struct(
    f: &mut Formatter<'_>,
    packed: bool,
    fields: impl ExactSizeIterator<Item = impl Display> + Clone,
) -> fmt::Result {
    let (open, close) = if packed { ("<{", "}>") } else { ("{", "}") };
    let space = if fields.len() == 0 { "" } else { " " };
    write!(f, "{open}{space}{}{space}{close}", commas(fields))
}
