use kuzure_files::model;
use kuzure_voxel::Cell;

use super::{listing, read};

fn numbers(numbers: &[u32]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_le_bytes()).collect()
}

fn dict(pairs: &[(&str, &str)]) -> Vec<u8> {
    let text = |text: &str| [&numbers(&[text.len() as u32]), text.as_bytes()].concat();
    let entries = pairs.iter().flat_map(|(key, value)| [text(key), text(value)].concat());
    numbers(&[pairs.len() as u32]).into_iter().chain(entries).collect()
}

fn chunk(id: &str, content: &[Vec<u8>]) -> Vec<u8> {
    let content = content.concat();
    [id.as_bytes(), &numbers(&[content.len() as u32, 0]), &content].concat()
}

fn file(chunks: &[Vec<u8>]) -> Vec<u8> {
    let children = chunks.concat();
    [b"VOX \x96\0\0\0MAIN", &numbers(&[0, children.len() as u32])[..], &children].concat()
}

/// A model of size 4 × 2 × 2 with one voxel, at (3, 1, 1), in the palette's second colour.
fn one_voxel() -> Vec<u8> {
    let voxels = chunk("XYZI", &[numbers(&[1]), vec![3, 1, 1, 2]]);
    [chunk("SIZE", &[numbers(&[4, 2, 2])]), voxels].concat()
}

fn transform(id: u32, child: u32, layer: u32, frame: &[(&str, &str)]) -> Vec<u8> {
    chunk("nTRN", &[numbers(&[id, 0, child, u32::MAX, layer, 1]), dict(frame)])
}

fn group(id: u32, children: &[u32]) -> Vec<u8> {
    chunk("nGRP", &[numbers(&[id, 0, children.len() as u32]), numbers(children)])
}

pub fn scene() -> Vec<u8> {
    file(&[
        one_voxel(),
        transform(0, 1, 0, &[("_t", "0 0 10")]),
        group(1, &[2, 3, 4]),
        chunk("nSHP", &[numbers(&[9, 0, 1, 0, 0])]),
        transform(2, 9, 0, &[]),
        // Mirrored in x.
        transform(3, 9, 0, &[("_r", "20"), ("_t", "0 5 0")]),
        transform(4, 9, 7, &[("_t", "50 0 0")]),
        chunk("LAYR", &[numbers(&[7]), dict(&[("_hidden", "1")]), numbers(&[u32::MAX])]),
    ])
}

fn refusal(bytes: &[u8]) -> String {
    model::parse("a.vox", bytes).unwrap_err().to_string()
}

#[test]
fn shared_nodes_are_placed_and_hidden_layers_left_out() {
    let grid = model::parse("a.vox", &scene()).unwrap().grid;
    let cells: Vec<Cell> = grid.voxels().map(|(cell, _)| cell).collect();
    assert_eq!(cells, [[0, 1, 0], [3, 1, 5]]);
}

#[test]
fn the_palette_is_optional_and_counted_from_one() {
    let color = |bytes: &[u8]| {
        let grid = model::parse("a.vox", bytes).unwrap().grid;
        grid.block(grid.voxels().next().unwrap().1).color
    };
    let palette = chunk("RGBA", &[(0..=255).flat_map(|index| [index, 7, 7, 255]).collect()]);
    assert_eq!(color(&file(&[one_voxel(), palette])), [1, 7, 7]);
    assert_eq!(color(&file(&[one_voxel()])), [255, 255, 204]);
}

#[test]
fn bad_files_are_refused_with_their_cause() {
    let whole = scene();
    assert!((1..whole.len()).all(|end| refusal(&whole[..end]).contains("truncated")));
    let doubling: Vec<u8> = (0..60).flat_map(|id| group(id, &[id + 1; 2])).collect();
    let cases = [
        (Vec::new(), "empty"),
        (b"solid cube".to_vec(), "no voxel model"),
        (vec![0x1f, 0x8b, 8, 0], "truncated"),
        (file(&[chunk("TDCZ", &[numbers(&[1, 1, 1])])]), "compressed"),
        (file(&[]), "no visible voxels"),
        (file(&[one_voxel(), transform(0, 1, 0, &[]), group(1, &[0])]), "cycle"),
        (file(&[one_voxel(), transform(0, 5, 0, &[])]), "no node 5"),
        (file(&[one_voxel(), transform(0, 0, 0, &[("_r", "3")])]), "no rotation"),
        (file(&[one_voxel(), chunk("XYZI", &[numbers(&[u32::MAX])])]), "only 1 of its 2 models"),
        (file(&[one_voxel(), doubling, group(60, &[])]), "nodes large"),
    ];
    for (bytes, cause) in cases {
        assert!(refusal(&bytes).contains(cause), "{}", refusal(&bytes));
    }
}

#[test]
fn a_file_with_any_byte_changed_is_read_or_refused() {
    let whole = scene();
    for (at, value) in (0..whole.len()).flat_map(|at| [0, 1, b'9', 0x80, 0xff].map(|to| (at, to))) {
        let mut bytes = whole.clone();
        bytes[at] = value;
        match model::parse("a.vox", &bytes) {
            Ok(model) => assert!((1..=3).contains(&model.grid.len())),
            Err(error) => assert!(error.to_string().starts_with("a.vox: ")),
        }
    }
}

#[test]
fn colours_are_numbered_as_the_editor_shows_them() {
    let mut shown: Vec<u8> = (1..=255).chain([0]).collect();
    shown.swap(1, 6);
    let model = read(&file(&[one_voxel(), chunk("IMAP", &[shown])]));
    assert_eq!(listing(&model)[0].1, "7");
}

#[test]
fn the_last_instance_wins_in_version_150_and_the_first_in_200() {
    let other =
        [chunk("SIZE", &[numbers(&[4, 2, 2])]), chunk("XYZI", &[numbers(&[1]), vec![3, 1, 1, 9]])];
    let shape = |id, model| chunk("nSHP", &[numbers(&[id, 0, 1, model, 0])]);
    let graph = [
        transform(0, 1, 0, &[]),
        group(1, &[2, 4]),
        transform(2, 3, 0, &[]),
        shape(3, 0),
        transform(4, 5, 0, &[]),
        shape(5, 1),
    ];
    let mut bytes = file(&[one_voxel(), other.concat(), graph.concat()]);
    assert_eq!(listing(&read(&bytes))[0].1, "9");
    bytes[4] = 200;
    assert_eq!(listing(&read(&bytes))[0].1, "2");
}
