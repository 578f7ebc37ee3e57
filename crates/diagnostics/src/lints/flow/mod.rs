//! What a structurizer leaves in its flow blocks.

pub(crate) mod constant_loop_exit;
pub(crate) mod undef_flow_phi;
