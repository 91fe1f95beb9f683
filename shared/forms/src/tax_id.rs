//! Brazil's taxpayer numbers, with or without their punctuation.

pub fn is_cpf(text: &str) -> bool {
    let characters = bare(text);
    characters.len() == 11 && characters.iter().all(u8::is_ascii_digit) && is_checked(&characters, 11)
}

/// Its first twelve characters may be capital letters too.
pub fn is_cnpj(text: &str) -> bool {
    let (characters, allowed) = (bare(text), |byte: &u8| byte.is_ascii_digit() || byte.is_ascii_uppercase());
    characters.len() == 14 && characters.iter().all(allowed) && is_checked(&characters, 9)
}

fn bare(text: &str) -> Vec<u8> {
    text.bytes().filter(|byte| !b"./-".contains(byte)).take(15).collect()
}

/// Each of the last two digits is the modulo 11 check of all before it, with weights from 2 at the right.
fn is_checked(characters: &[u8], heaviest: u32) -> bool {
    let values: Vec<_> = characters.iter().map(|character| u32::from(character - b'0')).collect();
    let checks = |at: usize| {
        let sum: u32 =
            values[..at].iter().rev().zip((2..=heaviest).cycle()).map(|(value, weight)| value * weight).sum();
        values[at] == sum * 10 % 11 % 10
    };
    // One digit repeated passes the sums, and is never issued.
    checks(values.len() - 2) && checks(values.len() - 1) && values.iter().any(|value| *value != values[0])
}
