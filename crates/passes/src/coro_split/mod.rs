//! Splits a switch-ABI coroutine into a ramp and its resume, destroy and cleanup functions, around
//! the frame that the hover shows.
//!
//! ```text
//! f:  %x = …                      f:          %x = …; store %x and the index; ret
//!     suspend              ==>    f.resume:   load %x; use(%x); free the frame
//!     use(%x)                     f.destroy:  free the frame
//!     free the frame              f.cleanup:  the same, for a frame that was not allocated
//! ```
//!
//! It also does the work of `coro-early`, in every function, so that `coro-cleanup` alone finishes
//! the module. [`obstacles`] lists what it declines.

mod debug_info;
mod frame_type;
mod handles;
mod headers;
mod intrinsics;
mod obstacles;
mod part;
mod repair;
mod spills;
mod suspends;
mod tail_calls;
#[cfg(test)]
mod tests;

use analysis::coroutine::{Coroutine, is_unsplit_begin, may_be_coroutine};
use analysis::{Cfg, Uses, may_suspend};
use db::Document;
use edit::ir::{Editor, ModuleEditor};
use ir::{Block, EntityRef, Function, Inst, Name, Type, TypeKind, Value};

use self::frame_type::FrameType;
use self::headers::PartHeader;
pub(crate) use self::headers::is_marker;
use self::part::Role;
use crate::{Decline, Pass};

pub(crate) const PASS: Pass = Pass {
    name: "coro-split",
    description: "Split switch-ABI coroutines into ramp, resume, destroy and cleanup functions",
    applies,
    run,
};

const PARTS: [(Role, &str); 3] =
    [(Role::Resume, "resume"), (Role::Destroy, "destroy"), (Role::Cleanup, "cleanup")];

/// What all the parts of one coroutine are built from.
struct Plan<'a> {
    /// The coroutine as it was.
    function: &'a Function,
    coroutine: &'a Coroutine,
    cfg: Cfg,
    uses: Uses,
    frame: FrameType,
    /// In the order of [`PARTS`].
    part_names: [Name; 3],
    /// The array of the parts, through which `coro-elide` finds them.
    table: Name,
    /// What `llvm.coro.noop` gives.
    noop: Option<Name>,
}

fn applies(_: &Document, function: &Function) -> bool {
    let mut intrinsics = function.mentioned_intrinsics();
    intrinsics.any(|intrinsic| handles::INTRINSICS.contains(&intrinsic))
        || may_be_coroutine(function)
            && function.insts().any(|inst| is_unsplit_begin(function, inst))
}

fn run(module: &mut ModuleEditor<'_>, editor: &mut Editor) -> Result<bool, Decline> {
    let function = &Function::clone(editor);
    let noop = handles::add_noop(module, editor);
    let Some(coroutine) = &Coroutine::compute_sound(function, &editor.module) else {
        return Ok(handles::lower(editor, noop));
    };
    let frame = obstacles::frame(function, &editor.module, coroutine)?;
    let own = function.header.name;
    let stem =
        own.number().map_or_else(|| own.as_str().to_owned(), |number| format!("coro{number}"));
    let frame_name = module.fresh_type(&format!("{stem}.Frame"));
    let plan = Plan {
        function,
        coroutine,
        cfg: Cfg::compute(function),
        uses: Uses::compute(function),
        frame: FrameType::new(&editor.module, frame_name, &frame),
        part_names: PARTS.map(|(_, part)| module.fresh_global(&format!("{stem}.{part}"))),
        table: module.fresh_global(&format!("{stem}.resumers")),
        noop,
    };
    module.add_type(frame_name, plan.frame.body);
    let header = PartHeader::unmark(module, editor, may_suspend(function));
    if !coroutine.shape.suspends.is_empty() {
        for (role, _) in PARTS {
            let locations = debug_info::Cloner::new(module, function, plan.name_of(role));
            let header = header.for_part(&plan, role, editor, locations.subprogram());
            let mut clone = editor.clone_as(&header);
            part::build(&plan, role, &mut clone);
            locations.rewrite(&mut clone);
            module.add_function(&header, clone);
        }
        handles::add_table(module, plan.table, plan.frame.part_pointer, &plan.part_names);
    }
    part::build(&plan, Role::Ramp, editor);
    if coroutine.kept().iter().any(|&memory| plan.is_copied(memory)) {
        let (name, ty) = spills::memcpy(&editor.module);
        module.declare(name, ty)?;
    }
    Ok(true)
}

impl Plan<'_> {
    fn name_of(&self, role: Role) -> Name {
        let index = PARTS.iter().position(|&(known, _)| known == role);
        index.map_or(self.function.header.name, |index| self.part_names[index])
    }

    fn table_type(&self) -> Type {
        Type::new(TypeKind::Array { len: PARTS.len() as u64, element: self.frame.part_pointer })
    }

    /// Whether this frame memory may have a content before the frame exists.
    fn is_copied(&self, memory: Value) -> bool {
        self.coroutine.keeps_memory_of(memory)
            && self.frame.has_slot(memory)
            && (self.function.as_inst(memory).is_none()
                || self.coroutine.is_written_early(self.function, memory))
    }

    fn is_join(&self, block: Block) -> bool {
        self.cfg.predecessors(block).len() > 1
    }

    fn is_original(&self, inst: Inst) -> bool {
        inst.index() < self.function.inst_count()
    }
}
