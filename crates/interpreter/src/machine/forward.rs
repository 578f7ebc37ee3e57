//! The calls that an intrinsic makes on behalf of its caller, as a statepoint does.

use std::rc::Rc;

use ir::{Attribute, AttributePosition, InstData, Name, Signature, Type, TypeKind};

use super::Machine;
use super::call::Call;
use crate::datum::Datum;
use crate::library;
use crate::program::{Contract, Written};
use crate::run::Completion;
use crate::stop::Result;
use crate::verdict::{Callee, Side};

/// The call within a call of an intrinsic.
pub(super) struct Forwarded<'a> {
    pub(super) callee: Callee,
    pub(super) arguments: &'a [Datum],
    pub(super) result: Type,
    /// Where `arguments` start among those of the intrinsic, if their attributes are written there.
    pub(super) first_argument: Option<u32>,
}

impl Machine<'_, '_> {
    pub(super) fn forward(&mut self, inner: Forwarded<'_>, outer: &Call<'_>) -> Result<Completion> {
        let name = if let Callee::Named(name) = inner.callee { Some(name) } else { None };
        let types: Vec<_> = inner.arguments.iter().map(|it| it.ty).collect();
        let header = name.and_then(|name| self.program.module.global(name));
        // A variadic callee has fewer parameters than it gets arguments.
        let own = header.and_then(|it| it.signature()).filter(|it| it.variadic);
        let fixed = own.map_or(types.len(), |it| it.parameters.len().min(types.len()));
        let signature = Signature {
            result: inner.result,
            parameters: &types[..fixed],
            variadic: own.is_some(),
        };
        let mut data = InstData::clone(outer.data);
        (data.ty, data.subject_type) = (inner.result, Type::new(TypeKind::Function(signature)));
        if let Some(header) = header.filter(|_| inner.first_argument.is_none()) {
            data.convention = header.convention;
        }
        let key = (outer.instruction(), name, types.len());
        let contract = (self.program.forwarded_contracts)
            .get(key, || Rc::new(self.forwarded_contract(&inner, name, &types, outer)));
        let library = name.and_then(library::classify);
        let is_trusted = self.side == Side::After && library.is_some();
        let mut arguments = inner.arguments.to_vec();
        if !is_trusted {
            self.constrain_arguments(&contract, &mut arguments)?;
        }
        self.note_unchecked(&contract);
        let call = Call { data: &data, contract: &contract, arguments: &arguments, ..*outer };
        let completion = match name {
            Some(name) if name.is_intrinsic() => self.call_intrinsic(name, &call)?,
            Some(name) => self.call_named(name, library, &call)?,
            None => self.call_unknown(inner.callee, None, &call)?,
        };
        if is_trusted { Ok(completion) } else { self.complete(&contract, completion) }
    }

    fn forwarded_contract(
        &self,
        inner: &Forwarded<'_>,
        callee: Option<Name>,
        types: &[Type],
        outer: &Call<'_>,
    ) -> Contract {
        let moved = |attribute: &Attribute| {
            let position = match attribute.position {
                AttributePosition::Function => AttributePosition::Function,
                AttributePosition::Parameter(index) => {
                    AttributePosition::Parameter(index.checked_sub(inner.first_argument?)?)
                }
                AttributePosition::Return => return None,
            };
            Some(Attribute { position, ..*attribute })
        };
        let written = outer.routine.function().attributes(outer.inst);
        let attributes: Vec<_> = written.iter().filter_map(moved).collect();
        let own =
            Written { program: self.program, owner: outer.routine.name, attributes: &attributes };
        let mut lists = vec![own];
        for program in self.world.programs {
            // As in any call, a declaration keeps what both modules say of it.
            let header = callee.and_then(|name| program.module.global(name));
            let header =
                header.filter(|it| !it.is_definition || std::ptr::eq(program, self.program));
            lists.extend(header.map(|it| Written {
                program,
                owner: it.name,
                attributes: &it.attributes,
            }));
        }
        Contract::new(&lists, types)
    }
}
