//! A Bloom filter over numbers that are hashes already. Its bytes are stored, so its layout is fixed here.

/// Together they let through about one in 1,700 of the numbers that are not in the filter.
const BITS_PER_TERM: usize = 16;
const PROBES: u64 = 8;

pub(super) fn of(terms: &[u64]) -> Vec<u8> {
    let mut filter = vec![0; terms.len() * BITS_PER_TERM / 8 + 1];
    for &term in terms {
        for (byte, bit) in places(term, filter.len()) {
            filter[byte] |= bit;
        }
    }
    filter
}

/// It is never false for a number that the filter was made of.
pub(super) fn may_hold(filter: &[u8], term: u64) -> bool {
    filter.is_empty() || places(term, filter.len()).all(|(byte, bit)| filter[byte] & bit != 0)
}

fn places(term: u64, bytes: usize) -> impl Iterator<Item = (usize, u8)> {
    let step = term.rotate_left(32) | 1;
    let bits = (0..PROBES).map(move |probe| term.wrapping_add(probe.wrapping_mul(step)) % (bytes as u64 * 8));
    bits.map(|bit| ((bit / 8) as usize, 1 << (bit % 8)))
}
