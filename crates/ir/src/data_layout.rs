use std::ops::Range;

/// What `target datalayout` says. Sizes are in bits and alignments in bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DataLayout {
    pub big_endian: bool,
    pub program_address_space: u32,
    pub alloca_address_space: u32,
    pub globals_address_space: u32,
    /// Address spaces whose pointers have no stable integer value.
    pub non_integral: Vec<u32>,
    pointers: Vec<Pointer>,
    address_space_names: Vec<(String, u32)>,
    /// Sorted by letter (`a`, `f`, `i` or `v`), then by size.
    scalars: Vec<((u8, u32), Alignments)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Pointer {
    address_space: u32,
    bits: u32,
    index_bits: u32,
    alignments: Alignments,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Alignments {
    pub(crate) abi: u64,
    pub(crate) preferred: u64,
}

/// A specification that no release accepts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DataLayoutError {
    /// Within the layout string.
    pub range: Range<usize>,
    pub message: String,
}

const DEFAULTS: &str = "p:64:64-i1:8-i8:8-i16:16-i32:32-i64:32:64-f16:16-f32:32-f64:64-f128:128-v64:64-v128:128-a:0:64";

impl Default for DataLayout {
    fn default() -> Self {
        let mut layout = Self {
            big_endian: false,
            program_address_space: 0,
            alloca_address_space: 0,
            globals_address_space: 0,
            non_integral: Vec::new(),
            pointers: Vec::new(),
            address_space_names: Vec::new(),
            scalars: Vec::new(),
        };
        for specification in DEFAULTS.split('-') {
            layout.apply(specification).expect("the defaults are valid");
        }
        layout
    }
}

impl DataLayout {
    /// Takes every specification that is right, and reports the others.
    pub fn parse(text: &str) -> (Self, Vec<DataLayoutError>) {
        let (mut layout, mut errors, mut start) = (Self::default(), Vec::new(), 0);
        for specification in text.split('-').filter(|_| !text.is_empty()) {
            let end = start + specification.len();
            if let Err(message) = layout.apply(specification) {
                errors.push(DataLayoutError { range: start..end, message });
            }
            start = end + 1;
        }
        (layout, errors)
    }

    pub fn address_space_named(&self, name: &str) -> Option<u32> {
        self.address_space_names.iter().find(|entry| entry.0 == name).map(|entry| entry.1)
    }

    /// Whether `addrspace("…")`, or a function without `addrspace`, can be other than 0.
    pub fn has_symbolic_address_spaces(&self) -> bool {
        self.program_address_space | self.alloca_address_space | self.globals_address_space != 0
            || !self.address_space_names.is_empty()
    }

    pub fn pointer_bits(&self, address_space: u32) -> u32 {
        self.pointer(address_space).bits
    }

    /// The width in which `getelementptr` computes offsets.
    pub fn index_bits(&self, address_space: u32) -> u32 {
        self.pointer(address_space).index_bits
    }

    fn pointer(&self, address_space: u32) -> Pointer {
        let find = |wanted| self.pointers.iter().rfind(|entry| entry.address_space == wanted);
        *find(address_space).or_else(|| find(0)).expect("address space 0 has a default")
    }

    pub(crate) fn pointer_alignments(&self, address_space: u32) -> Alignments {
        self.pointer(address_space).alignments
    }

    pub fn integer_alignment(&self, bits: u32) -> u64 {
        self.scalar_alignments(b'i', bits.into()).abi
    }

    /// An integer takes the next wider entry, or the widest. Other types fall back on their size.
    pub(crate) fn scalar_alignments(&self, letter: u8, bits: u64) -> Alignments {
        let mut entries = self.scalars.iter().filter(|((kind, _), _)| *kind == letter);
        let found = if letter == b'i' {
            entries.clone().find(|((_, size), _)| u64::from(*size) >= bits).or(entries.next_back())
        } else {
            entries.find(|((_, size), _)| u64::from(*size) == bits)
        };
        let natural = bits.div_ceil(8).next_power_of_two();
        found.map_or(Alignments { abi: natural, preferred: natural }, |entry| entry.1)
    }

