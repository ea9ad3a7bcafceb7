//! The RFC 6962 tree: how it grows, which stored hashes cover a range, and its two proofs.

use std::ops::Range;

use crate::Hash;

/// The hash of a record's header as a leaf of the tree.
pub fn leaf_hash(entry: &[u8]) -> Hash {
    Hash::of(&[&[0], entry])
}

fn node_hash(left: Hash, right: Hash) -> Hash {
    Hash::of(&[&[1], &left.0, &right.0])
}

/// A perfect subtree: `2^level` leaves from `start`, which is a multiple of that width.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Subtree {
    /// The subtree's first leaf.
    pub start: u64,
    /// The subtree's height: 0 for a single leaf.
    pub level: u32,
}

impl Subtree {
    /// How many leaves it has.
    pub fn width(self) -> u64 {
        1 << self.level
    }

    /// The leaf that completes it, with which its hash is stored.
    pub fn last_leaf(self) -> u64 {
        self.start + (self.width() - 1)
    }
}

/// The fewest subtrees that cover the leaves, in order. There are O(log n) of them.
pub fn cover(leaves: Range<u64>) -> impl Iterator<Item = Subtree> {
    let mut start = leaves.start;
    std::iter::from_fn(move || {
        let level = leaves.end.checked_sub(start)?.checked_ilog2()?.min(start.trailing_zeros());
        let subtree = Subtree { start, level };
        start += subtree.width();
        Some(subtree)
    })
}

/// The hash of a node, from those of the subtrees that [`cover`] it.
pub fn root_of(subtrees: &[Hash]) -> Hash {
    subtrees.iter().copied().rev().reduce(|right, left| node_hash(left, right)).unwrap_or_else(|| Hash::of(&[]))
}

/// The nodes whose hashes prove that the tree of `new` leaves extends that of `old`, from the bottom up.
pub fn consistency_nodes(old: u64, new: u64) -> Vec<Range<u64>> {
    let mut node = 0..new;
    let mut nodes = Vec::new();
    while 0 < old && old < node.end {
        let middle = node.start + (1 << (node.end - node.start - 1).ilog2());
        let left = node.start..middle;
        let right = middle..node.end;
        let (inner, sibling) = if old <= middle { (left, right) } else { (right, left) };
        nodes.push(sibling);
        node = inner;
    }
    // Whoever checks the proof has the old root already.
    nodes.extend((node.start > 0).then_some(node));
    nodes.reverse();
    nodes
}

/// The roots of the perfect subtrees over all leaves so far, largest first: enough to append and to give the root.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Frontier {
    size: u64,
    roots: Vec<Hash>,
}

/// A subtree does not fit where it was to be appended.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("a skip covers a power of two of leaves and starts at a multiple of it")]
pub struct Misaligned;

impl Frontier {
    /// Restores what [`Self::to_bytes`] wrote, if it fits a tree of that size.
    pub fn from_bytes(size: u64, bytes: &[u8]) -> Option<Self> {
        let roots: Vec<Hash> = bytes.chunks(32).map(Hash::from_slice).collect::<Option<_>>()?;
        (roots.len() == size.count_ones() as usize).then_some(Self { size, roots })
    }

    /// The roots, one after the other.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.roots.iter().flat_map(|root| root.0).collect()
    }

    /// How many leaves the tree has.
    pub fn size(&self) -> u64 {
        self.size
    }

    /// The root of the whole tree.
    pub fn root(&self) -> Hash {
        root_of(&self.roots)
    }

    /// Appends a subtree of `width` leaves. Returns its hash and that of each larger subtree it completes, upward.
    pub fn push(&mut self, width: u64, hash: Hash) -> Result<Vec<Hash>, Misaligned> {
        if !width.is_power_of_two() || !self.size.is_multiple_of(width) {
            return Err(Misaligned);
        }
        let merges = (self.size / width).trailing_ones() as usize;
        self.size = self.size.checked_add(width).ok_or(Misaligned)?;
        let mut completed = vec![hash];
        let mut top = hash;
        for left in self.roots.drain(self.roots.len() - merges..).rev() {
            top = node_hash(left, top);
            completed.push(top);
        }
        self.roots.push(top);
        Ok(completed)
    }
}

/// Whether `proof` leads from the leaf at `index` to the root of a tree of `size` leaves.
pub fn proves_inclusion(leaf: Hash, index: u64, size: u64, proof: &[Hash], root: Hash) -> bool {
    index < size && climb(leaf, index, size - 1, proof).is_some_and(|(_, whole)| whole == root)
}

/// Whether `proof` shows that the `new` tree extends the `old` one. Each is a size and a root.
pub fn proves_consistency(old: (u64, Hash), new: (u64, Hash), proof: &[Hash]) -> bool {
    if old.0 == 0 || old.0 > new.0 {
        return false;
    }
    if old.0 == new.0 {
        return proof.is_empty() && old.1 == new.1;
    }
    // The climb starts at the old tree's last perfect subtree. A proof leaves that out when it is the old root itself.
    let start = if old.0.is_power_of_two() { Some((&old.1, proof)) } else { proof.split_first() };
    let level = old.0.trailing_zeros();
    start.and_then(|(&node, path)| climb(node, (old.0 - 1) >> level, (new.0 - 1) >> level, path))
        == Some((old.1, new.1))
}

/// Climbs from node `index` of a level whose last node is `last`, using up exactly the whole path.
/// Returns the root of the tree that ends with that node, and the root of the whole tree.
fn climb(node: Hash, mut index: u64, mut last: u64, path: &[Hash]) -> Option<(Hash, Hash)> {
    let mut prefix = node;
    let mut whole = node;
    let mut siblings = path.iter().copied();
    while last > 0 {
        if index % 2 == 1 {
            let left = siblings.next()?;
            prefix = node_hash(left, prefix);
            whole = node_hash(left, whole);
        } else if index < last {
            whole = node_hash(whole, siblings.next()?);
        }
        index /= 2;
        last /= 2;
    }
    siblings.next().is_none().then_some((prefix, whole))
}
