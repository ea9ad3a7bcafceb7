//! Goes through the fields of a protobuf message without decoding them.

use prost::{
    DecodeError,
    encoding::{DecodeContext, WireType, decode_key, decode_varint, skip_field},
};

/// The fields that hold bytes or a message, each with its number. It ends after an error.
pub(super) fn fields(mut message: &[u8]) -> impl Iterator<Item = Result<(u32, &[u8]), DecodeError>> {
    std::iter::from_fn(move || next_field(&mut message).inspect_err(|_| message = &[]).transpose())
}

/// The fields of that number.
pub(super) fn members(message: &[u8], number: u32) -> impl Iterator<Item = Result<&[u8], DecodeError>> {
    fields(message).filter_map(move |field| field.map(|(own, bytes)| (own == number).then_some(bytes)).transpose())
}

fn next_field<'a>(rest: &mut &'a [u8]) -> Result<Option<(u32, &'a [u8])>, DecodeError> {
    while !rest.is_empty() {
        let (number, wire_type) = decode_key(rest)?;
        let start = *rest;
        skip_field(wire_type, number, rest, DecodeContext::default())?;
        if wire_type == WireType::LengthDelimited {
            let mut field = &start[..start.len() - rest.len()];
            decode_varint(&mut field)?;
            return Ok(Some((number, field)));
        }
    }
    Ok(None)
}
