//! `printf`, `puts` and the other functions that write to a stream. LLVM turns one into another, so
//! the event is the text that is written, whichever function writes it.

use ir::{Name, Type};

use super::access::Site;
use super::call::Call;
use super::text::fits_prototype;
use super::{Machine, leading};
use crate::datum::Datum;
use crate::library::{Library, Output};
use crate::program::Contract;
use crate::run::Completion;
use crate::stop::{Result, Stop};
use crate::taint::Taint;
use crate::verdict::Callee;

impl Machine<'_, '_> {
    pub(super) fn call_output(
        &mut self,
        name: Name,
        function: Output,
        call: &Call<'_>,
    ) -> Result<Completion> {
        let library = Some(Library::Output(function));
        let (prototype, stream) = match function {
            Output::Printf | Output::Puts => ("ip", None),
            Output::Exit => return self.call_unknown(Callee::Named(name), library, call),
            Output::Putchar => ("ii", None),
            Output::Fprintf => ("ipp", Some(0)),
            Output::Fputs => ("ipp", Some(1)),
            Output::Fputc => ("iip", Some(1)),
            Output::Fwrite => ("ipiip", Some(3)),
        };
        let text = match fits_prototype(call, prototype).then(|| self.output_text(function, call)) {
            Some(Ok(Some(text))) => text,
            None | Some(Ok(None) | Err(Stop::Undecided(_))) => {
                return self.call_unknown(Callee::Named(name), library, call);
            }
            Some(Err(stop)) => return Err(stop),
        };
        self.log.control |= self.taint - Taint::UNDEF;
        if text.is_empty() {
            return Ok(Completion::Returns(Datum::new(call.data.ty, self.zero(call.data.ty)?)));
        }
        let arguments: Vec<_> =
            stream.map(|index| call.arguments[index].clone()).into_iter().collect();
        let contract = Contract::new(&[], &vec![Type::PTR; arguments.len()]);
        let contract = Contract { will_return: call.contract.will_return, ..contract };
        self.call_unknown(
            Callee::Output(text.into()),
            library,
            &Call { contract: &contract, arguments: &arguments, ..*call },
        )
    }

    fn output_text(&mut self, function: Output, call: &Call<'_>) -> Result<Option<Vec<u8>>> {
        let [first] = leading(call.arguments)?;
        let text = Site::new(first, 1, call.notes);
        Ok(Some(match function {
            Output::Exit => return Ok(None),
            Output::Printf => return self.formatted(call, 0),
            Output::Fprintf => return self.formatted(call, 1),
            Output::Puts => [self.string(text)?, vec![b'\n']].concat(),
            Output::Fputs => self.string(text)?,
            Output::Putchar | Output::Fputc => vec![self.defined_number(first)? as u8],
            Output::Fwrite => {
                let [_, size, count] = leading(call.arguments)?;
                let size = self.defined_number(size)?.saturating_mul(self.defined_number(count)?);
                self.text_until(text, size, |_| false)?
            }
        }))
    }
}
