//! Turns bitcode into text with the user's `llvm-dis`.

use std::cmp::Reverse;
use std::collections::HashSet;

use crate::discovery::{on_path, parse_version, release_in_name};
use crate::{Error, Limits, OptSettings, Program, Stream};

const TOOL: &str = "llvm-dis";
const MAGIC: &[u8] = b"BC\xc0\xde";
/// Starts the header that Apple's targets put before the bitcode.
const WRAPPER_MAGIC: &[u8] = b"\xde\xc0\x17\x0b";

/// The text of a module that was bitcode.
#[derive(Debug)]
pub struct Disassembly {
    pub text: String,
    /// The LLVM whose syntax the text has, such as `LLVM 22`.
    pub engine: String,
    pub release: u32,
}

/// Whether a file that starts with `bytes` is bitcode.
pub fn is_bitcode(bytes: &[u8]) -> bool {
    bytes.starts_with(MAGIC) || bytes.starts_with(WRAPPER_MAGIC)
}

impl OptSettings {
    /// Tries the `llvm-dis` of the `opt` that is set, and then those on `PATH`. A later release
    /// upgrades what it reads, so the one that wrote the file comes first, then the nearest later.
    /// A text of more than `longest` bytes is [`Error::Flooded`].
    pub fn disassemble(
        &self,
        bitcode: &[u8],
        longest: usize,
        limits: &Limits<'_>,
    ) -> Result<Disassembly, Error> {
        let producer = producer_release(bitcode);
        let set = self.opt.as_ref().map(|_| self.find()).transpose()?;
        let set = set.and_then(|opt| Some((opt.release(), opt.tool(TOOL).ok()?)));
        let others = std::iter::once_with(|| readers_on_path(producer, limits)).flatten();
        let mut failures = Vec::new();
        for (release, program) in set.into_iter().chain(others) {
            match run(&program, bitcode, longest, limits)? {
                Ok(text) => return one_module(text, release),
                Err(message) => failures.push((release, message)),
            }
        }
        // The newest knows most about what is wrong.
        let newest = failures.into_iter().max_by_key(|&(release, _)| release);
        Err(Error::Unavailable(match (newest, producer) {
            (Some((release, _)), Some(producer)) if release < producer => format!(
                "it is bitcode of LLVM {producer}, which the {TOOL} of LLVM {release} cannot read. \
                 Put that of LLVM {producer} or later on PATH"
            ),
            (Some((release, message)), _) => {
                format!("the {TOOL} of LLVM {release} rejects this bitcode: {message}")
            }
            (None, _) => format!(
                "it is bitcode{}, and there is no {TOOL} on PATH. Install LLVM (`apt install \
                 llvm`, `brew install llvm`, or `conda install -c conda-forge llvm-tools`)",
                producer.map(|release| format!(" of LLVM {release}")).unwrap_or_default()
            ),
        }))
    }
}

/// Each `llvm-dis` with its release, the best for bitcode of `producer` first.
fn readers_on_path(producer: Option<u32>, limits: &Limits<'_>) -> Vec<(u32, Program)> {
    let mut seen = HashSet::new();
    let distinct = on_path(TOOL).into_iter().filter(|path| seen.insert(path.canonicalize().ok()));
    let mut readers: Vec<_> = distinct
        .filter_map(|path| {
            let named = release_in_name(TOOL, path.file_name()?.to_str()?);
            let program = Program::new(path);
            let asked = || {
                let banner = program.clone().arguments(["--version"]).run("", limits).ok()?.stdout;
                Some(parse_version(&banner)?.1)
            };
            Some((named.or_else(asked)?, program))
        })
        .collect();
    readers.sort_by_key(|&(release, _)| {
        let later_by = producer.and_then(|producer| release.checked_sub(producer));
        (later_by.unwrap_or(u32::MAX), Reverse(release))
    });
    readers
}

/// The text, or else the tool's complaint.
fn run(
    program: &Program,
    bitcode: &[u8],
    longest: usize,
    limits: &Limits<'_>,
) -> Result<Result<String, String>, Error> {
    let (mut stdout, mut stderr) = (Vec::new(), Vec::new());
    let status = program.stream(bitcode, limits, |stream, bytes| {
        if stream == Stream::Stdout { &mut stdout } else { &mut stderr }.extend_from_slice(bytes);
        match stdout.len() + stderr.len() > longest {
            true => Err(program.flooded(longest)),
            false => Ok(()),
        }
    })?;
    if status.success() && !stdout.is_empty() {
        return Ok(Ok(String::from_utf8(stdout)
            .unwrap_or_else(|it| String::from_utf8_lossy(it.as_bytes()).into())));
    }
    let stderr = String::from_utf8_lossy(&stderr);
    Ok(Err(match stderr.lines().next() {
        Some(line) => line.split_once("error: ").map_or(line, |(_, message)| message).into(),
        None => format!("it printed no module ({status})"),
    }))
}

