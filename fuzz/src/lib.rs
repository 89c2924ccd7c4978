//! What must hold for every parser, whatever it is fed.

use ids::text::{
    Context, Mask, ShortForm, TypeId, base62, decimal, ksuid, random, sqids, tsid, ulid, xid,
};
use ids::{Error, Host, Layout, Node, ObjectId, Random, Result};

/// Panics unless each parser either refuses `input` briefly, or reads what it would write.
pub fn check(input: &[u8]) {
    let typed = String::from_utf8_lossy(input);
    let clean = typed.trim().to_lowercase();
    accepted(Layout::parse(input), |layout| {
        Layout::parse(layout.to_string().as_bytes()) == Ok(layout)
    });
    let host = Named(&typed);
    accepted(Node::parse(b"hostname", &host), |node| typed.contains(&node.to_string()));
    accepted(Node::parse(input, &host), |node| {
        Node::parse(node.to_string().as_bytes(), &host) == Ok(node)
    });
    // JSON may spell a digit as an escape.
    let names = |id: ObjectId| clean.contains(&id.to_string()) || clean.contains('\\');
    accepted(ObjectId::parse(input), names);
    accepted(ObjectId::parse_json(input), names);
    accepted(ulid::decode(input), |id| {
        let spellings = [ulid::encode(id), id.0.to_string(), id.0.simple().to_string()];
        spellings.iter().any(|spelling| spelling.to_lowercase() == clean)
    });
    accepted(TypeId::parse(input), |id| id.encode() == typed);
    accepted(base62::decode(input), |id| base62::encode(id) == typed.trim());
    accepted(decimal::decode(input), |id| clean.ends_with(&id.unsigned_abs().to_string()));
    accepted(TypeId::parse(input), |id| TypeId::from_stored(&id.to_stored()) == Some(id));
    accepted(ksuid::decode(input), |id| ksuid::encode(id) == typed.trim().as_bytes());
    accepted(xid::decode(input), |id| xid::encode(id) == clean);
    let unaliased = clean.replace(['i', 'l'], "1").replace('o', "0");
    accepted(tsid::decode(input), |id| tsid::encode(id).to_lowercase() == unaliased);
    for (_, form) in ShortForm::ALL {
        accepted(form.decode(input), |id| {
            form.encode(id) == format!("{:1>22}", typed.trim()).as_bytes()
        });
    }
    accepted(sqids::decode(input, None), |numbers| numbers.is_empty() == clean.is_empty());
    // The input as an alphabet.
    let numbers = [i64::MAX, input.len() as i64];
    accepted(sqids::encode(Some(&numbers.map(Some)), Some(input), 20), |id| {
        sqids::decode(id.as_bytes(), Some(input)) == Ok(numbers.into())
    });
    accepted(random::nanoid(9, Some(input), &mut Counting(0)), |id| {
        id.chars().filter(|&character| typed.contains(character)).count() == 9
    });
    assert_eq!(Mask::new(&[7; 32]).unwrap().reveal::<8>(input, Context::new(b"").unwrap()), None);
}

struct Counting(u8);

impl Random for Counting {
    fn bytes<const N: usize>(&mut self) -> [u8; N] {
        std::array::from_fn(|_| {
            self.0 = self.0.wrapping_add(1);
            self.0
        })
    }
}

struct Named<'a>(&'a str);

impl Host for Named<'_> {
    fn name(&self) -> String {
        self.0.into()
    }

    fn addresses(&self) -> Vec<std::net::Ipv4Addr> {
        Vec::new()
    }
}

fn accepted<T>(parsed: Result<T>, is_right: impl FnOnce(T) -> bool) {
    match parsed {
        Ok(value) => assert!(is_right(value)),
        Err(Error::Syntax { input, reason, .. }) => {
            let printable = |text: &str| text.bytes().all(|byte| (b' '..=b'~').contains(&byte));
            assert!(input.len() + reason.len() < 300 && printable(&input) && printable(&reason));
        }
        Err(error) => assert!(matches!(
            error,
            Error::InvalidLayout { .. } | Error::InvalidArgument { .. } | Error::NumberTooWide
        )),
    }
}

#[cfg(test)]
mod tests;
