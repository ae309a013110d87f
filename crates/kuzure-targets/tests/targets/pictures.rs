use std::collections::BTreeSet;

use kuzure_targets::{Arrangement, Artwork, Error, FontChoice, Group, Text, read_image, tile};

use crate::{all_are_supported, assert_apart};

const INK: [u8; 3] = [1, 2, 3];

pub fn svg(content: &str) -> Vec<u8> {
    format!(r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 30 20">{content}</svg>"#).into()
}

pub fn png(side: u32, pixel: impl Fn(u32, u32) -> [u8; 4]) -> Vec<u8> {
    let (mut bytes, all) = (Vec::new(), 0..side * side);
    let mut encoder = png::Encoder::new(&mut bytes, side, side);
    encoder.set_color(png::ColorType::Rgba);
    let data: Vec<u8> = all.flat_map(|at| pixel(at % side, at / side)).collect();
    encoder.write_header().unwrap().write_image_data(&data).unwrap();
    bytes
}

#[test]
fn tiled_artwork_uses_most_of_its_budget_and_no_more() {
    let text = Text::new("Two\nlines", FontChoice::default(), INK).unwrap();
    for layout in [Arrangement::Wall, Arrangement::Floating, Arrangement::Mosaic, Arrangement::Flat]
    {
        for budget in [250, 500, 2000] {
            let pieces = tile(&text, layout, budget).unwrap();
            assert!((budget * 3 / 4..=budget).contains(&pieces.len()), "{layout:?} {budget}");
            assert_apart(&pieces);
            assert_eq!(all_are_supported(&pieces), layout != Arrangement::Floating);
        }
    }
}

#[test]
fn a_budget_that_is_too_small_names_the_minimum_that_works() {
    let text = Text::new("HELLO", FontChoice::default(), INK).unwrap();
    let Err(Error::TooFew { minimum, .. }) = tile(&text, Arrangement::Wall, 10) else { panic!() };
    assert!(
        tile(&text, Arrangement::Wall, minimum).is_ok()
            && tile(&text, Arrangement::Wall, minimum - 1).is_err()
    );
}

#[test]
fn pieces_have_exactly_the_colours_of_the_artwork() {
    let logo = r##"<circle cx="10" cy="10" r="9" fill="#e63946"/><path d="M8 2L29 9L12 19z" fill="#1d3557"/>"##;
    let pieces = tile(&read_image(&svg(logo)).unwrap().0, Arrangement::Wall, 400).unwrap();
    let artwork = pieces.iter().filter(|piece| piece.group == Group::Artwork);
    let colors: BTreeSet<_> = artwork.map(|piece| piece.color).collect();
    assert_eq!(colors, BTreeSet::from([[0xe6, 0x39, 0x46], [0x1d, 0x35, 0x57]]));
}

#[test]
fn enlarged_pixel_art_gets_a_piece_for_each_pixel_the_right_way_up() {
    let image = read_image(&png(60, |x, y| [(x / 6) as u8 * 25, (y / 6) as u8 * 25, 0, 255]));
    let pieces = tile(&image.unwrap().0, Arrangement::Wall, 500).unwrap();
    assert_eq!(pieces.len(), 100);
    for piece in pieces {
        let centre = piece.bounds.centre();
        let expected = [centre.x + 5.0, 10.0 - centre.y, 0.0].map(|at| at as u8 * 25);
        assert_eq!(piece.color, expected);
    }
}

#[test]
fn lines_of_text_are_stacked() {
    let size = |text| Text::new(text, FontChoice::default(), INK).unwrap().draw(20).unwrap().size();
    let ([width, height], both) = (size("HE"), size("HE\nHE"));
    assert!(both[0] == width && (2 * height + 1..3 * height).contains(&both[1]));
}

#[test]
fn what_cannot_be_shown_is_refused_with_its_cause() {
    let text = |text, file| {
        Text::new(text, FontChoice { file, ..Default::default() }, INK).err().unwrap().to_string()
    };
    let image = |bytes: &[u8]| read_image(bytes).unwrap_err().to_string();
    let cases = [
        (text(" \n", None), "the text is empty"),
        (text("a\u{d7ff}", None), "(U+D7FF)"),
        (text("a", Some(b"no font")), "no TTF, OTF or WOFF"),
        (image(&png(9, |_, _| [9, 9, 9, 0])), "blank: all of it is transparent"),
        (image(&png(9, |_, _| [255; 4])), "blank: all of it is one colour"),
        (image(&png(9, |x, _| [x as u8; 4])[..50]), "cannot read the PNG"),
        (image(b"\xff\xd8\xff\xe0"), "cannot read the JPEG"),
        (image(&svg("")), "blank"),
        (image(&svg("<image href='a.png' width='9' height='9'/>")), "links to the image `a.png`"),
    ];
    cases.iter().for_each(|(message, cause)| assert!(message.contains(cause), "{message}"));
}

#[test]
fn columns_are_single_cells() {
    let pieces =
        tile(&Text::new("HE", FontChoice::default(), INK).unwrap(), Arrangement::Columns, 90)
            .unwrap();
    assert!(pieces.len() <= 90 && pieces.iter().all(|piece| piece.bounds.size().x < 1.0));
}