/// `llvm-dis` prints the modules of a file in a row, which would read as redefinitions.
fn one_module(text: String, release: u32) -> Result<Disassembly, Error> {
    match text.matches("\n; ModuleID = ").count() {
        0 => Ok(Disassembly { text, engine: format!("LLVM {release}"), release }),
        more => Err(Error::Refused(format!(
            "this bitcode holds {} modules; `llvm-modextract -n 0` takes out the first",
            more + 1
        ))),
    }
}

/// The release in the identification block, which opens a file with a string such as `LLVM22.1.8`.
/// LLVM before 3.8 wrote none, and Apple's has its own numbers.
fn producer_release(bitcode: &[u8]) -> Option<u32> {
    const ENTER_BLOCK: u32 = 1;
    const DEFINE_ABBREVIATION: u32 = 2;
    const IDENTIFICATION_BLOCK: u32 = 13;
    const CHAR6: &[u8] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";

    // The wrapper's third word is where the bitcode starts.
    let start = match bitcode.starts_with(WRAPPER_MAGIC) {
        true => Bits { bytes: bitcode, at: 64 }.fixed(32)? as usize,
        false => 0,
    };
    let mut bits = Bits { bytes: bitcode.get(start..)?.strip_prefix(MAGIC)?, at: 0 };
    (bits.fixed(2)? == ENTER_BLOCK && bits.variable(8)? == IDENTIFICATION_BLOCK).then_some(())?;
    let id_width = bits.variable(4)?;
    // The block's length takes the next whole word.
    bits.at = bits.at.next_multiple_of(32) + 32;

    // The writer defines an abbreviation for 6-bit characters, and uses it if the string fits.
    (bits.fixed(id_width)? == DEFINE_ABBREVIATION && bits.variable(5)? == 3).then_some(())?;
    // Its operands: the record's code as a literal, an array, and the kind of its elements.
    bits.at += 9 + 4 + 4;
    let is_abbreviated = bits.fixed(id_width)? > 3;
    if !is_abbreviated {
        bits.variable(6)?;
    }
    let characters = (0..bits.variable(6)?.min(16)).map(|_| match is_abbreviated {
        true => Some(char::from(CHAR6[bits.fixed(6)? as usize])),
        false => char::from_u32(bits.variable(6)?),
    });
    let producer: String = characters.collect::<Option<_>>()?;
    producer.strip_prefix("LLVM")?.split('.').next()?.parse().ok()
}

/// A place in a bitstream, whose fields start at the least significant bit.
struct Bits<'a> {
    bytes: &'a [u8],
    at: usize,
}

impl Bits<'_> {
    fn fixed(&mut self, width: u32) -> Option<u32> {
        (0..width).try_fold(0, |value, place| {
            let bit = self.bytes.get(self.at / 8)? >> (self.at % 8) & 1;
            self.at += 1;
            Some(value | u32::from(bit).checked_shl(place)?)
        })
    }

    /// Chunks of `width` bits, whose top bit says that another follows.
    fn variable(&mut self, width: u32) -> Option<u32> {
        let (mut value, mut shift) = (0, 0);
        loop {
            value |= self.fixed(width - 1)?.checked_shl(shift)?;
            if self.fixed(1)? == 0 {
                return Some(value);
            }
            shift += width - 1;
        }
    }
}

#[test]
fn the_producer_is_read_from_the_first_block() {
    let of_22 =
        b"BC\xc0\xde\x35\x14\0\0\x05\0\0\0\x62\x0c\x30\x24\x4a\x59\xbe\xa6\x6d\xfb\xb5\xcf\x0b";
    assert_eq!(producer_release(of_22), Some(22));
    let wrapped = [WRAPPER_MAGIC, &[0; 4], &[20, 0, 0, 0], &[0; 8], of_22].concat();
    assert_eq!(producer_release(&wrapped), Some(22));
    // `LLVM22.1.2-rust-1.95.0-stable`, whose `-` does not fit in 6 bits.
    let of_rustc = b"\x42\x43\xc0\xde\x35\x14\x00\x00\x0e\x00\x00\x00\x62\x0c\x30\x1c\x41\xc7\
        \x0a\xac\x60\x0b\xad\x20\x07\x72\xe0\x06\x71\xe0\x06\x72\xd0\x06\xf2\x50\
        \x0f\xf3\x40\x0f\x6d\x10\x07\x6e";
    assert_eq!(producer_release(of_rustc), Some(22));
    for length in 0..20 {
        assert_eq!(producer_release(&of_22[..length]), None);
    }
}
