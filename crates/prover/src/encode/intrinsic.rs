//! Sends each intrinsic that has a model to it. The others are calls like any other.

use ir::{
    Access, AttributeKind, AttributeMeaning, AttributePosition, Family, Inst, Intrinsic, Opcode,
    Operand,
};

use super::access::Request;
use super::facts::Fact;
use super::instruction::Operation;
use super::integer_intrinsic::{combine, lanewise, with_overflow};
use super::memory::Change;
use super::promises::expand;
use super::{Encoder, Kind, Lane, Lanes, Place, unsupported};
use crate::Unknown;

impl<'g> Encoder<'_, 'g> {
    /// `None` if the call has no model.
    pub(super) fn intrinsic(
        &mut self,
        inst: Inst,
        arguments: &[Lanes<'g>],
    ) -> Result<Option<Lanes<'g>>, Unknown> {
        use Intrinsic as I;
        let (function, graph) = (self.function, self.graph);
        let call = function.as_call(inst).expect("a call");
        let fits = |it: &Intrinsic| {
            call.signature().is_some_and(|signature| it.form_of(self.module, signature).is_some())
        };
        let Some(intrinsic) = call.intrinsic().filter(fits) else { return Ok(None) };
        if intrinsic != I::Assume && !function.bundles(inst).is_empty() {
            return Ok(None);
        }
        let first: Vec<_> = arguments.iter().filter_map(|lanes| lanes.first().copied()).collect();
        let is_poison = |lanes: &[Lane<'g>]| graph.any(lanes.iter().map(|lane| lane.poison));
        let lanes = match (intrinsic, first.as_slice(), arguments) {
            (I::Donothing | I::NoaliasScopeDecl, ..) => Vec::new(),
            (
                I::Expect | I::ExpectWithProbability | I::SsaCopy | I::ThreadlocalAddress,
                _,
                [value, ..],
            ) => value.clone(),
            (I::Assume, &[condition], _) => self.assume(inst, condition).map(|()| Vec::new())?,
            (I::LifetimeStart | I::LifetimeEnd, &[.., pointer], _) => {
                self.mark_lifetime(intrinsic, pointer).map(|()| Vec::new())?
            }
            (
                I::Memcpy | I::MemcpyInline | I::Memmove | I::Memset | I::MemsetInline,
                &[to, from, size, is_volatile],
                _,
            ) if is_volatile.bits.is_zero() => {
                self.transfer(inst, intrinsic, [to, from, size]).map(|()| Vec::new())?
            }
            (I::Ptrmask, _, [pointers, masks]) => {
                let pairs = pointers.iter().zip(masks);
                let masked = |(pointer, mask): (&Lane<'g>, &Lane<'g>)| Lane {
                    bits: pointer.bits & mask.bits.resize(pointer.bits.width()),
                    ..pointer.poison_if(mask.poison)
                };
                pairs.map(masked).collect()
            }
            (I::VectorReverse, _, [vector]) => vector.iter().rev().copied().collect(),
            (_, &[lane], [vector]) if combine(intrinsic, lane.bits, lane.bits).is_some() => {
                let total = vector
                    .iter()
                    .map(|it| it.bits)
                    .reduce(|x, y| combine(intrinsic, x, y).unwrap_or(x));
                vec![Lane::new(total.unwrap_or(lane.bits), is_poison(vector))]
            }
            (_, &[x, y], [left, right]) if with_overflow(intrinsic, x.bits, y.bits).is_some() => {
                let pairs = || left.iter().zip(right);
                let part = |index: usize| {
                    pairs().filter_map(move |(x, y)| {
                        Some(Lane::new(
                            with_overflow(intrinsic, x.bits, y.bits)?[index],
                            x.poison | y.poison,
                        ))
                    })
                };
                part(0).chain(part(1)).collect()
            }
            _ => match self.numeric_intrinsic(inst, intrinsic, arguments)? {
                Some(lanes) => lanes,
                None => return Ok(None),
            },
        };
        self.no_call_promises(inst, intrinsic)?;
        let data = &function[inst];
        let describe = || format!("{intrinsic:?} {} {:?}", data.subject_type, data.flags);
        Ok(Some(self.spread(lanes, &arguments.concat(), describe)))
    }

    fn numeric_intrinsic(
        &mut self,
        inst: Inst,
        intrinsic: Intrinsic,
        arguments: &[Lanes<'g>],
    ) -> Result<Option<Lanes<'g>>, Unknown> {
        use Intrinsic as I;
        let (data, operands) = (&self.function[inst], self.function.arguments(inst));
        let (ty, flags) = (data.ty, data.flags);
        let step = match intrinsic {
            I::VectorReduceFminimum => Some(I::Minimum),
            I::VectorReduceFmaximum => Some(I::Maximum),
            _ => None,
        };
        if let (Some(step), [vector]) = (step, arguments) {
            let mut total = vector.first().copied();
            for &lane in vector {
                total = total.map_or(Ok(None), |total| {
                    self.float_intrinsic(step, flags, ty, &[total, lane])
                })?;
            }
            return Ok(total.map(|total| vec![total]));
        }
        let is_numeric =
            matches!(intrinsic.family(), Family::Integer | Family::Float) && !ty.is_aggregate();
        let Some(first) = operands.first().filter(|_| is_numeric) else { return Ok(None) };
        let (from, mut is_known) = (first.ty.scalar(), true);
        if arguments.iter().any(Vec::is_empty)
            || (intrinsic.family() == Family::Float && !from.is_float())
        {
            return Ok(None);
        }
        let operands = operands.iter().map(|it| it.ty).zip(arguments.iter().cloned()).collect();
        let operation = Operation {
            opcode: Opcode::Call,
            flags,
            predicate: None,
            ty,
            subject_type: ty,
            operands,
        };
        let lanes = self.lanewise(&operation, |encoder, lanes| {
            let result = match from.is_float() {
                true => encoder.float_intrinsic(intrinsic, flags, from, lanes)?,
                false => lanewise(intrinsic, lanes, encoder.width(ty.scalar())?),
            };
            is_known &= result.is_some();
            Ok(result.unwrap_or(Lane::poison(encoder.graph, encoder.width(ty.scalar())?)))
        })?;
        Ok(is_known.then_some(lanes))
    }

    /// A model has the intrinsic's own effects, so the call may not promise fewer.
    fn no_call_promises(&self, inst: Inst, intrinsic: Intrinsic) -> Result<(), Unknown> {
        use AttributeKind as A;
        let (function, effects) = (self.function, intrinsic.effects().memory);
        for attribute in
            expand(self.module, function.attributes(inst), function.arguments(inst).len())
        {
            let is_true = match (attribute.kind, attribute.position) {
                (
                    A::NoUnwind
                    | A::WillReturn
                    | A::NoSync
                    | A::NoFree
                    | A::NoCallback
                    | A::MustProgress,
                    _,
                ) => true,
                (A::NoCapture | A::Captures, _) => function[inst].result.is_none(),
                (A::WriteOnly, AttributePosition::Parameter(0))
                | (A::ReadOnly, AttributePosition::Parameter(1)) => true,
                (
                    A::Memory | A::ReadNone | A::ReadOnly | A::ArgMemOnly,
                    AttributePosition::Function,
                ) => effects.narrowed_by([attribute].into_iter()) == effects,
                (kind, _) => Fact::is_one(kind) || kind.meaning() != AttributeMeaning::Promise,
            };
            if !is_true {
                self.cannot_check(|| {
                    format!("`{}` on `{}`", attribute.kind.keyword(), intrinsic.name())
                })?;
            }
        }
        let is_access = intrinsic.is_memory_transfer() || intrinsic.is_memory_set();
        if is_access { Ok(()) } else { self.only_facts(inst) }
    }

    fn assume(&mut self, inst: Inst, condition: Lane<'g>) -> Result<(), Unknown> {
        let holds = self.well_defined(condition).bits;
        self.undefined_if(!holds);
        for bundle in self.function.bundles(inst) {
            let operands = self.function.bundle_operands(inst, bundle);
            let number = |it: &Operand| self.function.as_unsigned(it.value);
            let tag = bundle.tag.as_str();
            let fact = match (tag, operands) {
                ("ignore" | "cold", _) => continue,
                ("noundef", [_]) => Some(Fact::NoUndef),
                ("nonnull", [_]) => Some(Fact::NonNull),
                ("align", [_, bytes] | [_, bytes, _]) => {
                    number(bytes).filter(|it| it.is_power_of_two()).map(Fact::Align)
                }
                ("dereferenceable", [_, bytes]) => {
                    number(bytes).map(|bytes| Fact::Dereferenceable { bytes, or_null: false })
                }
                _ => None,
            };
            let (Some(fact), &[subject, ..]) = (fact, operands) else {
                self.cannot_check(|| format!("this assumption of `{tag}`"))?;
                continue;
            };
            let mut lanes = self.operand(subject)?;
            if let (&[_, _, offset], [pointer]) = (operands, &mut lanes[..]) {
                let offset = self.scalar(offset)?;
                pointer.bits = pointer.bits - offset.bits.resize_signed(pointer.bits.width());
                pointer.poison |= offset.poison;
            }
            self.apply(&[fact, Fact::NoUndef], lanes, subject.ty)?;
        }
        Ok(())
    }

    fn mark_lifetime(&mut self, intrinsic: Intrinsic, pointer: Lane<'g>) -> Result<(), Unknown> {
        if pointer.poison.is_ones() {
            return Ok(());
        }
        let (objects, is_start) = (&self.world.objects, intrinsic == Intrinsic::LifetimeStart);
        let index = objects.own_index(pointer.object).filter(|&index| {
            let object = &objects.own[index];
            object.address == pointer.bits
                && pointer.poison.is_zero()
                && matches!(object.kind, Kind::Stack { has_lifetime: true, .. })
        });
        let Some(index) = index else {
            return unsupported("a lifetime marker on anything but a whole `alloca`");
        };
        let (place, size) = (
            Place { object: pointer.object, address: pointer.bits },
            pointer.bits.like(objects.own[index].size),
        );
        self.state.dead[index] = self.graph.truth(!is_start);
        // A copy from a dead object gives poison, like a load.
        self.change(Change::Fill(place, size, (!is_start).then(|| Lane::poison(self.graph, 8))));
        Ok(())
    }

    /// `memcpy`, `memmove` or `memset`.
    fn transfer(
        &mut self,
        inst: Inst,
        intrinsic: Intrinsic,
        [to, from, size]: [Lane<'g>; 3],
    ) -> Result<(), Unknown> {
        let wide = self.well_defined(size).bits;
        let size = wide.resize(to.bits.width());
        self.undefined_if(
            size.resize(wide.width().max(size.width()))
                .differs(wide.resize(wide.width().max(size.width()))),
        );
        let to =
            self.access(inst, &Request { pointer: to, size, align: 1, access: Access::WRITE })?;
        if intrinsic.is_memory_set() {
            self.change(Change::Fill(to, size, Some(from)));
            return Ok(());
        }
        let from =
            self.access(inst, &Request { pointer: from, size, align: 1, access: Access::READ })?;
        if intrinsic != Intrinsic::Memmove {
            let near =
                (to.address - from.address).ult(size) | (from.address - to.address).ult(size);
            self.undefined_if(
                to.object.equals(from.object) & to.address.differs(from.address) & near,
            );
        }
        self.change(Change::Copy { to, size, from });
        Ok(())
    }
}
