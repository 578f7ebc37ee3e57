//! The library functions that manage and move memory.

use ir::Name;

use super::Machine;
use super::access::Site;
use super::call::Call;
use crate::memory::Byte;
use crate::stop::Result;
use crate::value::{Lanes, Scalar};

impl Machine<'_, '_> {
    /// `None` for any other function. Allocation always succeeds.
    pub(super) fn call_library(&mut self, name: Name, call: &Call<'_>) -> Result<Option<Lanes>> {
        let site = |address| Site::new(address, 1, call.notes);
        let is_address = call.ty.is_pointer();
        let (size, fill) = match (name.as_str(), call.arguments) {
            ("malloc" | "_Znwm" | "_Znam" | "_Znwj" | "_Znaj", [size]) if is_address => {
                (self.decisive(size)?, Byte::Undef)
            }
            ("calloc", [count, size]) if is_address => {
                (self.decisive(count)?.saturating_mul(self.decisive(size)?), Byte::ZERO)
            }
            ("free" | "_ZdlPv" | "_ZdaPv" | "_ZdlPvm" | "_ZdaPvm", [(_, address), ..]) => {
                if address.lane(0).pointer().is_none() {
                    self.doubt("frees an undefined address")?;
                }
                self.set_live(address.lane(0), false)?;
                return self.splat(call.ty, Scalar::Indeterminate).map(Some);
            }
            (name @ ("memcpy" | "memmove" | "memset"), [to, from, size]) if is_address => {
                let size = self.decisive(size)? as u64;
                if name == "memset" {
                    self.fill(site(to), from, size)?;
                } else {
                    self.copy(site(to), site(from), size, name == "memmove")?;
                }
                return Ok(Some(to.1.clone()));
            }
            _ => return Ok(None),
        };
        Ok(Some(Scalar::Pointer(self.allocate(size, fill)?).into()))
    }
}
