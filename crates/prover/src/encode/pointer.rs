//! Making pointers: `alloca`, `getelementptr` and `inttoptr`.

use ir::{Flags, GepStep, Inst, Opcode, Type, Value};

use super::instruction::{Operation, constant_index};
use super::integer::overflows;
use super::objects::{BASIS_BITS, OBJECT_BITS};
use super::{Encoder, INTEGER, Kind, Lane, Lanes, NO_OBJECT, Place, unsupported};
use crate::Unknown;
use crate::term::{Op, Term};

impl<'g> Encoder<'_, 'g> {
    pub(super) fn null_is_valid(&mut self, ty: Type) -> bool {
        let is_valid = self.contract.null_is_valid || ty.address_space() != Some(0);
        self.world.objects.is_flat &= !is_valid;
        is_valid
    }

    pub(super) fn pointer_at(&mut self, address: Term<'g>, ty: Type) -> Lane<'g> {
        let is_null = address.is(0) & self.graph.truth(!self.null_is_valid(ty));
        let [none, any] = [NO_OBJECT, INTEGER].map(|number| self.world.objects.id(number));
        Lane::pointer(address, is_null.select(none, any))
    }

    /// The pointer with the provenance by which it accesses memory. One that was made of an integer
    /// gets that of whatever is at its address.
    pub(super) fn resolve(&self, pointer: Lane<'g>) -> Lane<'g> {
        let is_integer = pointer.object.is(INTEGER);
        if is_integer.is_zero() {
            return pointer;
        }
        let arguments = [pointer.bits, self.state.generation];
        let owner = self.graph.make(Op::Apply("owner", 0), OBJECT_BITS + BASIS_BITS, &arguments);
        let object =
            self.world.objects.reachable(owner.extract(0, OBJECT_BITS), &self.state.escaped);
        let basis = self.any_basis(owner.extract(OBJECT_BITS, BASIS_BITS));
        Lane::select(is_integer, Lane { object, basis, ..pointer }, pointer)
    }

    /// For a pointer that comes from elsewhere, and may be based on any parameter.
    pub(super) fn any_basis(&self, bits: Term<'g>) -> Term<'g> {
        if self.contract.has_bases { bits } else { bits.like(0u8) }
    }

    pub(super) fn alloca(&mut self, inst: Inst) -> Result<Lane<'g>, Unknown> {
        let (function, data) = (self.function, &self.function[inst]);
        let alloca = function.as_alloca(inst).expect("an alloca");
        let count = alloca.count().map_or(Some(1), |count| function.as_unsigned(count.value));
        let layout =
            self.module.layout(alloca.allocated_type()).ok().filter(|layout| !layout.scalable);
        let size = count.zip(layout).and_then(|(count, layout)| count.checked_mul(layout.size));
        let (Some(size), Some(layout), Some(result)) = (size, layout, data.result) else {
            return unsupported("an `alloca` whose size is not fixed");
        };
        if data.flags.intersects(Flags::INALLOCA | Flags::SWIFTERROR) {
            return unsupported("an `alloca` that is part of a calling convention");
        }
        self.width(data.ty)?;
        self.null_is_valid(data.ty);
        let align = data.align().unwrap_or(layout.preferred_align);
        let (may_escape, has_lifetime) =
            self.contract.alloca_uses.get(&result).copied().unwrap_or_default();
        let name = function.text_name(result).map(str::to_owned);
        let index = match self.counterpart(size, align, may_escape, name.as_deref()) {
            Some(index) => index,
            None => {
                let is_unmatched = !self.is_before;
                let kind = Kind::Stack {
                    name,
                    may_escape,
                    has_lifetime,
                    is_unmatched,
                    is_address_used: false,
                };
                self.world.objects.add(size, true, align, kind)?;
                self.world.objects.own.len() - 1
            }
        };
        let object = &mut self.world.objects.own[index];
        if let Kind::Stack { has_lifetime: either, is_unmatched, .. } = &mut object.kind {
            *either |= has_lifetime;
            *is_unmatched &= !self.is_before;
        }
        self.state.know_objects(index + 1);
        self.state.dead[index] = self.graph.truth(has_lifetime);
        Ok(Lane::pointer(object.address, object.id))
    }

    /// An `alloca` of the function after whose place this one of the function before can take.
    fn counterpart(
        &self,
        size: u64,
        align: u64,
        escapes: bool,
        wanted: Option<&str>,
    ) -> Option<usize> {
        let candidates = self.world.objects.own.iter().enumerate().filter_map(|(index, object)| {
            let Kind::Stack { name, may_escape, is_unmatched: true, .. } = &object.kind else {
                return None;
            };
            let is_namesake = wanted.is_some() && name.as_deref() == wanted;
            let fits = self.is_before && object.size == size && object.align >= align;
            (fits && (is_namesake || *may_escape == escapes)).then_some((!is_namesake, index))
        });
        candidates.min().map(|candidate| candidate.1)
    }

    /// Notes which `alloca`s are stored or passed to a call, and which have lifetime markers.
    pub(super) fn find_alloca_uses(&mut self) {
        let function = self.function;
        let underlying = |mut value: Value| {
            for _ in 0..16 {
                let inst = function.as_inst(value)?;
                value = match function[inst].opcode {
                    Opcode::Alloca => return Some(value),
                    Opcode::BitCast => function.as_cast(inst)?.source().value,
                    _ => function.as_gep(inst)?.base().value,
                };
            }
            None
        };
        for inst in function.insts() {
            let stored = function.as_store(inst).map(|store| store.value());
            let passed = function.as_call(inst).map_or(&[][..], |call| call.arguments());
            let intrinsic = function.intrinsic(inst);
            for alloca in
                stored.iter().chain(passed).filter_map(|operand| underlying(operand.value))
            {
                let (may_escape, has_lifetime) =
                    self.contract.alloca_uses.entry(alloca).or_default();
                *may_escape |= intrinsic.is_none();
                *has_lifetime |= intrinsic == Some(ir::Intrinsic::LifetimeStart);
            }
        }
    }

    pub(super) fn compare_addresses(&mut self, left: Lane<'g>, right: Lane<'g>) {
        for (pointer, other) in [(left, right), (right, left)] {
            self.capture(pointer);
            if pointer.object != other.object && !other.bits.is_zero() {
                self.use_address(pointer);
            }
        }
    }

    /// For `ptrtoint`.
    pub(super) fn expose(&mut self, pointer: Lane<'g>) {
        self.escape(pointer);
        self.use_address(pointer);
    }

    fn use_address(&mut self, pointer: Lane<'g>) {
        for object in &mut self.world.objects.own {
            if let Kind::Stack { is_address_used, .. } = &mut object.kind {
                *is_address_used |= !pointer.object.equals(object.id).is_zero();
            }
        }
    }

    /// From now on a callee may know of the pointer's object.
    pub(super) fn escape(&mut self, pointer: Lane<'g>) {
        if !pointer.is_pointer {
            return;
        }
        self.capture(pointer);
        self.state.know_objects(self.world.objects.own.len());
        for (object, escaped) in self.world.objects.own.iter().zip(&mut self.state.escaped) {
            // Which of several objects an `undef` stands for must not decide what a callee sees.
            let is_it = pointer.object.equals(object.id);
            *escaped |= if is_it.contents().undef { is_it.like(true) } else { is_it };
        }
    }

    fn capture(&mut self, pointer: Lane<'g>) {
        let is_promised = self.contract.uncaptured.iter().map(|&basis| pointer.basis.is(basis));
        self.undefined_if(self.graph.any(is_promised));
    }

    pub(super) fn get_element_ptr(
        &mut self,
        operation: &Operation<'g>,
    ) -> Result<Lanes<'g>, Unknown> {
        let [_base, indices @ ..] = &*operation.operands else { return Err(operation.malformed()) };
        let indices = indices.iter().map(|(_, lanes)| Some(constant_index(lanes)? as i64));
        let steps: Option<Vec<_>> =
            self.module.gep_steps(operation.subject_type, indices).collect();
        let Some(steps) = steps else {
            return unsupported("a `getelementptr` into a type of no fixed size");
        };
        self.lanewise(operation, |encoder, lanes| match lanes {
            [base, indices @ ..] => Ok(encoder.offset(*base, indices, &steps, operation.flags)),
            [] => Err(operation.malformed()),
        })
    }

    fn offset(
        &self,
        base: Lane<'g>,
        indices: &[Lane<'g>],
        steps: &[GepStep],
        flags: Flags,
    ) -> Lane<'g> {
        let (graph, width, objects) = (self.graph, base.bits.width(), &self.world.objects);
        let is_inbounds = flags.contains(Flags::INBOUNDS);
        let modes = [
            (true, is_inbounds || flags.contains(Flags::NUSW)),
            (false, flags.contains(Flags::NUW)),
        ];
        let modes = || modes.into_iter().filter(|mode| mode.1).map(|mode| mode.0);
        let contains =
            |address| objects.contains(Place { object: base.object, address }, graph.zero(width));
        let (mut address, mut total, mut poison) = (base.bits, graph.zero(width), base.poison);
        let (mut moves, mut stays_inside) = (graph.truth(false), graph.truth(true));
        for (index, step) in indices.iter().zip(steps) {
            poison |= index.poison;
            let narrow = index.bits.resize_signed(width);
            let (count, stride) = match *step {
                GepStep::Field(offset) => (address.like(1u8), address.like(offset)),
                GepStep::Stride(stride) => (narrow, address.like(stride)),
            };
            let offset = count * stride;
            for signed in modes() {
                if index.bits.width() > width {
                    let wide = index.bits.width();
                    poison |= index.bits.differs(if signed {
                        narrow.resize_signed(wide)
                    } else {
                        narrow.resize(wide)
                    });
                }
                poison |= overflows(Opcode::Mul, signed, count, stride)
                    | overflows(Opcode::Add, signed, total, offset);
                let next = address + offset;
                poison |= match signed {
                    true => offset.sign().select(address.ult(next), next.ult(address)),
                    false => next.ult(address),
                };
            }
            (address, total, moves) = (address + offset, total + offset, moves | !index.bits.is(0));
            if is_inbounds {
                stays_inside &= contains(address);
            }
        }
        if is_inbounds && !moves.is_zero() {
            // The end of one object may be the start of the next, so an integer's object is not known.
            let of_integer = graph.make(Op::Apply("inbounds", 0), 1, &[base.bits, address]);
            poison |= moves
                & !base.object.is(INTEGER).select(of_integer, stays_inside & contains(base.bits));
        }
        Lane { bits: address, poison, ..base }
    }
}
