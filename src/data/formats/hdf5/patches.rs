//! Two changes to the copy of a file's headers that the crate is given, for files that `hdf5-pure`
//! 0.48 can decode but refuses. Neither touches a header whose checksum is wrong.

pub const FILE_SIGNATURE: &[u8] = b"\x89HDF\r\n\x1a\n";
const OBJECT_SIGNATURE: &[u8] = b"OHDR\x02";
const LAYOUT_MESSAGE: u8 = 8;

/// A logger that is still writing, or that lost its power, has marked the superblock as in use.
pub fn clear_write_mark(bytes: &mut [u8]) {
    const FLAGS: usize = 11;

    if let Some(&[3, address_bytes, ..]) = bytes.strip_prefix(FILE_SIGNATURE) {
        // Four addresses and the checksum follow the flags.
        let length = FLAGS + 1 + 4 * usize::from(address_bytes) + 4;
        if let Some(superblock) = bytes.get_mut(..length) {
            set(superblock, FLAGS, 0);
        }
    }
}

/// HDF5 2.0's latest format gives a compressed dataset a layout message of version 5. That differs
/// from version 4 only in how wide a chunk's size is, which the crate takes from the index itself.
pub fn lower_layout_version(header: &mut [u8]) {
    if let Some(version) = version_offset(header).filter(|it| header.get(*it) == Some(&5)) {
        set(header, version, 4);
    }
}

/// Changes one byte of a block that ends in its checksum.
fn set(block: &mut [u8], offset: usize, value: u8) {
    if let Some((contents, checksum)) = block.split_last_chunk_mut()
        && offset < contents.len()
        && *checksum == lookup3(contents).to_le_bytes()
    {
        contents[offset] = value;
        *checksum = lookup3(contents).to_le_bytes();
    }
}

fn version_offset(header: &[u8]) -> Option<usize> {
    let flags = *header.strip_prefix(OBJECT_SIGNATURE)?.first()?;
    let times = if flags & 0x20 == 0 { 0 } else { 16 };
    let attribute_limits = if flags & 0x10 == 0 { 0 } else { 4 };
    let creation_order = if flags & 0x04 == 0 { 0 } else { 2 };
    let length = 1 << (flags & 0x03);

    let mut offset = OBJECT_SIGNATURE.len() + 1 + times + attribute_limits + length;
    loop {
        let [kind, low, high, _flags] = *header.get(offset..)?.first_chunk()?;
        offset += 4 + creation_order;
        if kind == LAYOUT_MESSAGE {
            return Some(offset);
        }
        offset += usize::from(u16::from_le_bytes([low, high]));
    }
}

/// Bob Jenkins's hash of that name, of at least one byte.
fn lookup3(bytes: &[u8]) -> u32 {
    let mut state = [0xdead_beef_u32.wrapping_add(bytes.len() as u32); 3];
    for (number, block) in bytes.chunks(12).enumerate() {
        if number > 0 {
            mix(&mut state);
        }
        for (index, byte) in block.iter().enumerate() {
            let word = &mut state[index / 4];
            *word = word.wrapping_add(u32::from(*byte) << (index % 4 * 8));
        }
    }

    for (round, bits) in [14, 11, 25, 16, 4, 14, 24].into_iter().enumerate() {
        let source = state[(round + 1) % 3];
        let target = &mut state[(round + 2) % 3];
        *target = (*target ^ source).wrapping_sub(source.rotate_left(bits));
    }
    state[2]
}

fn mix(state: &mut [u32; 3]) {
    for (round, bits) in [4, 6, 8, 16, 19, 4].into_iter().enumerate() {
        let [a, b, c] = [0, 1, 2].map(|word| (round + word) % 3);
        state[a] = state[a].wrapping_sub(state[c]) ^ state[c].rotate_left(bits);
        state[c] = state[c].wrapping_add(state[b]);
    }
}
