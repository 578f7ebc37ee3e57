use ir::{Block, Function, Opcode};

/// Whether `block` looks like one that a structurizer made: it is named like one, or holds only
/// `phi`s and a branch on one of them.
pub fn is_flow_block(function: &Function, block: Block) -> bool {
    has_flow_name(function, block) || has_flow_shape(function, block)
}

/// `Flow`, `Flow3`, `Flow.i`, `loop.exit.guard`, `irr.guard2`.
fn has_flow_name(function: &Function, block: Block) -> bool {
    let Some(name) = function.text_name(function[block].value) else { return false };
    let starts_a_word = |rest: &str| rest.starts_with(|next: char| next.is_ascii_lowercase());
    name.strip_prefix("Flow").is_some_and(|rest| !starts_a_word(rest))
        || name.trim_end_matches(|last: char| last.is_ascii_digit()).ends_with(".guard")
}

fn has_flow_shape(function: &Function, block: Block) -> bool {
    let condition =
        function.first_non_phi(block).and_then(|it| function.as_branch(it)?.condition());
    let phi = condition.and_then(|condition| function.result_of(Opcode::Phi, condition.value));
    phi.is_some_and(|phi| function[phi].block == block)
}