    fn apply(&mut self, specification: &str) -> Result<(), String> {
        let parts: Vec<&str> = specification.split(':').collect();
        let (head, rest) = (parts[0], &parts[1..]);
        if parts.contains(&"") {
            return Err("a part of this specification is empty".into());
        }
        if head == "ni" {
            for part in rest {
                self.non_integral.push(nonzero(part, "a non-integral address space")?);
            }
            return require(!rest.is_empty(), "`ni` needs an address space");
        }
        let (letter, tail) = (head.as_bytes()[0], head.get(1..).unwrap_or_default());
        match letter {
            b'e' | b'E' => self.big_endian = letter == b'E',
            b's' => {}
            b'P' => self.program_address_space = number(tail, "an address space")?,
            b'A' => self.alloca_address_space = number(tail, "an address space")?,
            b'G' => self.globals_address_space = number(tail, "an address space")?,
            b'S' => _ = alignment(tail)?,
            b'F' => {
                let bits = tail.strip_prefix(['i', 'n']).ok_or("expected `Fi` or `Fn`")?;
                alignment(bits)?;
            }
            b'm' => require(
                tail.is_empty() && matches!(rest, ["e" | "l" | "m" | "o" | "x" | "w" | "a"]),
                "expected `m:` and one of the mangling modes e, l, m, o, x, w and a",
            )?,
            // LLVM 23: vectors are aligned as their elements are.
            b'v' if tail == "e" => {}
            b'n' => {
                for width in [tail].iter().chain(rest) {
                    nonzero(width, "a native integer's width")?;
                }
            }
            b'p' => self.apply_pointer(tail.trim_start_matches(['u', 'e', 'z', 'o']), rest)?,
            b'i' | b'f' | b'v' | b'a' => {
                let bits = if tail.is_empty() { 0 } else { number(tail, "a size")? };
                require(letter != b'a' || bits == 0, "aggregates take no size")?;
                require(letter == b'a' || rest.first() != Some(&"0"), "the alignment is zero")?;
                let entry = ((letter, bits), alignments(rest)?);
                match self.scalars.binary_search_by_key(&entry.0, |known| known.0) {
                    Ok(index) => self.scalars[index] = entry,
                    Err(index) => self.scalars.insert(index, entry),
                }
            }
            _ => return Err(format!("`{head}` is not a data layout specification")),
        }
        Ok(())
    }

    fn apply_pointer(&mut self, space: &str, parts: &[&str]) -> Result<(), String> {
        // LLVM 23 can name an address space: `p2(global)`.
        let (space, name) = space.split_once('(').unwrap_or((space, ""));
        let address_space = if space.is_empty() { 0 } else { number(space, "an address space")? };
        self.address_space_names
            .extend(name.strip_suffix(')').map(|name| (name.into(), address_space)));
        let bits = nonzero(parts.first().ok_or("a pointer needs a size")?, "a pointer's size")?;
        let index_bits = parts.get(3).map_or(Ok(bits), |part| nonzero(part, "an index size"))?;
        require(parts.get(1) != Some(&"0"), "the alignment is zero")?;
        let alignments = alignments(&parts[1..])?;
        self.pointers.push(Pointer { address_space, bits, index_bits, alignments });
        Ok(())
    }
}

fn require(holds: bool, message: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(message.into()) }
}

fn number(text: &str, what: &str) -> Result<u32, String> {
    let number = text.parse().ok().filter(|&number| number < 1 << 24);
    number.ok_or_else(|| format!("{what} must be a number below 2^24"))
}

fn nonzero(text: &str, what: &str) -> Result<u32, String> {
    Some(number(text, what)?).filter(|&n| n != 0).ok_or_else(|| format!("{what} cannot be zero"))
}

fn alignment(text: &str) -> Result<u64, String> {
    let bits = number(text, "an alignment")?;
    require(bits < 8 << 16, "an alignment must be below 2^16 bytes")?;
    let is_whole = bits == 0 || (bits >= 8 && bits.is_power_of_two());
    require(is_whole, "an alignment is in bits, and must be 8 times a power of two")?;
    Ok(u64::from(bits / 8).max(1))
}

fn alignments(parts: &[&str]) -> Result<Alignments, String> {
    let abi = alignment(parts.first().ok_or("the alignment is missing")?)?;
    let preferred = parts.get(1).map_or(Ok(abi), |part| alignment(part))?;
    require(preferred >= abi, "the preferred alignment is below the ABI's")?;
    Ok(Alignments { abi, preferred })
}

#[test]
fn a_wrong_specification_is_located_and_the_rest_apply() {
    let (layout, errors) = DataLayout::parse("E-i64:24-p1:32:32");
    assert_eq!(errors.iter().map(|error| error.range.clone()).collect::<Vec<_>>(), vec![2..8; 1]);
    assert!(layout.big_endian);
    assert_eq!((layout.pointer_bits(1), layout.pointer_bits(2)), (32, 64));
}
