//! Hides what varies between two messages of one cause.

const MASK: char = '#';
const UUID_LENGTH: usize = 36;

/// `text` with each number and id replaced by one mark.
pub fn mask(text: &str) -> String {
    let (mut masked, mut rest) = (String::with_capacity(text.len()), text);
    while let Some(start) = rest.find(|c: char| c.is_ascii_alphanumeric()) {
        masked.push_str(&rest[..start]);
        rest = &rest[start..];
        let uuid = rest.get(..UUID_LENGTH).filter(|word| is_uuid(word));
        let word = uuid.or_else(|| rest.split(|c: char| !c.is_ascii_alphanumeric()).next()).unwrap_or(rest);
        if uuid.is_some() || is_id(word) {
            push_mask(&mut masked);
        } else {
            word.chars().for_each(|c| if c.is_ascii_digit() { push_mask(&mut masked) } else { masked.push(c) });
        }
        rest = &rest[word.len()..];
    }
    masked + rest
}

/// A sign, and the marks within an amount, a date or a tax id, are part of the number.
fn push_mask(masked: &mut String) {
    if masked.ends_with(" -") || masked.strip_suffix(['.', ',', '-', '/', ':']).is_some_and(|it| it.ends_with(MASK)) {
        masked.pop();
    }
    if !masked.ends_with(MASK) {
        masked.push(MASK);
    }
}

fn is_uuid(word: &str) -> bool {
    word.split('-').map(str::len).eq([8, 4, 4, 4, 12]) && word.bytes().all(|it| it == b'-' || it.is_ascii_hexdigit())
}

/// Its letters vary along with its digits, unlike those of `utf8` or `30ms`.
fn is_id(word: &str) -> bool {
    let numbers = word.split(|c: char| !c.is_ascii_digit()).filter(|digits| !digits.is_empty()).count();
    let hexadecimal = word.strip_prefix("0x").unwrap_or(word).bytes().all(|byte| byte.is_ascii_hexdigit());
    match numbers {
        0 => hexadecimal && word.len() >= 8,
        1 => hexadecimal || word.len() >= 16,
        _ => true,
    }
}

#[cfg(test)]
mod tests {
    use super::mask;

    #[test]
    fn numbers_of_any_form_become_one_mark() {
        for number in ["7", "-12", "1.234,56", "12.345.678/0001-90", "2027-01-15", "10:30:00"] {
            assert_eq!(mask(&format!("não achei {number}.")), "não achei #.");
        }
    }

    #[test]
    fn ids_become_one_mark() {
        for id in ["abcdefab-cdef-4bcd-abcd-efabcdefabcd", "9f86d081884c", "deadbeef", "0x7ffe", "k3j9x2pq"] {
            assert_eq!(mask(&format!("run_{id} falhou")), "run_# falhou");
        }
    }

    #[test]
    fn words_keep_their_letters() {
        assert_eq!(mask("face do café em utf8 após 30ms"), "face do café em utf# após #ms");
    }
}
