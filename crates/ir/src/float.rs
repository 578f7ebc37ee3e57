use crate::keywords::keywords;

keywords! {
    FloatType {
        Half = "half",
        BFloat = "bfloat",
        Float = "float",
        Double = "double",
        X86Fp80 = "x86_fp80",
        Fp128 = "fp128",
        PpcFp128 = "ppc_fp128",
    }
}

const DOUBLE_FRACTION: u32 = 52;

impl FloatType {
    pub fn bits(self) -> u32 {
        match self {
            Self::Half | Self::BFloat => 16,
            Self::Float => 32,
            Self::Double => 64,
            Self::X86Fp80 => 80,
            Self::Fp128 | Self::PpcFp128 => 128,
        }
    }

    /// The widths of the exponent and the fraction, for the formats narrower than `double`.
    fn narrow_fields(self) -> Option<(u32, u32)> {
        match self {
            Self::Half => Some((5, 10)),
            Self::BFloat => Some((8, 7)),
            Self::Float => Some((8, 23)),
            _ => None,
        }
    }

    /// The bits of the nearest value in this format, ties to even. For formats of up to 64 bits.
    pub fn encode(self, value: f64) -> u64 {
        let Some((exponent_bits, fraction_bits)) = self.narrow_fields() else {
            return value.to_bits();
        };
        let sign = u64::from(value.is_sign_negative()) << (exponent_bits + fraction_bits);
        let infinity = ((1 << exponent_bits) - 1) << fraction_bits;
        if value.is_nan() {
            let fraction = value.to_bits() & ((1 << DOUBLE_FRACTION) - 1);
            let payload = fraction >> (DOUBLE_FRACTION - fraction_bits);
            return sign | infinity | if payload == 0 { 1 << (fraction_bits - 1) } else { payload };
        }
        let bias = (1 << (exponent_bits - 1)) - 1;
        let exponent = ((value.abs().to_bits() >> DOUBLE_FRACTION) as i32 - 1023).max(1 - bias);
        if exponent > bias {
            return sign | infinity;
        }
        let steps = (value.abs() * power_of_two(fraction_bits as i32 - exponent)).round_ties_even();
        // The leading one of `steps` carries into the exponent field.
        sign | ((((exponent + bias - 1) as u64) << fraction_bits) + steps as u64).min(infinity)
    }

    /// The value of `bits`, exactly. For formats of up to 64 bits.
    pub fn decode(self, bits: u64) -> f64 {
        let Some((exponent_bits, fraction_bits)) = self.narrow_fields() else {
            return f64::from_bits(bits);
        };
        let sign = (bits >> (exponent_bits + fraction_bits) & 1) << 63;
        let fraction = bits & ((1 << fraction_bits) - 1);
        let all_ones = (1 << exponent_bits) - 1;
        let exponent = (bits >> fraction_bits) as i32 & all_ones;
        let magnitude = if exponent == all_ones {
            f64::INFINITY.to_bits() | fraction << (DOUBLE_FRACTION - fraction_bits)
        } else {
            let steps = fraction | u64::from(exponent != 0) << fraction_bits;
            let scale = exponent.max(1) - all_ones / 2 - fraction_bits as i32;
            (steps as f64 * power_of_two(scale)).to_bits()
        };
        f64::from_bits(sign | magnitude)
    }
}

fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << DOUBLE_FRACTION)
}

#[test]
fn every_half_survives_a_round_trip() {
    for bits in 0..=0xFFFF {
        assert_eq!(FloatType::Half.encode(FloatType::Half.decode(bits)), bits);
    }
}

#[test]
fn rounding_agrees_with_the_hardware() {
    for value in [0.1, -1e-45, 7e-46, 1e-39, 3.4028235677973366e38, 1e300, 16777217.0, -0.0] {
        assert_eq!(FloatType::Float.encode(value), u64::from((value as f32).to_bits()), "{value}");
    }
}
